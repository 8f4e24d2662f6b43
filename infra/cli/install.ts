// The commands on a cluster's objects: manifests, install and uninstall.

import { type Command, Option } from '@commander-js/extra-typings';
import type { install, Watcher } from '../clusters/install.ts';
import { installChanges, renderManifests } from '../deployment/installation.ts';
import { WORKER_SECRETS_FILE } from '../deployment/secrets.ts';
import { COMMAND } from '../deployment/steps.ts';
import { UserError } from '../errors.ts';
import type { Rendered } from '../fleet/all.ts';
import { CLUSTER_ID, dirOption, dryRunOption, outputOption, withInstall, withKube } from './options.ts';
import { print, progress, reportFailures, warn, yamlText } from './output.ts';

const noWebhookOption = () =>
  new Option('--no-webhook', 'leave the webhook out, for a cluster that the Worker cannot serve yet');

const allOption = () => new Option('--all', 'every cluster in clusters.json');

/** `prefix` tells one cluster's lines from another's. */
export const printChanges = ({ dryRun }: { dryRun?: boolean }, prefix = ''): Watcher => ({
  notify: (line) => progress(prefix + line),
  onChange: ({ object: { kind, metadata }, result }) =>
    print(`${prefix}${kind?.toLowerCase()}/${metadata?.name} ${result}${dryRun ? ' (dry run)' : ''}`),
});

const FORMATS = {
  yaml: { extension: '.yaml', textOf: ({ items }: Rendered) => yamlText(items) },
  json: {
    extension: '.json',
    textOf: async ({ items }: Rendered) => JSON.stringify({ apiVersion: 'v1', kind: 'List', items }, null, 2),
  },
  'helm-values': { extension: '.values.yaml', textOf: ({ helmValues }: Rendered) => yamlText([helmValues]) },
};

function warnOfManifests({ warnings, placeholder }: Rendered, { webhook }: { webhook: boolean }, prefix = ''): void {
  for (const text of warnings) warn(prefix + text);
  if (placeholder && webhook)
    warn(`${prefix}the URL ends in ${placeholder}. Fill that in before you apply it, or pass --include-secret`);
}

function manifestsCommand(program: Command): void {
  withInstall(program.command('manifests').addOption(dirOption()))
    .description("print a cluster's Kubernetes objects, for kubectl apply or GitOps")
    .argument('[id]', CLUSTER_ID)
    .addOption(outputOption('yaml', 'json', 'helm-values'))
    .addOption(noWebhookOption())
    .option('--include-secret', 'print a urlSecret instead of its placeholder')
    .addOption(allOption())
    .option('--out-dir <dir>', 'write one file for each cluster into this folder')
    .action(async (id, options) => {
      if (!id === !options.all) throw new UserError('name one cluster, or pass --all');
      const { outDir } = options;
      const format = FORMATS[options.output];
      if (outDir) {
        const { writeManifests } = await import('../fleet/all.ts');
        const outcomes = await writeManifests(id, { ...options, outDir }, format);
        for (const { id, value } of outcomes) {
          if (!value) continue;
          warnOfManifests(value, options, `${id}: `);
          progress(`Wrote ${value.file}`);
        }
        return reportFailures(outcomes);
      }
      if (!id) throw new UserError('--all writes one file for each cluster: pass --out-dir');
      const rendered = await renderManifests(options.dir, id, options);
      warnOfManifests(rendered, options);
      print(await format.textOf(rendered));
    });
}

function showInstalled({ leftovers, savedSecret }: Awaited<ReturnType<typeof install>>, prefix = ''): void {
  for (const { kind, metadata } of leftovers)
    warn(`${prefix}the ${kind} ${metadata?.name} is left over from other options: --prune deletes it`);
  if (savedSecret)
    progress(
      `Saved ${savedSecret} in ${WORKER_SECRETS_FILE}. If the Worker does not have it yet: ${COMMAND} deploy --with-secrets`,
    );
}

export function installCommands(program: Command): void {
  manifestsCommand(program);

  withInstall(withKube(program.command('install').addOption(dirOption())).addOption(dryRunOption()))
    .description('install or update the webhook and its other objects in a cluster')
    .argument('[id]', CLUSTER_ID)
    .addOption(allOption().conflicts(['context', 'force']))
    .addOption(noWebhookOption())
    .addOption(
      new Option('--prune', 'delete installed objects that the current options no longer need').conflicts('webhook'),
    )
    .option(
      '--force',
      'install even if the cluster has another ID, the Worker is not ready, or pods would lose their values',
    )
    .action(async (id, options) => {
      if (!id === !options.all) throw new UserError('name one cluster, or pass --all');
      if (id) {
        const { install } = await import('../clusters/install.ts');
        showInstalled(await install(id, options, printChanges(options)));
      } else {
        const { installAll } = await import('../fleet/all.ts');
        const outcomes = await installAll(options, (each) => printChanges(options, `${each}: `));
        for (const { id, value } of outcomes) if (value) showInstalled(value, `${id}: `);
        reportFailures(outcomes);
      }
      if (Object.keys(installChanges(options)).length > 0)
        progress(`These options last until the next install. "${COMMAND} cluster set ${id ?? 'ID'}" records them.`);
    });

  withKube(program.command('uninstall').addOption(dirOption()))
    .description('delete the webhook and its other objects from a cluster')
    .argument('<id>', CLUSTER_ID)
    .addOption(dryRunOption())
    .option('--force', 'uninstall even if the cluster is installed under another ID')
    .action(async (id, options) => {
      const { uninstall } = await import('../clusters/remove.ts');
      await uninstall(id, options, printChanges(options));
    });
}
