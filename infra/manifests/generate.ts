// The chart's files that are made from the code. Run as a program, this writes them.

import fs from 'node:fs';
import path from 'node:path';
import { toJsonSchema } from '@valibot/to-json-schema';
import { build } from 'esbuild';
import { SelectorSchema } from '../../functions/registry/rules.ts';
import { CHART_DIR } from './chart.ts';
import { ValuesSchema } from './values.ts';

const chartFile = (name: string): string => path.join(CHART_DIR, name);

const valuesSchema = (): string =>
  `${JSON.stringify(toJsonSchema(ValuesSchema, { typeMode: 'input', errorMode: 'ignore', definitions: { selector: SelectorSchema } }), null, 2)}\n`;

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
  [chartFile('values.schema.json')]: valuesSchema(),
  [chartFile('handler.mjs')]: await handlerScript(),
});

if (import.meta.main) for (const [file, text] of Object.entries(await generatedFiles())) fs.writeFileSync(file, text);
