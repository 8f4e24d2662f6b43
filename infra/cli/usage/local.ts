import type { Command } from 'commander';
import { wholeNumber } from '../options.ts';

export function localCommands(program: Command): void {
  program
    .command('demo')
    .description('schedule a StatefulSet on a local control plane, and show the variables that its pods get')
    .action(async () => (await import('../demo.ts')).demo());

  program
    .command('sandbox')
    .description('run local clusters wired to a local Worker, until interrupted')
    .requiredOption('--dir <dir>', 'where to keep kubeconfigs, logs and sandbox.json')
    .option('--clusters <n>', 'how many clusters', wholeNumber(1, 8), 1)
    .action(async (options) => (await import('../sandbox.ts')).sandbox(options));
}
