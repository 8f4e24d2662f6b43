// Every command and flag. A command's code is loaded only when it runs, which keeps --help quick.
import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { PACKAGE_ROOT } from '../launcher/launch.js';
import { wholeNumber } from './options.ts';

const { version }: { version: string } = JSON.parse(fs.readFileSync(path.join(PACKAGE_ROOT, 'package.json'), 'utf8'));

export const program = new Command('node-labels')
  .description("Gives pods their node's labels as environment variables.")
  .version(version)
  .showHelpAfterError('(add --help to see the usage)');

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
