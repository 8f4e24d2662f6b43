// The chart's files that are made from the code. Run as a program, this writes them.

import fs from 'node:fs';
import { fileURLToPath } from 'node:url';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build } from 'esbuild';
import * as v from 'valibot';
import { stringify } from 'yaml';
import { PolicySchema } from '../../functions/node/policy.ts';
import { InClusterSchema } from '../../functions/registry/install.ts';
import { RuleSchema } from '../../functions/registry/rules.ts';
import { DELIVERIES } from '../../functions/routes.ts';
import { entriesFor, MODES, RULE_KINDS, ruleEntriesFor } from './entries.ts';
import { IN_CLUSTER_DEFAULTS, INSTALL_DEFAULTS, SCRIPT_KEY } from './handler.ts';

const chartFile = (name: string): string => fileURLToPath(new URL(`../chart/${name}`, import.meta.url));

const HEADER = '# Made from infra/manifests/ by "npm run generate". Edits here are lost.\n';

const byKey = <Key extends string>(keys: readonly Key[], make: (key: Key) => unknown) =>
  Object.fromEntries(keys.map((key) => [key, make(key)]));

function chartEntries(): string {
  const content = {
    defaults: { install: INSTALL_DEFAULTS, inCluster: IN_CLUSTER_DEFAULTS },
    modes: MODES,
    entries: byKey(DELIVERIES, entriesFor),
    // The chart puts each rule's name in place of @RULE@.
    ruleEntries: byKey(DELIVERIES, (delivery) => byKey(RULE_KINDS, (kind) => ruleEntriesFor(delivery, kind, '@RULE@'))),
  };
  return HEADER + stringify(content, { version: '1.1', lineWidth: 0 });
}

/** The schema as it is written by hand, with the definitions that clusters.json has too. */
function valuesSchema(): string {
  const written = JSON.parse(fs.readFileSync(chartFile('values.schema.json'), 'utf8'));
  const { clusters: _, ...ruleEntries } = RuleSchema.entries;
  const shared = {
    policy: PolicySchema,
    rule: v.strictObject({ ...ruleEntries, requires: v.optional(v.boolean()) }),
    inCluster: v.strictObject({
      enabled: v.optional(v.boolean()),
      ...InClusterSchema.entries,
      port: v.optional(v.union([v.literal(0), v.unwrap(InClusterSchema.entries.port)])),
    }),
  };
  for (const [name, schema] of Object.entries(shared)) {
    const { $schema: __, ...definition } = toJsonSchema(schema, { typeMode: 'input', errorMode: 'ignore' });
    written.definitions[name] = definition;
  }
  return `${JSON.stringify(written, null, 2)}\n`;
}

const BANNER =
  '// Made from functions/hosts/in-cluster/ by "npm run generate". Apache-2.0, with hono, @hono/node-server, jose and valibot (MIT).';

async function handlerScript(): Promise<string> {
  const { outputFiles } = await build({
    entryPoints: [chartFile('../../functions/hosts/in-cluster/main.ts')],
    bundle: true,
    platform: 'node',
    format: 'esm',
    target: 'node22',
    minify: true,
    lineLimit: 500,
    banner: { js: BANNER },
    write: false,
  });
  return outputFiles.map(({ text }) => text).join('');
}

/** By each file's path. */
export const generatedFiles = async (): Promise<Record<string, string>> => ({
  [chartFile('entries.yaml')]: chartEntries(),
  [chartFile('values.schema.json')]: valuesSchema(),
  [chartFile(SCRIPT_KEY)]: await handlerScript(),
});

if (import.meta.main) for (const [file, text] of Object.entries(await generatedFiles())) fs.writeFileSync(file, text);
