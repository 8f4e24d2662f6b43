import fs from 'node:fs';
import path from 'node:path';
import type { KubernetesObject } from '@kubernetes/client-node';
import type { Cluster } from '../../functions/registry/schema.ts';
import { manifestOptions, secretIn, webhookUrl } from '../deployment/installation.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import {
  clusterDir,
  readWorkerSecrets,
  secretsOf,
  setWorkerSecret,
  WORKER_SECRETS_FILE,
} from '../deployment/secrets.ts';
import { saveDeployment } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { type InstallOptions, installChanges } from '../joining/settings.ts';
import { apply, isOurs, remove } from '../kube/apply.ts';
import type { Kube } from '../kube/client.ts';
import { connect, installedUrl } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { objectPath } from '../kube/paths.ts';
import { requesterToken } from '../kube/requester.ts';
import { allObjects, clusterManifests } from '../manifests/cluster.ts';
import type { DirOption, DryRunOption } from './options.ts';
import { print, progress } from './output.ts';
import { COMMAND, deployStep, printSteps } from './steps.ts';

interface Options extends DirOption, DryRunOption, KubeconfigOptions {
  force?: boolean;
}

function report({ kind, metadata }: KubernetesObject, what: string, { dryRun }: DryRunOption): void {
  print(`${kind?.toLowerCase()}/${metadata?.name} ${what}${dryRun ? ' (dry run)' : ''}`);
}

async function saveRequesterToken(kube: Kube, dir: string, name: string): Promise<void> {
  const token = await requesterToken(kube);
  if ((await readWorkerSecrets(dir))[name] === token) return;
  await setWorkerSecret(dir, name, token);
  progress(
    `Saved ${name} in ${WORKER_SECRETS_FILE}. If the Worker does not have it yet: ${COMMAND} deploy --with-secrets`,
  );
}

/** Only when asked to: a flag that was left out this time must not take the tunnel away. */
async function prune(
  kube: Kube,
  wanted: KubernetesObject[],
  options: DryRunOption & { prune?: boolean },
): Promise<void> {
  const paths = new Set(wanted.map(objectPath));
  for (const object of allObjects().filter((each) => each.kind !== 'Namespace' && !paths.has(objectPath(each)))) {
    if (!(await remove(kube, object, { dryRun: options.dryRun || !options.prune }))) continue;
    if (options.prune) report(object, 'deleted', options);
    else
      progress(
        `warning: the ${object.kind} ${object.metadata?.name} is left over from other options: --prune deletes it`,
      );
  }
}

export async function install(
  id: string,
  options: Options & InstallOptions & { webhook: boolean; prune?: boolean },
): Promise<void> {
  const registry = await RegistryFile.open(options.dir);
  const cluster = registry.cluster(id);
  const { kube, installed } = await connect(cluster, options);
  const before = installedUrl(installed);
  const url = options.webhook ? await webhookUrl(registry, cluster, before) : '';
  const objects = clusterManifests(manifestOptions(registry, cluster, url, options));
  if (
    before &&
    before !== url &&
    secretIn(url) &&
    !options.force &&
    !(await new LiveWorker(registry.url, registry.content.ca).accepts(url))
  ) {
    throw new UserError('the Worker does not accept the new urlSecret yet: deploy first, or pass --force');
  }

  progress(`Installing ${id} in ${kube.server}`);
  let lacksNamespace = false;
  for (const object of objects) {
    const found = object.kind === 'Namespace' ? await kube.find(objectPath(object)) : undefined;
    // A namespace that someone else made stays theirs, so that uninstall does not take what else is in it.
    if (found && !isOurs(found)) continue;
    // A dry run makes no namespace, and the API server would refuse what belongs in it.
    const result = lacksNamespace && object.metadata?.namespace ? 'created' : await apply(kube, object, options);
    if (object.kind === 'Namespace') lacksNamespace = !found && Boolean(options.dryRun);
    report(object, result, options);
  }
  if (options.webhook) await prune(kube, objects, options);
  if (cluster.credential.type === 'tokenRequest' && !options.dryRun)
    await saveRequesterToken(kube, options.dir, cluster.credential.secret);
  if (Object.keys(installChanges(options)).length > 0)
    progress(`These options last until the next install. "${COMMAND} cluster set ${id}" records them.`);
}

async function removeObjects(cluster: Pick<Cluster, 'id' | 'context'>, options: Options): Promise<void> {
  const { kube } = await connect(cluster, options);
  let count = 0;
  for (const object of allObjects()) {
    if (!(await remove(kube, object, options))) continue;
    report(object, 'deleted', options);
    count++;
  }
  progress(
    count > 0
      ? `${options.dryRun ? 'Would uninstall' : 'Uninstalled'} ${cluster.id} from ${kube.server}`
      : `Nothing of ours is in ${kube.server}`,
  );
}

/** It needs no registry: taking the webhook out is what one does in an emergency. */
export async function uninstall(id: string, options: Options): Promise<void> {
  const context = await RegistryFile.open(options.dir)
    .then((registry) => registry.cluster(id).context)
    .catch(() => undefined);
  await removeObjects({ id, context }, options);
}

export async function removeCluster(id: string, options: Options & { uninstall: boolean }): Promise<void> {
  const registry = await RegistryFile.open(options.dir);
  const cluster = registry.cluster(id);
  // A webhook that the Worker no longer knows would stop every strict namespace.
  if (options.uninstall) {
    await removeObjects(cluster, options).catch((error) => {
      if (!(error instanceof UserError)) throw error;
      throw new UserError(
        `the webhook must go first, but ${error.message}. If it or the cluster is gone, pass --no-uninstall`,
      );
    });
  }
  if (options.dryRun) return progress(`Would remove ${id} from ${registry.file}`);
  registry.set(['clusters', id], undefined);
  await saveDeployment(registry);
  const shared = new Set(registry.clusters().flatMap(secretsOf));
  const secrets = secretsOf(cluster).filter((name) => !shared.has(name));
  for (const name of secrets) await setWorkerSecret(options.dir, name, undefined);
  fs.rmSync(path.join(options.dir, clusterDir(id)), { recursive: true, force: true });
  progress(`Removed ${id} from ${registry.file}, and its secrets from this machine`);
  printSteps('Next:', [
    deployStep(false),
    ...(secrets.length > 0
      ? [["Delete the Worker's secrets.", ...secrets.map((name) => `npx wrangler secret delete ${name}`)]]
      : []),
    [
      "Take the Worker out of the API server's configuration, and delete any tunnel, VPC service and CA that were made for the cluster.",
    ],
  ]);
}
