// The scheduler sends a pod whose binding was denied to the same node again, so a pod that requires a label is steered to
// the nodes that have it. The term is only preferred: with a required one, an autoscaler would start no node for a label
// that is set after boot.
import { lookUp, type Pod } from '../kubernetes/objects.ts';
import { expandAliases, type Policy, withholds } from '../node/policy.ts';
import { STEERED } from './annotations.ts';
import type { Operation } from './patch.ts';
import type { ValueRequest } from './requests.ts';

const PREFERRED = 'preferredDuringSchedulingIgnoredDuringExecution';
const WEIGHT = 100;

const preferredTerms = ({ spec }: Pod) => spec.affinity?.nodeAffinity?.[PREFERRED] ?? [];

/** The labels in the term that we have given the pod, or the one that it is a copy of. Empty if it has none. */
function steeredLabels(pod: Pod): string[] {
  const [first] = lookUp(pod.metadata?.annotations, STEERED) ? preferredTerms(pod) : [];
  const expressions = first?.weight === WEIGHT ? (first.preference?.matchExpressions ?? []) : [];
  return expressions.every(({ operator }) => operator === 'Exists') ? expressions.map(({ key }) => key ?? '') : [];
}

/** The labels to steer the pod by. A withheld one is left out, since the pod's node would show who has it. */
export function labelsToSteerBy(pod: Pod, requests: ValueRequest[], policy: Policy): string[] {
  const { nodeName, nodeSelector, affinity } = pod.spec;
  const hasOwnPreference = preferredTerms(pod).length > Math.min(1, steeredLabels(pod).length);
  if (nodeName) return steeredLabels(pod);
  if (hasOwnPreference) return [];
  const terms = affinity?.nodeAffinity?.requiredDuringSchedulingIgnoredDuringExecution?.nodeSelectorTerms ?? [];
  const selected = new Set([
    ...Object.keys(nodeSelector ?? {}),
    ...terms.flatMap(({ matchExpressions }) => (matchExpressions ?? []).map(({ key }) => key)),
  ]);
  const labels = requests.flatMap(({ required, sources }) => {
    const [only, ...others] = required ? expandAliases(policy, sources) : [];
    const isOneLabel = only?.place === 'label' && !only.wildcard && others.length === 0;
    return isOneLabel && !withholds(policy, only) && !selected.has(only.key) ? only.key : [];
  });
  return [...new Set(labels)].sort();
}

/** Brings our term to those labels. With none, the pod has no term of ours. */
export function patchSteering(pod: Pod, labels: string[]): Operation[] {
  if (labels.join() === steeredLabels(pod).join()) return [];
  const path = `/spec/affinity/nodeAffinity/${PREFERRED}`;
  if (labels.length === 0) return [{ op: 'remove', path: preferredTerms(pod).length > 1 ? `${path}/0` : path }];
  const matchExpressions = labels.map((key) => ({ key, operator: 'Exists' }));
  const terms = [{ weight: WEIGHT, preference: { matchExpressions } }];
  const { affinity } = pod.spec;
  if (!affinity) return [{ op: 'add', path: '/spec/affinity', value: { nodeAffinity: { [PREFERRED]: terms } } }];
  if (!affinity.nodeAffinity)
    return [{ op: 'add', path: '/spec/affinity/nodeAffinity', value: { [PREFERRED]: terms } }];
  return [{ op: 'add', path, value: terms }];
}
