import { lookUp, type Metadata } from '../kubernetes/objects.ts';
import {
  GUARDED_LABEL,
  INJECTED,
  MISSING,
  NODE,
  SEPARATOR_PREFIX,
  STORED,
  splitList,
  VALUE_PREFIX,
  WAITING,
} from './annotations.ts';
import { AnnotationBudget, NO_ROOM } from './budget.ts';
import { type Decision, type OrDecision, unchanged } from './decision.ts';
import { denyImpossible, denyMissing, denyNoRoom, denyNotWired } from './denials.ts';
import { patchMap } from './patch.ts';
import { requiresValue, type ValueRequest } from './requests.ts';
import { type FindRule, outdatedRules } from './rules.ts';
import { readInjectionSpec } from './spec.ts';
import {
  awaitsNode,
  type ClusterFacts,
  type Placement,
  resolveValues,
  type Value,
  valueAnnotations,
  valueLabels,
} from './values.ts';

/**
 * The requests to stamp, or the decision where the node makes no difference.
 * Only what was wired in at creation counts: annotations can be edited since, and variables cannot.
 * `inSpec` are the names that the pod's spec reads, where that is at hand.
 */
export function wiredRequests(
  pod: Metadata,
  nodeName: string,
  inSpec: Iterable<string> = [],
): OrDecision<{ requests: ValueRequest[] }> {
  const injection = readInjectionSpec(pod);
  if (!injection) return { decision: unchanged('asks-nothing') };
  if (injection.impossible.length > 0) return { decision: denyImpossible(injection.impossible) };
  const injected = new Set([...splitList(lookUp(pod.annotations, INJECTED)), ...inSpec]);
  const unwired = injection.requests.filter(({ name }) => !injected.has(name));
  if (requiresValue(unwired)) return { decision: denyNotWired(unwired, nodeName) };
  const requests = injection.requests.filter(({ name }) => injected.has(name));
  return requests.length > 0 ? { requests } : { decision: unchanged('not-wired') };
}

export interface Stamping extends ClusterFacts {
  pod: Metadata;
  requests: ValueRequest[];
  placement: Placement;
  isGuarded: boolean;
  /** Undefined if the cluster's rules are not known. */
  findRule?: FindRule | undefined;
}

export interface Stamp {
  values: Value[];
  annotations: Map<string, string>;
}

/** What to write onto a pod for its node, or why nothing can be. */
export function stampFor({ pod, requests, placement, isGuarded, findRule, ...cluster }: Stamping): OrDecision<Stamp> {
  if (awaitsNode(placement, requests, isGuarded)) return { decision: unchanged('node-gone') };
  const names = requests.map(({ name }) => name);
  const ours = new Set([
    INJECTED,
    NODE,
    MISSING,
    STORED,
    WAITING,
    ...names.flatMap((name) => [VALUE_PREFIX + name, SEPARATOR_PREFIX + name]),
  ]);
  const budget = new AnnotationBudget(
    Object.entries(pod.annotations ?? {}).filter(([key]) => !ours.has(key)),
    requests,
  );
  if (!budget.holdsKeys)
    return { decision: requiresValue(requests) ? denyNoRoom(requests, NO_ROOM) : unchanged('no-room') };
  const values = resolveValues(requests, placement.node, cluster, budget);
  const annotations = valueAnnotations(values, placement);
  // Someone has wiped our annotations, and the spec has told what they were.
  if (!lookUp(pod.annotations, INJECTED)) annotations.set(INJECTED, names.join(','));
  const decision = denyMissing(values, placement, findRule && (() => outdatedRules(pod.annotations, findRule)));
  return decision ? { decision } : { values, annotations };
}

/** Patches the Binding, whose annotations the API server copies to the pod as it sets the node. */
export function decideBinding({ pod, ...rest }: Omit<Stamping, 'isGuarded'>, binding: Metadata): Decision {
  const stamp = stampFor({
    ...rest,
    pod: { annotations: { ...pod.annotations, ...binding.annotations } },
    isGuarded: lookUp(pod.labels, GUARDED_LABEL) !== undefined,
  });
  if (stamp.decision) return stamp.decision;
  const { values, annotations } = stamp;
  const patch = [
    ...patchMap('/metadata/annotations', binding.annotations, annotations),
    ...patchMap(
      '/metadata/labels',
      binding.labels,
      valueLabels(values, rest.policy, { ...pod.labels, ...binding.labels }),
    ),
  ];
  // With no UID, the Binding would put these values onto whichever pod has the name by the time it is stored.
  if (!binding.uid && pod.uid) patch.push({ op: 'add', path: '/metadata/uid', value: pod.uid });
  return { ...unchanged('stamped'), patch, values };
}
