// Which running pods a change of labels leaves with old values, decided as their bindings would be.
import type { V1Pod } from '@kubernetes/client-node';
import { lookUp, type Node } from '../../functions/kubernetes/objects.ts';
import { defaultPolicy, type Policy } from '../../functions/node/policy.ts';
import { MISSING, splitList, VALUE_PREFIX } from '../../functions/pod/annotations.ts';
import { stampFor, wiredRequests } from '../../functions/pod/binding.ts';
import type { ValueRequest } from '../../functions/pod/requests.ts';
import { isStamped } from '../../functions/pod/wiring.ts';
import { UserError } from '../errors.ts';
import { type Kube, KubeError, unlessForbidden } from '../kube/client.ts';
import { installedId, installedWebhook } from '../kube/installed.ts';
import { podsPath } from '../kube/paths.ts';
import { hasEnded, wiringOfPod } from '../repair/plan.ts';
import type { Difference, Edit } from './plan.ts';

export type StalePods = { count: number } | { count: null; reason: string };

interface Relabelling {
  before: Node;
  after: Node;
}

/** Past this many nodes, one list of all pods is quicker than one for each node. */
const MAX_SINGLE_LISTS = 20;

function relabelled(node: Node, differences: Difference[]): Node {
  const labels = new Map(Object.entries(node.metadata.labels ?? {}));
  for (const { key, to } of differences) {
    if (to === null) labels.delete(key);
    else labels.set(key, to);
  }
  return { ...node, metadata: { ...node.metadata, labels: Object.fromEntries(labels) } };
}

/** The cluster's policy is in the registry, which is not at hand. The pod records what was withheld from it. */
function likelyPolicies({ metadata }: V1Pod, requests: ValueRequest[]): [Policy, Policy] {
  const missing = new Set(splitList(lookUp(metadata?.annotations, MISSING)));
  const deny = requests.flatMap(({ name, sources }) =>
    sources.length === 1 && missing.has(`${name}=withheld`) ? sources : [],
  );
  const usual = { ...defaultPolicy(), deny };
  return [usual, { ...usual, allow: [...usual.allow, { place: 'annotation', key: '', wildcard: true }] }];
}

/** A pod that is stale for another reason does not count, nor does one that has the new value already. */
export function holdsChangedValue(pod: V1Pod, { before, after }: Relabelling, clusterId: string): boolean {
  const { metadata = {} } = pod;
  const { name } = before.metadata;
  if (hasEnded(pod) || !isStamped(metadata, name)) return false;
  const wired = wiredRequests(metadata, name, wiringOfPod(pod).names);
  if (wired.decision) return false;
  // Losing a required value is a change like any other here, and must not end in a denial.
  const requests = wired.requests.map((request) => ({ ...request, required: false }));
  const held = requests.map((request) => lookUp(metadata.annotations, VALUE_PREFIX + request.name));
  const textsOn = (node: Node, policy: Policy) => {
    const stamp = stampFor({ pod: metadata, requests, policy, clusterId, placement: { name, node }, isGuarded: false });
    return stamp.decision ? [] : stamp.values.map(({ text }) => text);
  };

  const policies = likelyPolicies(pod, requests);
  const policy = policies.find((each) => textsOn(before, each).every((text, i) => text === held[i])) ?? policies[0];
  const old = textsOn(before, policy);
  return textsOn(after, policy).some((text, i) => text !== old[i] && text !== held[i]);
}

async function count(kube: Kube, nodes: Map<string, Relabelling>): Promise<number> {
  const clusterId = (await installedId(kube, await installedWebhook(kube).catch(unlessForbidden))) ?? '';
  const selectors =
    nodes.size > MAX_SINGLE_LISTS ? ['spec.nodeName!='] : [...nodes.keys()].map((name) => `spec.nodeName=${name}`);
  let total = 0;
  for (const fieldSelector of selectors) {
    for await (const pod of kube.list<V1Pod>(podsPath(), { fieldSelector })) {
      const node = nodes.get(pod.spec?.nodeName ?? '');
      if (node && holdsChangedValue(pod, node, clusterId)) total++;
    }
  }
  return total;
}

/** Labelling needs no right to pods, so a failure here is a result and not an error. */
export async function countStalePods(kube: Kube, edits: Edit[]): Promise<StalePods> {
  const nodes = new Map<string, Relabelling>();
  for (const { name, node, differences } of edits)
    if (node) nodes.set(name, { before: node, after: relabelled(node, differences) });
  try {
    return { count: nodes.size > 0 ? await count(kube, nodes) : 0 };
  } catch (error) {
    if (!(error instanceof UserError)) throw error;
    const isForbidden = error instanceof KubeError && error.status === 403;
    return { count: null, reason: isForbidden ? 'this kubeconfig may not list pods in all namespaces' : error.message };
  }
}
