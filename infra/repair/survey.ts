import type { V1Pod } from '@kubernetes/client-node';
import type { Cluster } from '../../functions/registry/schema.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { UserError } from '../errors.ts';
import type { Kube } from '../kube/client.ts';
import { nodeReader } from '../kube/nodes.ts';
import { podPath, podsPath } from '../kube/paths.ts';
import { type PlanSettings, planRepair, type Repair } from './plan.ts';

export interface PodName {
  namespace: string;
  name: string;
  node: string | null;
}

export interface PodRepair extends PodName, Repair {
  /** Only as much of it as writing and evicting need, since a survey keeps many. */
  pod: V1Pod;
}

export type SurveySettings = Omit<PlanSettings, 'readNode'>;

/** What the registry says of how a cluster's pods are served. */
export function registryFacts(registry: RegistryFile, { id, policy }: Cluster): SurveySettings {
  const rules = new Map(registry.checkRules(id).rules.map((rule) => [rule.name, rule]));
  return { policy, clusterId: id, findRule: (name) => rules.get(name) };
}

export const nameOf = ({ metadata, spec }: V1Pod): PodName => ({
  namespace: metadata?.namespace ?? '',
  name: metadata?.name ?? '',
  node: spec?.nodeName ?? null,
});

/** By its name as a user types it. */
export async function readPod(kube: Kube, typed: string, namespace: string | undefined): Promise<V1Pod> {
  const [name, where] = [typed.replace(/^pods?\//, ''), namespace ?? kube.namespace];
  const pod = await kube.find<V1Pod>(podPath(where, name));
  if (pod) return pod;
  throw new UserError(
    `pod ${JSON.stringify(name)} not found in the namespace ${where}${namespace ? '' : ': pass -n for another'}`,
  );
}

/** Gives a function that plans one pod's repair. */
export function surveyor(kube: Kube, settings: SurveySettings) {
  const readNode = nodeReader(kube);
  return async (whole: V1Pod): Promise<PodRepair> => {
    const identity = nameOf(whole);
    const repair = await planRepair(whole, { ...settings, readNode });
    if (settings.unserved?.has(identity.namespace)) repair.isBeyondRecreating = true;
    const { annotations: _, managedFields: __, ...metadata } = whole.metadata ?? {};
    const volumes = whole.spec?.volumes?.filter(({ emptyDir }) => emptyDir);
    return { ...identity, ...repair, pod: { metadata, spec: { containers: [], volumes }, status: whole.status } };
  };
}

/** The pods that have any trouble, a page at a time. With no namespace, those of all. */
export async function surveyPods(kube: Kube, settings: SurveySettings, namespace?: string): Promise<PodRepair[]> {
  const survey = surveyor(kube, settings);
  const found: PodRepair[] = [];
  for await (const pod of kube.list<V1Pod>(podsPath(namespace))) {
    const plan = await survey(pod);
    if (Object.keys(plan.troubles).length > 0) found.push(plan);
  }
  return found;
}
