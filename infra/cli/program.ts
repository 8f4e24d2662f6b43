// Every command and flag is in usage/. A command's code is loaded only when it runs, which keeps --help quick.
import fs from 'node:fs';
import path from 'node:path';
import { Command } from 'commander';
import { PACKAGE_ROOT } from '../launcher/launch.js';
import { fleetCommands } from './usage/fleet.ts';
import { localCommands } from './usage/local.ts';
import { nodeCommands } from './usage/nodes.ts';
import { podCommands } from './usage/pods.ts';

const { version }: { version: string } = JSON.parse(fs.readFileSync(path.join(PACKAGE_ROOT, 'package.json'), 'utf8'));

export const program = new Command('node-labels')
  .description("Gives pods their node's labels as environment variables.")
  .version(version)
  .showHelpAfterError('(add --help to see the usage)');

fleetCommands(program.commandsGroup('Running the Worker:'));
podCommands(program.commandsGroup('Pods and nodes:'));
nodeCommands(program);
localCommands(program.commandsGroup('Trying it on this machine:'));
program.commandsGroup('Other:').helpCommand(true);
