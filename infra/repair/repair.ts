import { defaultPolicy } from '../../functions/node/policy.ts';
import { DEFAULT_DIR, RegistryFile } from '../deployment/registry-file.ts';
import { type Notify, UserError } from '../errors.ts';
import { Kube, unlessForbidden } from '../kube/client.ts';
import { installedId, installedWebhook, unservedNamespaces } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { namespacePath } from '../kube/paths.ts';
import { probe } from '../kube/probe.ts';
import { evictPods, isEvictable } from './evict.ts';
import { type PodRepair, readPod, registryFacts, type SurveySettings, surveyor, surveyPods } from './survey.ts';
import { writeValues } from './write.ts';

export interface RepairOptions extends KubeconfigOptions {
  dir: string;
  dryRun?: boolean;
  namespace?: string;
  cluster?: string;
  refresh?: boolean;
  evict?: boolean;
  force?: boolean;
}

/** The default policy could write what the cluster's own withholds, so it is used only when asked for. */
async function factsFor(
  { cluster, dir, force }: RepairOptions,
  calledAs: string | undefined,
  notify: Notify,
): Promise<SurveySettings> {
  if (cluster && calledAs && cluster !== calledAs)
    throw new UserError(`the kubeconfig leads to the cluster "${calledAs}", not "${cluster}": pass --context`);
  const id = cluster ?? calledAs;
  const registry = dir !== DEFAULT_DIR || RegistryFile.existsIn(dir) ? await RegistryFile.open(dir) : undefined;
  if (registry && id && (registry.has(id) || dir !== DEFAULT_DIR)) return registryFacts(registry, registry.cluster(id));
  if (force) {
    notify("warning: using the default policy, which may give pods what the cluster's own withholds");
    return { policy: defaultPolicy(), clusterId: id };
  }
  const cause = id
    ? `the policy of ${id} is in no clusters.json here: pass --dir`
    : 'nothing that is installed says which cluster this is: pass --cluster, and --dir if need be';
  throw new UserError(`nothing was changed, since ${cause}. --force uses the default policy`);
}

/** An evicted pod's replacement needs the webhook. Someone who may not make the probe goes by their own judgement. */
async function checkServing(kube: Kube, namespace: string): Promise<void> {
  const ends = (await probe(kube, namespace, 3)).map(({ end }) => end);
  const fault = ends.find((end) => end !== 'read' && end !== 'not-probed');
  if (fault)
    throw new UserError(
      `nothing was changed: a new pod would not get its values now (${fault}). Run "node-labels doctor", or leave out --evict`,
    );
}

/** With no name, every pod that needs it. */
export async function repair(
  podName: string | undefined,
  options: RepairOptions,
  notify: Notify,
): Promise<PodRepair[]> {
  const { namespace, dryRun, refresh, force } = options;
  const kube = new Kube(options);
  // Someone who may only patch the pods of one namespace can still repair them.
  const installed = await installedWebhook(kube).catch(unlessForbidden);
  const unserved = installed && (await unservedNamespaces(kube, installed).catch(unlessForbidden));
  const settings = {
    ...(await factsFor(options, await installedId(kube, installed), notify)),
    unserved,
    refresh,
    force,
  };

  let plans: PodRepair[];
  if (podName) {
    plans = [await surveyor(kube, settings)(await readPod(kube, podName, namespace))];
  } else {
    // A list in a namespace that does not exist is only empty.
    if (namespace) await kube.call(namespacePath(namespace)).catch(unlessForbidden);
    const found = await surveyPods(kube, settings, namespace);
    plans = found.filter(({ result }) => result !== 'unchanged');
  }
  const evictable = options.evict ? plans.find(isEvictable) : undefined;
  if (evictable) await checkServing(kube, evictable.namespace);
  const written = dryRun ? plans : await writeValues(kube, plans);
  return options.evict ? evictPods(kube, written, options) : written;
}
