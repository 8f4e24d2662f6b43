import type { V1Pod } from '@kubernetes/client-node';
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

export interface SurveySettings extends Omit<PlanSettings, 'readNode'> {
  /** The namespaces that the webhook serves, if that is known. */
  called: ReadonlySet<string> | undefined;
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
export function surveyor(kube: Kube, { called, ...settings }: SurveySettings) {
  const readNode = nodeReader(kube);
  return async (whole: V1Pod): Promise<PodRepair> => {
    const identity = nameOf(whole);
    const repair = await planRepair(whole, { ...settings, readNode });
    const isCalled = !called || called.has(identity.namespace);
    if (!isCalled) repair.isBeyondRecreating = true;
    if (repair.result === 'recreate' && !isCalled) {
      repair.detail =
        'it has none of the variables, since the webhook does not serve its namespace: change that, then recreate it';
      repair.troubles.unserved = repair.detail;
    }
    const { uid, resourceVersion, ownerReferences, creationTimestamp } = whole.metadata ?? {};
    return {
      ...identity,
      ...repair,
      pod: { metadata: { uid, resourceVersion, ownerReferences, creationTimestamp }, status: whole.status },
    };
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
