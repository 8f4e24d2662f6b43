// The commands of a deployment: the Worker, and the clusters that it serves.
import { type Command, InvalidArgumentError, Option } from 'commander';
import { KINDS } from '../../joining/kinds.ts';
import { absolutePath, httpsUrl, sharing, wholeNumber } from '../options.ts';

function clusterCommands(cluster: Command): void {
  const files = "a copy of the API server's present";
  sharing(cluster.command('add'), 'dir', 'dryRun', 'route', 'install', 'caller')
    .description("add a cluster to the registry, write its API server's files, and print the remaining steps")
    .argument('<id>', 'up to 40 lower-case letters, digits and dashes')
    .addOption(
      new Option('--kind <kind>', 'sets the defaults and the steps')
        .choices(Object.keys(KINDS))
        .default('kubeadm')
        .argParser(kindName),
    )
    .addOption(new Option('--caller <type>', 'how the API server proves itself').choices(KINDS.other.callers))
    .addOption(new Option('--credential <type>', 'how the Worker proves itself').choices(KINDS.other.credentials))
    .addOption(
      new Option('--no-restart', 'the way that restarts nothing: a urlSecret with tokenRequest').conflicts([
        'caller',
        'credential',
      ]),
    )
    .option('--admission-config <file>', `${files} admission file, to merge with`)
    .option('--authentication-config <file>', `${files} authentication file, to merge with`)
    .option('--webhook-kubeconfig <file>', `${files} kubeconfig for webhooks, to merge with`)
    .option('--host-dir <dir>', 'where the files will be on the control-plane nodes', absolutePath)
    .option('--force', 'replace a cluster of that ID, and its credential')
    .action(async (id, options) => (await import('../cluster-add.ts')).addCluster(id, options));

  sharing(cluster.command('list'), 'dir', 'output')
    .description("show the registry's clusters")
    .action(async (options) => (await import('../cluster.ts')).listClusters(options));

  sharing(cluster.command('set'), 'dir', 'route', 'install')
    .description("change a cluster's route or install options")
    .argument('<id>')
    .action(async (id, options) => (await import('../cluster.ts')).setCluster(id, options));

  sharing(cluster.command('sync'), 'dir')
    .description('bring wrangler.toml and the JSON Schema in step, after an edit by hand or an upgrade')
    .action(async (options) => (await import('../cluster.ts')).syncClusters(options));

  sharing(cluster.command('rotate'), 'dir', 'kube', 'caller')
    .description('give a cluster a new caller beside the old one')
    .argument('<id>')
    .option('--finish', 'drop the older callers, if the cluster has stopped using them')
    .option('--force', 'finish without asking the cluster')
    .action(async (id, options) => (await import('../cluster-rotate.ts')).rotateCluster(id, options));

  sharing(cluster.command('remove'), 'dir', 'kube', 'dryRun')
    .description('uninstall from a cluster, and then take it out of the registry')
    .argument('<id>')
    .option('--no-uninstall', 'the webhook, or the whole cluster, is gone already')
    .action(async (id, options) => (await import('../uninstall.ts')).removeCluster(id, options));
}

function kindName(text: string): string {
  if (Object.hasOwn(KINDS, text.toLowerCase())) return text.toLowerCase();
  throw new InvalidArgumentError(`Allowed choices are ${Object.keys(KINDS).join(', ')}.`);
}

function installCommands(program: Command): void {
  const noWebhook = ['--no-webhook', 'leave the webhook out, for a cluster that the Worker cannot serve yet'] as const;
  sharing(program.command('manifests'), 'dir', 'install')
    .description("print a cluster's objects, for kubectl apply or GitOps")
    .argument('<id>')
    .addOption(new Option('-o, --output <format>', 'what to print').choices(['yaml', 'json']).default('yaml'))
    .option(...noWebhook)
    .option('--include-secret', 'print a urlSecret instead of its placeholder')
    .action(async (id, options) => (await import('../manifests.ts')).manifests(id, options));

  sharing(program.command('install'), 'dir', 'kube', 'dryRun', 'install')
    .description("apply a cluster's objects")
    .argument('<id>')
    .option(...noWebhook)
    .addOption(
      new Option('--prune', 'delete those of our objects that the options no longer give').conflicts('webhook'),
    )
    .option('--force', 'even if the cluster has another ID now, or the Worker refuses the new URL')
    .action(async (id, options) => (await import('../install.ts')).install(id, options));

  sharing(program.command('uninstall'), 'dir', 'kube', 'dryRun')
    .description("delete a cluster's objects, the webhook first")
    .argument('<id>')
    .option('--force', 'even if the cluster is installed under another ID')
    .action(async (id, options) => (await import('../uninstall.ts')).uninstall(id, options));

  sharing(program.command('doctor'), 'dir', 'kube', 'output')
    .description('follow the whole loop, and name the first broken link and its cure')
    .argument('[id]')
    .addOption(new Option('--all', 'every cluster in the registry').conflicts(['pod', 'context']))
    .option('--pod <name>', "say why each of that pod's variables holds what it does")
    .option('-n, --namespace <name>', 'where to probe, and to look for pods')
    .option('--probes <n>', 'how many dry runs to make (default: 12)', wholeNumber(1, 100))
    .action(async (id, options) => (await import('../doctor.ts')).doctor(id, options));
}

export function fleetCommands(program: Command): void {
  program
    .command('init')
    .description('make a deployment folder, or add what one lacks')
    .argument('[dir]', 'the folder', '.')
    .requiredOption('--url <url>', 'where the Worker will be: https://HOST')
    .option('--ca-file <file>', 'the CA of a Worker that runs locally, whose certificate is not publicly trusted')
    .action(async (dir, options) => (await import('../init.ts')).init(dir, options));

  sharing(program.command('deploy'), 'dir', 'dryRun')
    .description('check the deployment, run wrangler, and check that the Worker answers')
    .option('--with-secrets', 'send the secrets that this machine has')
    .option('--env <name>', 'an environment of wrangler.toml, such as a canary')
    .option('--outdir <dir>', 'keep the bundle there')
    .option('--url <url>', "where to check the Worker, if not at the registry's URL", httpsUrl)
    .option('--wait <seconds>', 'how long to wait for it to answer', wholeNumber(0, 3600), 120)
    .action(async (options) => (await import('../deploy.ts')).deploy(options));

  clusterCommands(program.command('cluster').description('add, list, change, rotate and remove clusters'));
  installCommands(program);

  sharing(program.command('keys').description("rotate the Worker's signing key").command('rotate'), 'dir')
    .description('publish a new signing key beside the old one')
    .addOption(new Option('--activate', 'second step: let it sign').conflicts('finish'))
    .option('--finish', 'third step: withdraw the older keys')
    .option('--force', 'do not check that the step before is deployed')
    .action(async (options) => (await import('../keys.ts')).rotateKeys(options));

  sharing(
    program.command('secrets').description("keep one of the Worker's secrets on this machine").command('set'),
    'dir',
  )
    .description('save a secret from standard input, for "deploy --with-secrets"')
    .argument('<name>')
    .action(async (name, options) => (await import('../secrets.ts')).setSecret(name, options));
}
