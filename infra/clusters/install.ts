import type { KubernetesObject } from '@kubernetes/client-node';
import {
  exclusionWarnings,
  type InstallOptions,
  manifestOptions,
  secretIn,
  webhookUrl,
} from '../deployment/installation.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { readWorkerSecrets, setWorkerSecret, UNSENT_FILE, writeClusterFiles } from '../deployment/secrets.ts';
import { type Notify, UserError } from '../errors.ts';
import { type Applied, apply, isInstalled, isInstalledByUs, remove } from '../kube/apply.ts';
import type { Kube } from '../kube/client.ts';
import { FAIL_OPEN_FIX, findFailOpenProblem } from '../kube/fail-open.ts';
import { calledNamespaces, connect, installedRules, installedUrl, requesterToken } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { objectPath } from '../kube/paths.ts';
import type { Probe } from '../kube/probe.ts';
import { tryUrl } from '../kube/trial.ts';
import { allObjects, clusterManifests } from '../manifests/cluster.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { freeStranded } from '../repair/stranded.ts';
import { registryFacts } from '../repair/survey.ts';
import { checkRoutes, prepareChange } from './delivery.ts';

export interface ClusterOptions extends KubeconfigOptions {
  dir: string;
  dryRun?: boolean;
  force?: boolean;
}

export interface ObjectChange {
  object: KubernetesObject;
  result: Applied | 'deleted';
}

/** Hears of each step as it is taken, so that a failure halfway does not hide the ones before. */
export interface Watcher {
  notify: Notify;
  onChange(change: ObjectChange): void;
}

/** False if this machine had it already. */
async function saveRequesterToken(kube: Kube, dir: string, id: string, name: string): Promise<boolean> {
  const token = await requesterToken(kube);
  if ((await readWorkerSecrets(dir))[name] === token) return false;
  writeClusterFiles(dir, id, { [UNSENT_FILE]: '' });
  await setWorkerSecret(dir, name, token);
  return true;
}

/** Our objects in the cluster that are not among the wanted ones. */
async function findLeftovers(kube: Kube, wanted: KubernetesObject[]): Promise<KubernetesObject[]> {
  const paths = new Set(wanted.map(objectPath));
  const leftovers: KubernetesObject[] = [];
  for (const object of allObjects()) {
    if (object.kind !== 'Namespace' && !paths.has(objectPath(object)) && (await isInstalled(kube, object)))
      leftovers.push(object);
  }
  return leftovers;
}

export async function install(
  id: string,
  options: ClusterOptions & InstallOptions & { webhook: boolean; prune?: boolean; skipsWorker?: boolean },
  { notify, onChange }: Watcher,
) {
  const registry = await RegistryFile.open(options.dir);
  const cluster = registry.cluster(id);
  const { kube, installed } = await connect(cluster, options);
  const before = installedUrl(installed);
  const url = options.webhook ? await webhookUrl(registry, cluster, before) : '';
  const wanted = manifestOptions(registry, cluster, url, options);
  const objects = clusterManifests(wanted);
  for (const text of exclusionWarnings(wanted)) notify(`warning: ${text}`);
  if (options.webhook && !options.force && !options.skipsWorker) {
    const live = new LiveWorker(registry.url, registry.content.ca);
    await checkRoutes(live, registry, wanted);
    if (before && secretIn(url) && secretIn(before) !== secretIn(url) && !(await live.accepts(url)))
      throw new UserError('the Worker does not accept the new urlSecret yet: deploy first, or pass --force');
  }
  if (secretIn(before) && url && !secretIn(url) && !options.force && !options.dryRun) {
    const isCalled = (probes: Probe[]) => probes.every(({ end }) => end !== 'not-called');
    const probes = await tryUrl(kube, { url, ca: registry.content.ca, timeoutMs: 15_000 }, isCalled);
    if (probes.some(({ caller }) => !caller))
      throw new UserError(
        'without the urlSecret, not every API server gets through to the Worker yet: deploy, and give each its files, or pass --force',
      );
  }
  const webhook = options.webhook ? webhookConfiguration(wanted) : undefined;
  const tooSlow = webhook && !options.force && (await findFailOpenProblem(kube, webhook));
  if (tooSlow) throw new UserError(`nothing was installed, since ${tooSlow}. ${FAIL_OPEN_FIX}`);
  const leftOut =
    installed && webhook && (await calledNamespaces(kube, installed)).difference(await calledNamespaces(kube, webhook));
  if (installed) await prepareChange(kube, installed, wanted, options, notify);

  notify(`Installing ${id} in ${kube.server}`);
  let lacksNamespace = false;
  for (const object of objects) {
    const found = object.kind === 'Namespace' ? await kube.find(objectPath(object)) : undefined;
    // A namespace that someone else made stays theirs, so that uninstall does not take what else is in it.
    if (found && !isInstalledByUs(found)) continue;
    // A dry run makes no namespace, and the API server would refuse what belongs in it.
    const result = lacksNamespace && object.metadata?.namespace ? 'created' : await apply(kube, object, options);
    if (object.kind === 'Namespace') lacksNamespace = !found && Boolean(options.dryRun);
    onChange({ object, result });
  }
  if (leftOut && leftOut.size > 0) {
    const leaving = { id, namespaces: leftOut, settings: registryFacts(registry, cluster), dryRun: options.dryRun };
    await freeStranded(kube, leaving, notify);
  }
  const kept = new Set(wanted.rules?.map(({ name }) => name));
  for (const name of options.webhook ? installedRules(installed) : []) {
    if (!kept.has(name))
      notify(
        `The rule ${name} is no longer for this cluster, so the webhook ${options.dryRun ? 'would lose' : 'has lost'} its entries`,
      );
  }
  const leftovers = options.webhook ? await findLeftovers(kube, objects) : [];
  // Only when asked to: a flag that was left out this time must not take the tunnel away.
  for (const object of options.prune ? leftovers.splice(0) : []) {
    if (!options.dryRun) await remove(kube, object);
    onChange({ object, result: 'deleted' });
  }
  const credential = cluster.nextCredential?.type === 'tokenRequest' ? cluster.nextCredential : cluster.credential;
  const savesToken = credential.type === 'tokenRequest' && !options.dryRun;
  const isSaved = savesToken && (await saveRequesterToken(kube, options.dir, id, credential.secret));
  return { leftovers, savedSecret: isSaved ? credential.secret : undefined };
}
