import { type Command, Option } from 'commander';
import { sharing } from '../options.ts';

export function podCommands(program: Command): void {
  sharing(program.command('explain'), 'dir', 'kube', 'output')
    .description('check manifests, and show the variables that their pods would get')
    .argument('[file...]', 'YAML or JSON; "-" or none for standard input')
    .addOption(new Option('--node <name>', 'a node of the cluster, to take the values from').conflicts('nodeFile'))
    .option('--node-file <file>', 'the same from a file, as "kubectl get node NAME -o yaml" prints it')
    .option('--cluster <id>', "use that cluster's policy instead of the default one")
    .action(async (files, options) => (await import('../explain.ts')).explain(files, options));

  sharing(program.command('repair'), 'dir', 'kube', 'output', 'dryRun')
    .description('write the values onto pods that were bound during an outage')
    .argument('[pod]')
    .option('--all', 'every pod that needs it, in all namespaces unless one is named')
    .option('-n, --namespace <name>', "the pod's namespace")
    .option('--cluster <id>', 'whose policy to use; by default the ID in the installed webhook')
    .action(async (pod, options) => (await import('../repair.ts')).repair(pod, options));
}
