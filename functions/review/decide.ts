// Reads from the cluster what a decision needs, and no more.
import type { ClusterClient } from '../cluster/client.ts';
import type { Binding, Pod } from '../objects.ts';
import { decideBinding, wiredRequests } from '../pod/binding.ts';
import { decideCreation } from '../pod/creation.ts';
import { type Decision, unchanged } from '../pod/decision.ts';
import { readWishes } from '../pod/requests.ts';
import type { Review } from './parse.ts';

export interface Surroundings {
  client: ClusterClient;
  /** Lets a read that is no longer needed run to its end, which keeps its connection usable. */
  finishLater(read: Promise<unknown>): void;
}

export async function decide(review: Review, around: Surroundings): Promise<Decision> {
  if (review.kind === 'Pod') return create(review.object, around);
  if (review.kind === 'Binding') return bind(review.namespace, review.object, around);
  return unchanged('not-ours');
}

async function create(pod: Pod, { client }: Surroundings): Promise<Decision> {
  const wishes = readWishes(pod.metadata);
  if (!wishes) return unchanged('asks-nothing');
  const name = pod.spec.nodeName;
  if (!name || wishes.requests.length === 0) return decideCreation(pod, wishes);
  return decideCreation(pod, wishes, { name, node: await client.node(name) });
}

async function bind(namespace: string, { metadata, target }: Binding, around: Surroundings): Promise<Decision> {
  if (target.kind && target.kind !== 'Node') return unchanged('not-ours');
  const { client } = around;
  const podRead = client.podMetadata(namespace, metadata.name);
  const nodeRead = client.node(target.name);
  around.finishLater(nodeRead.catch(() => {}));

  const pod = await podRead;
  if (!pod) return unchanged('pod-gone');
  if (metadata.uid && metadata.uid !== pod.uid) return unchanged('pod-replaced');
  const wishes = readWishes(pod);
  if (!wishes) return unchanged('asks-nothing');
  const requests = wiredRequests(pod, wishes);
  if (requests.length === 0) return unchanged('not-wired');
  return decideBinding(metadata, requests, { name: target.name, node: await nodeRead });
}
