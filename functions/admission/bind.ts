import type { Binding, Metadata } from '../kubernetes/objects.ts';
import { decideBinding, hasGuardLabel, wiredRequests } from '../pod/binding.ts';
import { type Decision, unchanged } from '../pod/decision.ts';
import { labelRequests, readLabelRecord, withLabels } from '../pod/labelling.ts';
import { placementOn } from '../pod/placement.ts';
import { needsWholeNode } from '../pod/values.ts';
import { type Context, causedBy, contextFor, denyOrFail, readPlacement, stampingFacts } from './context.ts';
import { podToBind } from './witness.ts';

/** The node's read starts beside the pod's, and serves both the pod's values and the labels that every pod gets. */
export async function bind(
  namespace: string,
  { metadata: binding, target }: Binding,
  context: Context,
): Promise<Decision> {
  if (target.kind && target.kind !== 'Node') return unchanged('not-ours');
  if (!context.isProven && !binding.uid) return unchanged('pod-gone');
  const { name } = target;
  const { policy, clusterId } = context;
  const forLabels = labelRequests(policy);
  const isWhole = needsWholeNode(forLabels, policy);
  const podRead = podToBind(namespace, binding.name, binding.uid, context);
  const nodeRead = context.reader.node(name, { whole: isWhole });
  const nodeReadEnd = nodeRead.catch(() => {});
  let isNodeReadUsed = false;

  async function decideValues(pod: Metadata): Promise<Decision> {
    const wired = wiredRequests(pod, name);
    if (wired.decision) return wired.decision;
    const { requests } = wired;
    const current = await contextFor(pod, context);
    isNodeReadUsed = isWhole || !needsWholeNode(requests, current.policy);
    return readPlacement(name, { requests, canWait: hasGuardLabel(pod) }, current, { nodeRead, isWhole }).then(
      (placement) => decideBinding({ ...stampingFacts(current), pod, requests, placement }, binding),
      (error) => denyOrFail(pod, requests, name, error),
    );
  }

  async function addLabels(pod: Metadata, decision: Decision): Promise<Decision> {
    const facts = { pod, binding, policy, clusterId };
    // A copy of a pod must lose its old node's labels, even where it gets no new ones.
    const withoutNode = () => withLabels(decision, { ...facts, placement: { name, node: null } });
    if (forLabels.length === 0) return readLabelRecord(pod).keys.size > 0 ? withoutNode() : decision;
    isNodeReadUsed = true;
    return nodeRead.then(
      (node) => withLabels(decision, { ...facts, placement: placementOn(name, node, Date.now()) }),
      (error) => causedBy(error, { ...withoutNode(), reason: 'labels-unread' }),
    );
  }

  try {
    const pod = await podRead;
    if (!pod) return unchanged('pod-gone');
    if (binding.uid && binding.uid !== pod.uid) return unchanged('pod-replaced');
    const decision = await decideValues(pod);
    return decision.denial ? decision : await addLabels(pod, decision);
  } finally {
    if (!isNodeReadUsed) context.finishLater(nodeReadEnd);
  }
}
