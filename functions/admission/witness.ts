// A caller that proves nothing may be anyone, with any invented object. So the cluster is its witness: values go only to
// a request that knows a stored pod's UID, until that pod has them. No answer here depends on more than the caller knows.
import { lookUp, type Metadata, type Pod } from '../kubernetes/objects.ts';
import { hasValues, PROBE, PROBE_NOTES } from '../pod/annotations.ts';
import { type Decision, denied } from '../pod/decision.ts';
import { type Context, causedBy } from './context.ts';

/** False must be answered as a pod that does not exist is. */
export const isWitnessed = (claimed: Metadata, stored: Metadata): boolean =>
  Boolean(claimed.uid) && claimed.uid === stored.uid && !hasValues(stored);

export const isProbe = ({ metadata }: Pod): boolean => lookUp(metadata?.annotations, PROBE) !== undefined;

/** Tells whether the node could be read, and whether the UID in the annotation is that node's: not even whether it exists. */
export async function answerProbe({ metadata }: Pod, nodeName: string, { reader }: Context): Promise<Decision> {
  const decision = denied('probe', `a pod with ${PROBE} and a node is only a test, and is never created`);
  const uid = lookUp(metadata?.annotations, PROBE);
  try {
    const node = await reader.node(nodeName);
    if (uid) decision.notes.push(node?.metadata.uid === uid ? PROBE_NOTES.sameNode : PROBE_NOTES.otherNode);
    return decision;
  } catch (error) {
    return causedBy(error, decision);
  }
}
