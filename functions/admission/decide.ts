import { asFailure } from '../failure.ts';
import { sleep } from '../http/deadline.ts';
import type { Binding, Pod, ReportedPod } from '../kubernetes/objects.ts';
import { PROBE_NOTES } from '../pod/annotations.ts';
import { decideBinding, wiredRequests } from '../pod/binding.ts';
import { type Decision, unchanged } from '../pod/decision.ts';
import { decideReport, decideWithoutValues, FILES_LEAD_MS, holdFor, holdUnread, restOfLeadMs } from '../pod/report.ts';
import { decideUpdate } from '../pod/restore.ts';
import { needsWholeNode } from '../pod/values.ts';
import { wiringOf } from '../pod/wiring.ts';
import { type Context, causedBy, stampingFacts, unread } from './context.ts';
import { createWithRules } from './create.ts';
import type { Review } from './parse.ts';
import { answerProbe, isProbe, isWitnessed } from './witness.ts';

export async function decide(review: Review, context: Context): Promise<Decision> {
  if (review.kind === 'other') return unchanged('not-ours');
  if (review.kind === 'Update') return decideUpdate(review.oldObject.metadata, review.object.metadata);
  if (review.kind === 'Binding') return bind(review.namespace, review.object, context);
  if (review.kind === 'Report') return report(review.namespace, review.object, context);
  return isProbe(review.object) ? probe(review.object, context) : createWithRules(review.object, context);
}

async function probe(pod: Pod, context: Context): Promise<Decision> {
  const { nodeName } = pod.spec;
  const decision = await (nodeName ? answerProbe(pod, nodeName, context) : createWithRules(pod, context));
  decision.notes.push(`${PROBE_NOTES.caller} ${context.caller}`);
  return decision;
}

async function report(namespace: string, reported: ReportedPod, context: Context): Promise<Decision> {
  const { reader, policy, isProven } = context;
  const nowMs = Date.now();
  // The kubelet's next report would come only after 10 s.
  const restMs = restOfLeadMs(reported, nowMs);
  const waitMs = restMs > 0 && restMs <= Math.min(FILES_LEAD_MS, context.deadline.remainingMs) ? restMs : 0;
  if (waitMs > 0) await sleep(waitMs);
  const early = decideWithoutValues(reported, nowMs + waitMs);
  if (early) return early;
  const pod = isProven ? reported : await reader.pod(namespace, reported.metadata.name);
  if (!pod || !(isProven || isWitnessed(reported.metadata, pod.metadata))) return unchanged('pod-gone');
  const name = pod.spec.nodeName;
  if (!name) return unchanged('not-waiting');
  const wired = wiredRequests(pod.metadata, name, wiringOf(pod).names);
  if (wired.decision) return holdFor(reported, wired.decision);
  const { requests } = wired;
  const node = await reader.node(name, { whole: needsWholeNode(requests, policy) });
  const stamping = { ...stampingFacts(context), pod: pod.metadata, requests, placement: { name, node } };
  return decideReport(reported, stamping, Date.now());
}

/** For a report that could not be served, whatever the cause. */
export const holdReport = (pod: ReportedPod, error: unknown): Decision =>
  causedBy(error, holdUnread(pod, asFailure(error).reason));

async function bind(namespace: string, { metadata: binding, target }: Binding, context: Context): Promise<Decision> {
  if (target.kind && target.kind !== 'Node') return unchanged('not-ours');
  const { reader, policy, isProven } = context;
  const { name } = target;
  const podRead = reader.podMetadata(namespace, binding.name);
  const nodeRead = reader.node(name);
  const nodeReadEnd = nodeRead.catch(() => {});
  let isNodeReadUsed = false;
  try {
    const pod = await podRead;
    if (!pod || !(isProven || isWitnessed(binding, pod))) return unchanged('pod-gone');
    if (binding.uid && binding.uid !== pod.uid) return unchanged('pod-replaced');
    const wired = wiredRequests(pod, name);
    if (wired.decision) return wired.decision;
    const { requests } = wired;
    // All values come from one read, so that they show the node at one moment.
    isNodeReadUsed = !needsWholeNode(requests, policy);
    return (isNodeReadUsed ? nodeRead : reader.node(name, { whole: true })).then(
      (node) => decideBinding({ ...stampingFacts(context), pod, requests, placement: { name, node } }, binding),
      (error) => unread(requests, name, error),
    );
  } finally {
    if (!isNodeReadUsed) context.finishLater(nodeReadEnd);
  }
}
