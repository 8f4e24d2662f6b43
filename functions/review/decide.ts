// Reads from the cluster what a decision needs, and no more.
import type { ClusterClient } from '../cluster/client.ts';
import { asFailure } from '../failure.ts';
import type { Policy } from '../node/policy.ts';
import { type Binding, lookUp, type Pod } from '../objects.ts';
import { CALLER_NOTE, PROBE } from '../pod/annotations.ts';
import { decideBinding, wiredRequests } from '../pod/binding.ts';
import { decideCreation } from '../pod/creation.ts';
import { type Decision, unchanged } from '../pod/decision.ts';
import { isGuarded, type Request } from '../pod/requests.ts';
import { denyUnreadable } from '../pod/required.ts';
import { needsWholeNode } from '../pod/values.ts';
import { readWishes } from '../pod/wishes.ts';
import type { Review } from './parse.ts';

export interface Surroundings {
  client: ClusterClient;
  policy: Policy;
  caller: string;
  /** Lets a read that is no longer needed run to its end, which keeps its connection usable. */
  finishLater(read: Promise<unknown>): void;
}

export async function decide(review: Review, around: Surroundings): Promise<Decision> {
  if (review.kind === 'other') return unchanged('not-ours');
  if (review.kind === 'Binding') return bind(review.namespace, review.object, around);
  const decision = await create(review.object, around);
  if (lookUp(review.object.metadata?.annotations, PROBE) !== undefined)
    decision.notes.push(`${CALLER_NOTE} ${around.caller}`);
  return decision;
}

async function create(pod: Pod, { client, policy }: Surroundings): Promise<Decision> {
  const wishes = readWishes(pod.metadata);
  if (!wishes) return unchanged('asks-nothing');
  const { requests, impossible } = wishes;
  const name = pod.spec.nodeName;
  if (!name || requests.length === 0 || impossible.length > 0) return decideCreation(pod, wishes, policy);
  return client.node(name, { whole: needsWholeNode(requests, policy) }).then(
    (node) => decideCreation(pod, wishes, policy, { name, node }),
    (error) => unread(requests, name, error),
  );
}

async function bind(
  namespace: string,
  { metadata: binding, target }: Binding,
  around: Surroundings,
): Promise<Decision> {
  if (target.kind && target.kind !== 'Node') return unchanged('not-ours');
  const { client, policy } = around;
  const { name } = target;
  const podRead = client.podMetadata(namespace, binding.name);
  const nodeRead = client.node(name);
  const nodeReadEnd = nodeRead.catch(() => {});
  let isNodeReadUsed = false;
  try {
    const pod = await podRead;
    if (!pod) return unchanged('pod-gone');
    if (binding.uid && binding.uid !== pod.uid) return unchanged('pod-replaced');
    const requests = wiredRequests(pod, name);
    if (!Array.isArray(requests)) return requests;
    // All values come from one read, so that they show the node at one moment.
    isNodeReadUsed = !needsWholeNode(requests, policy);
    return (isNodeReadUsed ? nodeRead : client.node(name, { whole: true })).then(
      (node) => decideBinding({ pod, binding, requests, policy, placement: { name, node } }),
      (error) => unread(requests, name, error),
    );
  } finally {
    if (!isNodeReadUsed) around.finishLater(nodeReadEnd);
  }
}

/** A failed read is for the namespace's mode to decide, unless the pod requires a value. */
function unread(requests: Request[], node: string, error: unknown): Decision {
  if (!isGuarded(requests)) throw error;
  const { reason, message } = asFailure(error);
  return { ...denyUnreadable(requests, node, reason), detail: `${reason}: ${message}` };
}
