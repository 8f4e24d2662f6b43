import { type Command, Option } from '@commander-js/extra-typings';
import { UserError } from '../errors.ts';
import type { PodRepair } from '../repair/survey.ts';
import { dirOption, dryRunOption, outputOption, withKube } from './options.ts';
import { counted, print, printJson, progress, reportFailures, table } from './output.ts';

const HEADER = ['NAMESPACE', 'POD', 'NODE', 'RESULT', 'DETAIL'];

const rowOf = ({ namespace, name, node, result, detail }: PodRepair) => [namespace, name, node ?? '-', result, detail];

const jsonOf = ({ namespace, name, node, result, detail, write }: PodRepair) => ({
  namespace,
  name,
  node,
  result,
  detail,
  annotations: Object.fromEntries(write?.annotations ?? []),
});

function summarise(done: PodRepair[], { evict, dryRun }: { evict?: boolean; dryRun?: boolean }): void {
  const written = counted(done.filter(({ write }) => write).length, 'pod');
  const evicted = evict ? `, and ${done.filter(({ result }) => result === 'evicted').length} evicted` : '';
  progress(dryRun ? `Dry run: ${written} would be repaired${evicted}` : `${written} repaired${evicted}`);
  if (done.some(({ result }) => result === 'blocked' || result === 'failed')) process.exitCode = 1;
}

export function repairCommand(program: Command): void {
  withKube(program.command('repair').addOption(dirOption()))
    .description('write missing values onto pods, and show which pods need a restart')
    .argument('[pod]', "the pod's name")
    .addOption(outputOption('text', 'json'))
    .addOption(dryRunOption())
    .option('--all', 'repair every pod that needs it, in all namespaces unless you name one')
    .addOption(
      new Option('--all-clusters', 'do the same in every cluster in clusters.json').conflicts(['cluster', 'context']),
    )
    .option('-n, --namespace <name>', "the pod's namespace")
    .option('--cluster <id>', "use this cluster's policy (default: the ID in the installed webhook)")
    .option('--refresh', 'also update values that have changed on the node')
    .option('--evict', 'evict pods that need a restart, one of each workload, if their disruption budgets allow it')
    .option(
      '--force',
      "use the default policy if the cluster's is not known, let --refresh drop a value, and let --evict destroy work",
    )
    .action(async (pod, options) => {
      const dryRun = Boolean(options.dryRun);
      if (options.allClusters) {
        if (pod) throw new UserError('--all-clusters is for every pod that needs it: name none');
        const { repairAll } = await import('../fleet/all.ts');
        const outcomes = await repairAll(options, progress);
        const clusters = outcomes.map(({ id, error = null, value = [] }) => ({ id, error, pods: value.map(jsonOf) }));
        const rows = outcomes.flatMap(({ id, value = [] }) => value.map((each) => [id, ...rowOf(each)]));
        if (options.output === 'json') printJson({ dryRun, clusters });
        else if (rows.length > 0) print(table(['CLUSTER', ...HEADER], rows));
        summarise(
          outcomes.flatMap(({ value = [] }) => value),
          options,
        );
        return reportFailures(outcomes);
      }
      if (!pod === !options.all) throw new UserError('name one pod, or pass --all');
      const { repair } = await import('../repair/repair.ts');
      const done = await repair(pod, options, progress);
      if (options.output === 'json') printJson({ dryRun, pods: done.map(jsonOf) });
      else if (done.length > 0) print(table(HEADER, done.map(rowOf)));
      summarise(done, options);
    });
}
