import type { KubernetesObject } from '@kubernetes/client-node';
import { manifestOptions, secretIn, webhookUrl } from '../deployment/installation.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { readWorkerSecrets, setWorkerSecret, WORKER_SECRETS_FILE } from '../deployment/secrets.ts';
import { UserError } from '../errors.ts';
import { type InstallOptions, installChanges } from '../joining/settings.ts';
import { apply, isInstalled, isOurs, remove } from '../kube/apply.ts';
import type { Kube } from '../kube/client.ts';
import { connect, installedUrl } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { objectPath } from '../kube/paths.ts';
import { requesterToken } from '../kube/requester.ts';
import { allObjects, clusterManifests } from '../manifests/cluster.ts';
import type { DirOption, DryRunOption } from './options.ts';
import { print, progress } from './output.ts';
import { COMMAND } from './steps.ts';

export interface Options extends DirOption, DryRunOption, KubeconfigOptions {
  force?: boolean;
}

export function report({ kind, metadata }: KubernetesObject, what: string, { dryRun }: DryRunOption): void {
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
    if (!(await isInstalled(kube, object))) continue;
    if (options.prune) {
      if (!options.dryRun) await remove(kube, object);
      report(object, 'deleted', options);
    } else {
      progress(
        `warning: the ${object.kind} ${object.metadata?.name} is left over from other options: --prune deletes it`,
      );
    }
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
