// What one pod needs, decided as its binding would have been.
import type { V1Pod } from '@kubernetes/client-node';
import { lookUp, type Pod } from '../../functions/kubernetes/objects.ts';
import type { Policy } from '../../functions/node/policy.ts';
import { MISSING, splitList, VALUE_PREFIX } from '../../functions/pod/annotations.ts';
import { type Stamp, stampFor, wiredRequests } from '../../functions/pod/binding.ts';
import { decideCreation } from '../../functions/pod/creation.ts';
import { isOurEntry } from '../../functions/pod/env.ts';
import { ANNOTATIONS_GONE, obstacleIn } from '../../functions/pod/report.ts';
import type { ValueRequest } from '../../functions/pod/requests.ts';
import { type FindRule, outdatedRules } from '../../functions/pod/rules.ts';
import { readInjectionSpec } from '../../functions/pod/spec.ts';
import { valueLabels } from '../../functions/pod/values.ts';
import { isStamped, wiringOf } from '../../functions/pod/wiring.ts';
import { allContainers } from '../kube/environment.ts';
import type { ReadNode } from '../kube/nodes.ts';
import { withoutUrlSecret } from '../kube/probe.ts';
import { containersToRestart, startOf, statusesOf } from './restart.ts';

export type Result =
  'starts' | 'restart' | 'repaired' | 'recreate' | 'stale' | 'evicted' | 'blocked' | 'failed' | 'unchanged';

export type Trouble = 'waiting' | 'unserved' | 'restart' | 'stale' | 'missing';

export interface Write {
  annotations: Map<string, string>;
  labels: Map<string, string>;
  /** The containers whose variables it changes, or has changed before. */
  containers: string[];
  /** The pod's files must be in place before its guard opens. */
  inTwoSteps: boolean;
}

export interface Repair {
  result: Result;
  detail: string;
  /** What is wrong with the pod as it is now, each with its particulars. */
  troubles: Partial<Record<Trouble, string>>;
  write?: Write;
  /** A new pod from the same template would be no better off. */
  isBeyondRecreating?: boolean;
}

export interface PlanSettings {
  policy: Policy;
  /** Undefined if nothing says which cluster this is. */
  clusterId: string | undefined;
  /** Undefined if the cluster's rules are not known. */
  findRule?: FindRule | undefined;
  /** By name: why the webhook does not serve a namespace. Undefined if that is not known. */
  unserved?: ReadonlyMap<string, string> | undefined;
  force?: boolean | undefined;
  refresh?: boolean | undefined;
  readNode: ReadNode;
}

const leave = (detail: string): Repair => ({ result: 'unchanged', detail, troubles: {} });
const recreate = (detail: string): Repair => ({ result: 'recreate', detail, troubles: { unserved: detail } });

export const wiringOfPod = (pod: V1Pod) => wiringOf({ spec: pod.spec ?? {} } satisfies Pod);

export const hasEnded = ({ metadata, status }: V1Pod): boolean =>
  Boolean(metadata?.deletionTimestamp) || status?.phase === 'Succeeded' || status?.phase === 'Failed';

const changedVariables = ({ metadata }: V1Pod, { values }: Stamp): string[] =>
  values.flatMap(({ request, text }) =>
    lookUp(metadata?.annotations, VALUE_PREFIX + request.name) === text ? [] : (request.variable ?? request.name),
  );

/** The variables that have a value from the node, and would lose it. `recorded` are the items of `node-labels/missing`. */
const lostValues = ({ metadata }: V1Pod, { values }: Stamp, recorded: string[]): string[] =>
  values
    .filter(({ request: { name }, missing, text }) => {
      const wasMissing = recorded.some((item) => item.startsWith(`${name}=`));
      return missing && !wasMissing && lookUp(metadata?.annotations, VALUE_PREFIX + name) !== text;
    })
    .map(({ request, missing }) => `${request.variable ?? request.name} (${missing})`);

/** Writing new values onto a pod whose containers may have read the old ones. */
function rewrite(pod: V1Pod, stamp: Stamp, policy: Policy): Pick<Repair, 'result' | 'detail' | 'write'> {
  const changed = new Set(changedVariables(pod, stamp));
  const reading = allContainers(pod).filter(({ env }) =>
    env?.some((entry) => changed.has(entry.name) && isOurEntry(entry)),
  );
  const containers = [...new Set([...reading.map(({ name }) => name), ...containersToRestart(pod)])];
  const labels = valueLabels(stamp.values, policy, pod.metadata?.labels);
  const write = { annotations: stamp.annotations, labels, containers, inTwoSteps: false };
  if (containers.length === 0) return { result: 'repaired', detail: 'its variables were right already', write };
  const statuses = statusesOf(pod).filter(({ name }) => containers.includes(name));
  if (statuses.length > 0 && statuses.every((status) => startOf(status) === undefined))
    return { result: 'repaired', detail: 'no container that gets the variables has started yet', write };
  return {
    result: 'restart',
    detail: `containers that have started need a restart to see ${[...changed].join(', ') || 'their values'}`,
    write,
  };
}

/** Why creating the pod again would not give it values either, if it would not. */
function obstacleOf({ metadata, spec = { containers: [] } }: V1Pod, policy: Policy): string | undefined {
  const injection = readInjectionSpec(metadata);
  const decision =
    injection && decideCreation({ metadata, spec }, injection, { policy, clusterId: '', delivery: 'best-effort' });
  return decision?.values.length === 0 ? (decision.denial ?? decision.warnings.at(-1)) : undefined;
}

async function planStamped(
  pod: V1Pod,
  name: string,
  requests: ValueRequest[],
  settings: PlanSettings,
): Promise<Repair> {
  const { policy, clusterId = '', refresh, force } = settings;
  const metadata = pod.metadata ?? {};
  const recorded = splitList(lookUp(metadata.annotations, MISSING));
  const withoutDefault = new Set(requests.flatMap((request) => (request.default === undefined ? request.name : [])));
  const missing = recorded.filter((item) => withoutDefault.has(item.split('=')[0] ?? '')).join(', ');
  const old = containersToRestart(pod).join(', ');
  const restart = old && `its values were written after these containers had started: ${old}`;
  const troubles = { ...(missing && { missing }), ...(restart && { restart }) };
  const asItIs = (detail: string): Repair =>
    restart ? { result: 'restart', detail: restart, troubles } : { result: 'unchanged', detail, troubles };

  const node = await settings.readNode(name, !refresh);
  if (!node)
    return asItIs(
      `it has its values. They cannot be compared with its node, which ${node === null ? 'is gone' : 'this kubeconfig may not read'}`,
    );
  const stamp = stampFor({ pod: metadata, requests, policy, clusterId, placement: { name, node }, isGuarded: false });
  if (stamp.decision) {
    const stale = `it keeps its old values, since ${obstacleIn(stamp.decision, name)}`;
    return { result: refresh ? 'blocked' : 'stale', detail: stale, troubles: { ...troubles, stale } };
  }
  const changed = changedVariables(pod, stamp).join(', ');
  if (!changed) return asItIs('its values are current');
  const stale = `its node would give other values now for ${changed}`;
  const lost = lostValues(pod, stamp, recorded).join(', ');
  if (lost && !force) {
    const detail = `its node no longer gives ${lost}. --refresh --force would replace the value that it has by a default, or by nothing`;
    const result = refresh ? 'blocked' : restart ? 'restart' : 'stale';
    return { result, detail, troubles: { ...troubles, stale: detail } };
  }
  if (refresh) return { ...rewrite(pod, stamp, policy), troubles: { ...troubles, stale } };
  return {
    ...(restart ? asItIs('') : { result: 'stale', detail: `${stale}: --refresh writes them` }),
    troubles: { ...troubles, stale },
  };
}

export const schedulerMessage = ({ status }: V1Pod): string =>
  withoutUrlSecret(status?.conditions?.find(({ type }) => type === 'PodScheduled')?.message ?? '');

/** How the scheduler records a binding that one of our entries denied, or could not be called for. */
const REFUSED_BINDING = /\.injector\.node-labels"(?: denied the request: node-labels)?: (.*)/s;

/** A pod that is held keeps the form of a rule that it was created with, so only a new pod is rid of it. */
function planOutdated({ metadata, spec }: V1Pod, { findRule }: PlanSettings): Repair | undefined {
  const rules = findRule ? outdatedRules(metadata?.annotations, findRule, spec).join(', ') : '';
  if (!rules) return undefined;
  const detail = `it waits for a required value, and has an older form of the rule ${rules}: delete and recreate it`;
  return { result: 'recreate', detail, troubles: { waiting: detail } };
}

/** Nothing can be written yet, but a pod that we keep off its node is waiting for its values too. */
function planUnbound(pod: V1Pod, settings: PlanSettings): Repair {
  const cause = REFUSED_BINDING.exec(schedulerMessage(pod))?.[1];
  if (!cause) return leave('it has no node yet, and gets its values once it has one');
  const waiting = `it cannot be scheduled: ${cause}`;
  const outdated = cause.startsWith('required value') ? planOutdated(pod, settings) : undefined;
  return outdated ?? { result: 'unchanged', detail: waiting, troubles: { waiting } };
}

export async function planRepair(pod: V1Pod, settings: PlanSettings): Promise<Repair> {
  if (hasEnded(pod)) return leave('it has ended');
  const { metadata = {} } = pod;
  const name = pod.spec?.nodeName;
  const wiring = wiringOfPod(pod);
  const cause = settings.unserved?.get(metadata.namespace ?? '');
  const leftOut = cause && `the webhook does not serve its namespace, since ${cause}`;
  const wired = wiredRequests(metadata, name ?? '', wiring.names);
  if (wired.decision) {
    if (isStamped(metadata, name))
      return leave(
        'it has its values. Its annotations have been edited since, so they cannot be compared with its node',
      );
    if (wired.decision.reason === 'asks-nothing')
      return wiring.isWired ? recreate(ANNOTATIONS_GONE) : leave('it asks for nothing');
    if (leftOut) return recreate(`it has none of the variables: ${leftOut}. Change that, then recreate it`);
    const obstacle = obstacleOf(pod, settings.policy);
    if (obstacle) return { ...recreate(obstacle), isBeyondRecreating: true };
    return recreate('it was created without the variables: delete and recreate it');
  }
  if (!name) return planUnbound(pod, settings);
  const { requests } = wired;
  if (
    settings.clusterId === undefined &&
    requests.some(({ sources }) => sources.some(({ place }) => place === 'cluster'))
  ) {
    const detail = 'it asks for cluster:id, and nothing that is installed says which cluster this is: pass --cluster';
    return isStamped(metadata, name) ? leave(detail) : { result: 'blocked', detail, troubles: { unserved: detail } };
  }
  if (isStamped(metadata, name)) return planStamped(pod, name, requests, settings);

  const { policy, clusterId = '' } = settings;
  const placement = { name, node: (await settings.readNode(name, false)) ?? null };
  // As for a guard: empty values for a node that is absent would pass for its real ones.
  const stamp = stampFor({ pod: metadata, requests, policy, clusterId, placement, isGuarded: true });
  const blocked = stamp.decision && obstacleIn(stamp.decision, name);
  const statuses = statusesOf(pod);
  const isWaiting = wiring.isGuarded && (statuses.length === 0 || statuses.some(({ state }) => state?.waiting));
  const said = statuses
    .map(({ state }) => /^node-labels: (.*)/s.exec(state?.waiting?.message ?? '')?.[1])
    .find(Boolean);
  const troubles = isWaiting
    ? { waiting: blocked ?? leftOut ?? said ?? 'no report of its kubelet has got through to the Worker' }
    : {
        unserved:
          blocked ?? leftOut ?? 'it was placed without its values, as in an outage: "node-labels repair" writes them',
      };
  if (stamp.decision) {
    const outdated = stamp.decision.reason === 'required-missing' ? planOutdated(pod, settings) : undefined;
    return outdated ?? { result: 'blocked', detail: blocked ?? '', troubles };
  }
  if (!wiring.isGuarded) return { ...rewrite(pod, stamp, policy), troubles };

  // Past the guard a container had values, so with none of them waiting, only the annotations were lost.
  const labels = valueLabels(stamp.values, policy, metadata.labels);
  const write = { annotations: stamp.annotations, labels, containers: [], inTwoSteps: wiring.hasFiles };
  return isWaiting
    ? { result: 'starts', detail: 'it was waiting for its values, and can now start', troubles, write }
    : { result: 'repaired', detail: 'the annotations that it had lost are back', troubles, write };
}
