import { type Command, InvalidArgumentError, Option } from 'commander';
import { commaList, sharing } from '../options.ts';

/** An empty one, as from a shell variable that is not set, would match every node. */
function selector(text: string): string {
  if (text.trim()) return text;
  throw new InvalidArgumentError('It must not be empty.');
}

const selecting = (command: Command) =>
  command.option('-l, --selector <selector>', 'a label selector, as for kubectl', selector);

const labelling = (command: Command) =>
  sharing(command, 'kube', 'dryRun', 'output')
    .option('--prefix <prefix>', 'put this before each key that lacks it, such as dice/')
    .option('--prune', "remove those nodes' other labels under the prefix");

export function nodeCommands(program: Command): void {
  const nodes = program.command('nodes').description("see and set nodes' labels, with your own kubeconfig");

  selecting(sharing(nodes.command('list'), 'kube'))
    .description('show the nodes, with their topology and their custom labels')
    .argument('[host...]', "a node's name or any of its addresses")
    .option('--missing <key>', 'only the nodes that lack that label, or any of several', commaList)
    .addOption(new Option('-o, --output <format>', 'what to print').choices(['text', 'json', 'name']).default('text'))
    .action(async (hosts, options) => (await import('../nodes-list.ts')).showNodes(hosts, options));

  labelling(nodes.command('apply'))
    .description('set labels from an inventory, whose lines are: HOST KEY=VALUE,KEY-')
    .argument('<file>', '"-" for standard input')
    .action(async (file, options) => (await import('../nodes.ts')).applyInventory(file, options));

  selecting(labelling(nodes.command('label')))
    .description('set labels by KEY=VALUE, and remove them by KEY-')
    .usage('[options] (HOST... | -l SELECTOR) KEY=VALUE... KEY-...')
    .argument('<arguments...>')
    .action(async (args, options) => (await import('../nodes.ts')).labelNodes(args, options));

  sharing(nodes.command('migrate-control-plane'), 'kube', 'dryRun', 'output')
    .description("Deckhouse's migration: stop keeping master nodes out of external load balancers")
    .option('--yes', 'write it')
    .action(async (options) => (await import('../nodes.ts')).migrateControlPlane(options));
}
