import fs from 'node:fs';
import path from 'node:path';
import type { KubernetesObject } from '@kubernetes/client-node';
import * as v from 'valibot';
import { ClusterIdSchema } from '../../functions/registry/fields.ts';
import type { Cluster } from '../../functions/registry/schema.ts';
import { withLock } from '../deployment/lock.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { clusterDir, referencesOf, setWorkerSecret } from '../deployment/secrets.ts';
import { deployStep, type Step } from '../deployment/steps.ts';
import { saveDeployment } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { isInstalled, remove, untilGone } from '../kube/apply.ts';
import type { Kube } from '../kube/client.ts';
import { connect, installedId, isNamedContext } from '../kube/installed.ts';
import { allObjects } from '../manifests/cluster.ts';
import { freeStranded } from '../repair/stranded.ts';
import { registryFacts, type SurveySettings } from '../repair/survey.ts';
import type { ClusterOptions, Watcher } from './install.ts';
import { leaveHostSteps, leaveRouteSteps } from './leaving.ts';

const NAMESPACE_WAIT_MS = 20_000;

/** A wrong entry does not say what was made for it. */
const BY_HAND =
  "Take the Worker out of the API server's configuration, and delete any tunnel, VPC service and CA that were made for the cluster.";

/** False if there was nothing to remove. */
async function removeObjects(
  kube: Kube,
  id: string,
  { dryRun }: ClusterOptions,
  { notify, onChange }: Watcher,
): Promise<boolean> {
  /** A pod on a dead node holds its namespace for good, and that must not hold up the rest. */
  async function awaitNamespace(_kube: Kube, namespace: KubernetesObject): Promise<void> {
    notify('Waiting for the namespace to empty');
    await untilGone(kube, namespace, { timeoutMs: NAMESPACE_WAIT_MS }).catch(() =>
      notify(
        `warning: the namespace ${namespace.metadata?.name} is still there. It will be deleted once its pods have stopped.`,
      ),
    );
  }
  let found = false;
  for (const object of allObjects()) {
    if (!(await isInstalled(kube, object))) continue;
    if (!dryRun) await remove(kube, object, object.kind === 'Namespace' ? awaitNamespace : untilGone);
    onChange({ object, result: 'deleted' });
    found = true;
  }
  notify(
    found
      ? `${dryRun ? 'Would uninstall' : 'Uninstalled'} ${id} from ${kube.server}`
      : `Nothing of node-labels is installed in ${kube.server}`,
  );
  return found;
}

/** Undefined if the folder has no valid entry for that cluster. */
function knownFacts(registry: RegistryFile | undefined, id: string): SurveySettings | undefined {
  const cluster = registry?.checkClusters().clusters.find((each) => each.id === id);
  return registry && cluster && registryFacts(registry, cluster);
}

/** Finding nothing proves that the webhook is gone only where the kubeconfig was meant for this cluster. */
async function uninstallForSure(
  registry: RegistryFile,
  cluster: Pick<Cluster, 'id' | 'context'>,
  options: ClusterOptions,
  watcher: Watcher,
): Promise<void> {
  const { kube } = await connect(cluster, options);
  const context = kube.config.currentContext;
  const isNamed = isNamedContext(kube, cluster, options);
  if (!(await removeObjects(kube, cluster.id, options, watcher)) && !isNamed)
    throw new UserError(`the current context "${context}" may lead to another cluster: pass --context`);
  const leaving = { id: cluster.id, settings: knownFacts(registry, cluster.id), dryRun: options.dryRun };
  await freeStranded(kube, leaving, watcher.notify);
}

/** It needs no registry: taking the webhook out is what one does in an emergency. */
export async function uninstall(id: string, options: ClusterOptions, watcher: Watcher): Promise<void> {
  const registry = await RegistryFile.open(options.dir).catch(() => undefined);
  const context = registry?.has(id) ? referencesOf(registry.uncheckedEntry(id)).context : undefined;
  const { kube, installed } = await connect({ id, context }, options);
  const calledAs = await installedId(kube, installed);
  await removeObjects(kube, id, options, watcher);
  const isKnown = calledAs !== undefined || isNamedContext(kube, { id, context }, options);
  const settings = isKnown ? knownFacts(registry, calledAs ?? id) : undefined;
  await freeStranded(kube, { id: calledAs ?? id, settings, dryRun: options.dryRun }, watcher.notify);
}

/** Uninstalls, and forgets the cluster and its secrets. `steps` are what is left to do. */
export async function removeCluster(id: string, options: ClusterOptions & { uninstall: boolean }, watcher: Watcher) {
  return withLock(options, async () => {
    const registry = await RegistryFile.open(options.dir);
    const { context, secrets: own } = referencesOf(registry.uncheckedEntry(id));
    const cluster = { id, context };
    const entry = registry.checkClusters().clusters.find((each) => each.id === id);
    // A webhook that the Worker no longer knows would stop every strict namespace.
    if (options.uninstall) {
      await uninstallForSure(registry, cluster, options, watcher).catch((error) => {
        if (!(error instanceof UserError)) throw error;
        throw new UserError(
          `the webhook must go first, but ${error.message}. If it or the cluster is gone, pass --no-uninstall`,
        );
      });
    }
    if (options.dryRun) return { registryFile: registry.file, steps: [] };
    registry.set(['clusters', id], undefined);
    const shared = new Set(registry.references().flatMap(({ secrets }) => secrets));
    const secrets = own.filter((name) => !shared.has(name));
    await saveDeployment(registry, undefined, async () => {
      for (const name of secrets) await setWorkerSecret(options.dir, name, undefined);
      // A key that is no ID, such as "..", has no folder of its own.
      if (v.is(ClusterIdSchema, id))
        fs.rmSync(path.join(options.dir, clusterDir(id)), { recursive: true, force: true });
    });
    const steps: Step[] = [
      deployStep(false),
      ...(secrets.length > 0
        ? [["Delete the Worker's secrets.", ...secrets.map((name) => `npx wrangler secret delete ${name}`)]]
        : []),
      ...(entry ? [...leaveRouteSteps(entry), ...leaveHostSteps(entry)] : [[BY_HAND]]),
    ];
    return { registryFile: registry.file, steps };
  });
}
