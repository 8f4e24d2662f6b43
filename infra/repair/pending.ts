// The pods that a change to the webhook could leave without their values.
import type { V1Pod } from '@kubernetes/client-node';
import { GUARDED_LABEL } from '../../functions/pod/annotations.ts';
import type { Kube } from '../kube/client.ts';
import { podsPath } from '../kube/paths.ts';
import { hasEnded, wiringOfPod } from './plan.ts';
import { nameOf, type PodName } from './survey.ts';

const MAX_NAMED = 10;

async function pendingPods(kube: Kube, pick: (pod: V1Pod) => boolean): Promise<PodName[]> {
  const found: PodName[] = [];
  for await (const pod of kube.list<V1Pod>(podsPath(), { fieldSelector: 'status.phase=Pending' })) {
    if (!hasEnded(pod) && pick(pod)) found.push(nameOf(pod));
  }
  return found;
}

/** Those that only their binding can give values to. */
export const unboundAndUnguarded = (kube: Kube) =>
  pendingPods(kube, (pod) => {
    const { isWired, isGuarded } = wiringOfPod(pod);
    // Reports are picked by the label, so a guard without it is never opened.
    return !pod.spec?.nodeName && isWired && !(isGuarded && pod.metadata?.labels?.[GUARDED_LABEL] === 'true');
  });

export function nameSome(pods: Pick<PodName, 'namespace' | 'name'>[]): string {
  const names = pods.slice(0, MAX_NAMED).map(({ namespace, name }) => `${namespace}/${name}`);
  return names.join(', ') + (pods.length > MAX_NAMED ? ` and ${pods.length - MAX_NAMED} more` : '');
}
