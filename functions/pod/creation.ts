import { lookUp, type Pod } from '../kubernetes/objects.ts';
import { quote } from '../kubernetes/validation.ts';
import { MAX_VARIABLES } from '../limits.ts';
import { aliasOf, withholds } from '../node/policy.ts';
import type { Delivery } from '../routes.ts';
import {
  CONTAINERS,
  GUARDED_LABEL,
  INJECTED,
  isWrittenByUs,
  MIRROR,
  ON_OUTAGE,
  STEERED,
  WAITING,
} from './annotations.ts';
import { AnnotationBudget, NO_ROOM } from './budget.ts';
import { containersOf, type PlacedContainer } from './containers.ts';
import { type Decision, unchanged } from './decision.ts';
import { denyMissing, denyNoRoom, denyUnsatisfiable } from './denials.ts';
import { needsTooManyEntries, patchEnv } from './env.ts';
import { needsGuard } from './outage.ts';
import { type Operation, patchMap } from './patch.ts';
import { delayOf, type Placement } from './placement.ts';
import { requiresValue } from './requests.ts';
import type { InjectionSpec } from './spec.ts';
import { labelsToSteerBy, patchSteering } from './steering.ts';
import { type ClusterFacts, ownLabels, resolveValues, valueAnnotations, valueLabels } from './values.ts';
import { getsGuard, patchVolumes, type WantedVolumes } from './volumes.ts';

/** What the pod's cluster adds to the decision. */
export interface Settings extends ClusterFacts {
  delivery: Delivery;
  /** False if the caller may be anyone, and so gets no values for a new pod. */
  isProven: boolean;
}

export const UNKNOWN_ALIAS = "names an alias that the cluster's policy does not have:";

function containersFor(pod: Pod, { containers, forExcluded }: InjectionSpec, settings: Settings): PlacedContainer[] {
  return containersOf(pod, containers).map((placed) => {
    if (!placed.chosen || !forExcluded?.has(placed.container.name)) return placed;
    const rest = forExcluded.get(placed.container.name);
    if (!rest?.requests.length) return { ...placed, chosen: false };
    const variables = new Set(rest.requests.map(({ variable }) => variable));
    const waits = needsGuard(rest, pod.spec, settings.delivery, settings.isProven);
    return { ...placed, only: { variables, hasFiles: rest.mountPath !== undefined, waits } };
  });
}

/** Wires the variables in. With a placement, the pod will never be bound, so it gets its values too. */
export function decideCreation(pod: Pod, injection: InjectionSpec, settings: Settings, given?: Placement): Decision {
  const { policy, delivery, isProven } = settings;
  const warnings = [...injection.warnings];
  const notes: string[] = [];
  if (injection.unsatisfiableRequirements.length > 0)
    return { ...denyUnsatisfiable(injection.unsatisfiableRequirements), warnings };

  const containers = containersFor(pod, injection, settings);
  const present = new Set(containers.map(({ container }) => container.name));
  for (const name of injection.containers) {
    if (!present.has(name)) warnings.push(`${CONTAINERS} names ${quote(name)}, which is not a container of this pod`);
  }
  for (const { name, sources } of injection.requests) {
    if (sources.length > 0 && sources.every((source) => withholds(policy, source))) {
      notes.push(`request ${quote(name)} can get no value: the cluster's policy withholds all its sources`);
    }
    const unknown = sources.find((source) => source.place === 'alias' && !aliasOf(policy, source));
    if (unknown) notes.push(`request ${quote(name)} ${UNKNOWN_ALIAS} ${unknown.key}`);
  }

  const isWaiting = needsGuard(injection, pod.spec, delivery, isProven);
  if (injection.onOutage === 'start' && isWaiting) {
    const cause = requiresValue(injection.requests)
      ? 'the pod requires a value'
      : 'under the delivery "kubelet" every pod waits';
    notes.push(`${ON_OUTAGE}: start is ignored, since ${cause}`);
  }

  const names = injection.requests.map(({ name }) => name);
  const others = Object.entries(pod.metadata?.annotations ?? {}).filter(([key]) => !isWrittenByUs(key));
  const newBudget = () => new AnnotationBudget(others, injection.requests);
  const budget = newBudget();
  const excess = needsTooManyEntries(containers, injection.requests)
    ? `the number of requests, multiplied by the number of containers and of their envFrom sources, is over ${MAX_VARIABLES}: ask for less`
    : !budget.holdsKeys && NO_ROOM;
  if (excess && requiresValue(injection.requests)) return { ...denyNoRoom(injection.requests, excess), warnings };
  if (excess) warnings.push(`every request is skipped: ${excess}`);
  const requests = excess ? [] : injection.requests;

  const isGuarded = requests.length > 0 && isWaiting && containers.some(({ chosen, only }) => only?.waits ?? chosen);
  const resolved = resolveValues(requests, given?.node, settings, budget);
  const refusal = given && denyMissing(resolved, given);
  if (refusal) return { ...refusal, warnings, notes };
  const delay = given && isGuarded ? delayOf(given, requests, policy) : undefined;
  if (delay) notes.push(`the pod waits, since ${delay.cause}`);
  const placement = delay ? undefined : given;
  const values = delay ? resolveValues(requests, undefined, settings, newBudget()) : resolved;

  const annotations = new Map(
    requests.length > 0 ? [[INJECTED, names.join(',')], ...valueAnnotations(values, placement)] : [],
  );
  if (delay) annotations.set(WAITING, delay.cause);
  const steerBy = labelsToSteerBy(pod, requests, policy);
  if (steerBy.length > 0) annotations.set(STEERED, 'true');
  const own = ownLabels(pod.metadata, policy);
  const oldLabels = policy.podLabels.filter((key) => lookUp(own, key) === undefined);
  const labels = valueLabels(resolved, policy, own);
  const wanted = { annotations, labels, oldLabels, steerBy, requests, isGuarded, mountPath: injection.mountPath };
  const patch = patchPod(pod, containers, wanted, { warnings, notes });
  return { reason: excess ? 'no-room' : placement ? 'stamped' : 'wired', patch, warnings, notes, values };
}

/** For a pod that asks for nothing. A copy without our annotations keeps our guard, and could never start. */
export function decideUnwiring(pod: Pod): Decision {
  const decision = unchanged('asks-nothing');
  if (lookUp(pod.metadata?.annotations, MIRROR) !== undefined) return decision;
  const nothing = {
    annotations: new Map(),
    labels: new Map(),
    oldLabels: [],
    steerBy: [],
    requests: [],
    isGuarded: false,
    mountPath: undefined,
  };
  const patch = patchPod(pod, containersOf(pod), nothing, decision);
  if (patch.length === 0) return decision;
  const notes = ['the pod asks for nothing, so the variables, files and guard that it was copied with are removed'];
  return { ...decision, reason: 'unwired', patch, notes };
}

interface Wanted extends WantedVolumes {
  annotations: Map<string, string>;
  labels: Map<string, string>;
  /** Those that were copied from another node. */
  oldLabels: string[];
  /** The labels for our term of node affinity. */
  steerBy: string[];
}

/** Brings all that is ours in the pod to the wanted state. */
function patchPod(
  pod: Pod,
  containers: PlacedContainer[],
  wanted: Wanted,
  remarks: Pick<Decision, 'warnings' | 'notes'>,
): Operation[] {
  const { annotations, requests, isGuarded } = wanted;
  const labels = isGuarded ? new Map([...wanted.labels, [GUARDED_LABEL, 'true']]) : wanted.labels;
  return [
    ...patchMap('/metadata/annotations', pod.metadata?.annotations, annotations, isWrittenByUs),
    ...patchMap(
      '/metadata/labels',
      pod.metadata?.labels,
      labels,
      (key) => key === GUARDED_LABEL || wanted.oldLabels.includes(key),
    ),
    ...patchEnv(containers, requests, (placed) => isGuarded && getsGuard(pod, placed), remarks.notes),
    ...patchVolumes(pod, containers, wanted, remarks),
    ...patchSteering(pod, wanted.steerBy),
  ];
}
