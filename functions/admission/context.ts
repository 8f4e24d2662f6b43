// What each kind of call has to work with, and what they all do when a read fails.

import { asFailure } from '../failure.ts';
import type { Host } from '../host.ts';
import type { Deadline } from '../http/deadline.ts';
import type { Checked } from '../kubernetes/validation.ts';
import type { Decision } from '../pod/decision.ts';
import { denyUnreadable } from '../pod/denials.ts';
import { requiresValue, type ValueRequest } from '../pod/requests.ts';
import type { ClusterFacts } from '../pod/values.ts';
import type { ClusterReader } from '../reader/reader.ts';
import type { Rule } from '../registry/rules.ts';
import type { Purpose } from '../routes.ts';

export interface Context extends ClusterFacts, Pick<Host, 'finishLater' | 'shipsRules'> {
  reader: Pick<ClusterReader, 'node' | 'pod' | 'podMetadata'>;
  findRule(name: string): Checked<Rule> | undefined;
  purpose: Purpose;
  deadline: Pick<Deadline, 'remainingMs'>;
  caller: string;
  /** False if the caller may be anyone: see witness.ts. */
  isProven: boolean;
}

/** What stamping needs of the cluster. */
export const stampingFacts = ({ policy, clusterId, findRule }: Context) => ({
  policy,
  clusterId,
  findRule: (name: string) => findRule(name)?.value,
});

/** A failed read is for the namespace's mode to decide, unless the pod requires a value. */
export function unread(requests: ValueRequest[], node: string, error: unknown): Decision {
  if (!requiresValue(requests)) throw error;
  return causedBy(error, denyUnreadable(requests, node, asFailure(error).reason));
}

export function causedBy(error: unknown, decision: Decision): Decision {
  const { reason, message } = asFailure(error);
  return { ...decision, cause: reason, detail: `${reason}: ${message}` };
}
