// Every command and flag. A command's code is loaded only when it runs, which keeps --help quick.
import fs from 'node:fs';
import path from 'node:path';
import { Command, Option } from 'commander';
import { PACKAGE_ROOT } from '../launcher/launch.js';
import { sharing, wholeNumber } from './options.ts';

const { version }: { version: string } = JSON.parse(fs.readFileSync(path.join(PACKAGE_ROOT, 'package.json'), 'utf8'));

export const program = new Command('node-labels')
  .description("Gives pods their node's labels as environment variables.")
  .version(version)
  .showHelpAfterError('(add --help to see the usage)');

sharing(program.command('explain'), 'dir', 'kube', 'output')
  .description('check manifests, and show the variables that their pods would get')
  .argument('[file...]', 'YAML or JSON; "-" or none for standard input')
  .addOption(new Option('--node <name>', 'a node of the cluster, to take the values from').conflicts('nodeFile'))
  .option('--node-file <file>', 'the same from a file, as "kubectl get node NAME -o yaml" prints it')
  .option('--cluster <id>', "use that cluster's policy instead of the default one")
  .action(async (files, options) => (await import('./explain.ts')).explain(files, options));

sharing(program.command('repair'), 'dir', 'kube', 'output', 'dryRun')
  .description('write the values onto pods that were bound during an outage')
  .argument('[pod]')
  .option('--all', 'every pod that needs it, in all namespaces unless one is named')
  .option('-n, --namespace <name>', "the pod's namespace")
  .option('--cluster <id>', 'whose policy to use; by default the ID in the installed webhook')
  .action(async (pod, options) => (await import('./repair.ts')).repair(pod, options));

program
  .command('demo')
  .description('schedule a StatefulSet on a local control plane, and show the variables that its pods get')
  .action(async () => (await import('./demo.ts')).demo());

program
  .command('sandbox')
  .description('run local clusters wired to a local Worker, until interrupted')
  .requiredOption('--dir <dir>', 'where to keep kubeconfigs, logs and sandbox.json')
  .option('--clusters <n>', 'how many clusters', wholeNumber(1, 8), 1)
  .action(async (options) => (await import('./sandbox.ts')).sandbox(options));
