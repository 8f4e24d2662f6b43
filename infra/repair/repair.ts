import { defaultPolicy, type Policy } from '../../functions/node/policy.ts';
import { DEFAULT_DIR, RegistryFile } from '../deployment/registry-file.ts';
import { type Notify, UserError } from '../errors.ts';
import { Kube, unlessForbidden } from '../kube/client.ts';
import { calledNamespaces, installedId, installedWebhook } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { namespacePath } from '../kube/paths.ts';
import { probe } from '../kube/probe.ts';
import { type PodRepair, readPod, surveyor, surveyPods } from './survey.ts';
import { evictPods, isEvictable, writeValues } from './write.ts';

export interface RepairOptions extends KubeconfigOptions {
  dir: string;
  dryRun?: boolean;
  namespace?: string;
  cluster?: string;
  refresh?: boolean;
  evict?: boolean;
}

/** Undefined if nothing says. The default policy could write what the cluster's own withholds, so it is the last resort. */
async function policyFor({ cluster, dir }: RepairOptions, calledAs: string | undefined): Promise<Policy | undefined> {
  if (cluster && calledAs && cluster !== calledAs) {
    throw new UserError(`the kubeconfig leads to the cluster "${calledAs}", not "${cluster}": pass --context`);
  }
  if (cluster || dir !== DEFAULT_DIR) {
    const [registry, id] = [await RegistryFile.open(dir), cluster ?? calledAs];
    if (id) return registry.cluster(id).policy;
    throw new UserError('nothing that is installed says which cluster this is: pass --cluster');
  }
  const registry = calledAs && RegistryFile.existsIn(dir) ? await RegistryFile.open(dir) : undefined;
  return calledAs && registry?.has(calledAs) ? registry.cluster(calledAs).policy : undefined;
}

/** An evicted pod's replacement needs the webhook. Someone who may not make the probe goes by their own judgement. */
async function checkServing(kube: Kube, namespace: string): Promise<void> {
  const ends = (await probe(kube, namespace, 3)).map(({ end }) => end);
  const fault = ends.find((end) => end !== 'read' && end !== 'not-probed' && end !== 'old-worker');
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
  const { namespace, dryRun, refresh } = options;
  const kube = new Kube(options);
  // Someone who may only patch the pods of one namespace can still repair them.
  const installed = await installedWebhook(kube).catch(unlessForbidden);
  const called = installed && (await calledNamespaces(kube, installed).catch(unlessForbidden));
  const calledAs = await installedId(kube, installed);
  const policy = await policyFor(options, calledAs);
  if (!policy) notify("warning: using the default policy. For the cluster's own, pass --dir and --cluster");
  const settings = {
    policy: policy ?? defaultPolicy(),
    clusterId: options.cluster ?? calledAs,
    isPolicyAssumed: !policy,
    called,
    refresh,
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
  return options.evict ? evictPods(kube, written, dryRun) : written;
}
