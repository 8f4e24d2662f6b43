import pMap from 'p-map';
import { RegistryFile } from '../deployment/registry-file.ts';
import { type ExamineOptions, examine, type Report } from '../doctor/examine.ts';
import { UserError } from '../errors.ts';
import type { DirOption, OutputOption } from './options.ts';
import { counted, print, printJson, shown, table } from './output.ts';

const PARALLEL_CLUSTERS = 4;
const MAX_PODS_SHOWN = 20;

function show({ id, broken, links, warnings, unserved, pod }: Report): void {
  print(`${id}: ${broken ? `the link "${broken}" is broken` : 'the whole loop works'}`);
  for (const { link, ok, detail, cure } of links) {
    print(`  ${ok ? 'ok    ' : 'BROKEN'}  ${link.padEnd(10)}  ${shown(detail.replace(/\s*\n\s*/g, ' '))}`);
    if (cure) print(`  cure    ${cure}`);
  }
  for (const warning of warnings) print(`  warning: ${warning}`);
  if (unserved.length > 0) {
    print(
      `\n${counted(unserved.length, 'pod')} asked for values and never got them${unserved.length > MAX_PODS_SHOWN ? ' (-o json lists all)' : ''}:`,
    );
    print(
      table(
        ['NAMESPACE', 'POD', 'WHY'],
        unserved.slice(0, MAX_PODS_SHOWN).map(({ namespace, name, detail }) => [namespace, name, detail]),
      ),
    );
  }
  if (pod) {
    print(`\nPod ${pod.namespace}/${pod.name}`);
    if (pod.variables.length > 0)
      print(
        table(
          ['VARIABLE', 'VALUE', 'WHY'],
          pod.variables.map(({ variable, value, why }) => [variable, value ?? '-', why]),
        ),
      );
    for (const note of pod.notes) print(`  ${note}`);
  }
}

export async function doctor(
  id: string | undefined,
  options: DirOption & OutputOption & ExamineOptions & { all?: boolean },
): Promise<void> {
  if (!id === !options.all) throw new UserError('name one cluster, or pass --all');
  const registry = await RegistryFile.open(options.dir);
  if (!id && registry.ids.length === 0) throw new UserError(`${registry.file} has no cluster yet`);
  const clusters = await pMap(id ? [id] : registry.ids, (each) => examine(registry, each, options), {
    concurrency: PARALLEL_CLUSTERS,
  });
  const ok = clusters.every(({ broken }) => !broken);
  if (options.output === 'json') printJson({ ok, clusters });
  else clusters.forEach(show);
  if (!ok) process.exitCode = 1;
}
