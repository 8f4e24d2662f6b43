import * as v from 'valibot';
import { authenticate } from '../callers/authenticate.ts';
import { asFailure, Failure, failureResponse, statusResponse } from '../failure.ts';
import type { Host } from '../host.ts';
import { Deadline } from '../http/deadline.ts';
import { Claim } from '../http/memory.ts';
import type { Decision } from '../pod/decision.ts';
import { ClusterReader } from '../reader/reader.ts';
import { ANYONE, isProven } from '../registry/callers.ts';
import { ClusterIdSchema } from '../registry/fields.ts';
import type { Registry } from '../registry/registry.ts';
import type { AdmitRoute } from '../routes.ts';
import { answer } from './answer.ts';
import { decide, holdReport } from './decide.ts';
import { type CallRecord, logLineOf } from './log.ts';
import { type Review, readReview } from './parse.ts';

export interface Call extends AdmitRoute {
  request: Request;
  timeout: string | undefined;
  host: Host;
}

/** One admission call: authenticate, parse, read the cluster, decide, answer. */
export async function admit(registry: Registry, call: Call): Promise<Response> {
  const { request, host, clusterId, purpose, urlSecret } = call;
  const deadline = new Deadline(call.timeout);
  const claim = new Claim('reviews', clusterId, deadline);
  const record: CallRecord = {};
  try {
    const entry = registry.find(clusterId);
    // What cannot be an ID stays out of the log: it may be a secret in the wrong place.
    if (entry || v.is(ClusterIdSchema, clusterId)) record.cluster = clusterId;
    if (!entry) throw new Failure('unknown-cluster', 'the registry has no such cluster');
    const authorization = request.headers.get('authorization');
    const proof = { authorization, urlSecret, certificate: host.callerCertificate };
    const caller = host.verifiesCallers ? await authenticate(entry, proof, deadline) : ANYONE;
    record.caller = caller.name;
    record.rule = purpose.rule;
    if (entry.problem && !purpose.reports) throw entry.problem;

    const review = await readReview(request, purpose, claim);
    record.review = review;
    let decision: Decision;
    try {
      if (entry.problem) throw entry.problem;
      await checkRate(host, clusterId, review, isProven(caller));
      record.reader = new ClusterReader(entry.cluster, { host, deadline, isReport: review.kind === 'Report' });
      decision = await decide(review, {
        reader: record.reader,
        caller: caller.name,
        isProven: isProven(caller),
        policy: entry.cluster.policy,
        clusterId,
        findRule: (name) => registry.findRule(name, clusterId),
        purpose,
        deadline,
        finishLater: host.finishLater,
        shipsRules: host.shipsRules,
      });
    } catch (error) {
      // A refused report would leave the pod with no status, and nothing to say why.
      if (review.kind !== 'Report') throw error;
      decision = holdReport(review.object, error, purpose.delivery);
    }

    const response = answer(review.uid, decision, caller.name);
    host.log(logLineOf(record, decision));
    return response;
  } catch (error) {
    const failure = asFailure(error);
    host.log(logLineOf(record, failure));
    const isAboutRule = failure.reason === 'rule-not-shipped' || failure.reason === 'registry-invalid';
    return host.shipsRules && isAboutRule ? statusResponse(failure) : failureResponse(failure);
  } finally {
    claim.release();
  }
}

/**
 * Any tenant can make creations, dry runs included, so each namespace has its own count and spends no other's.
 * Bindings come from the scheduler, and reports from kubelets, with a count for each.
 * An unproven caller counts by its address too, so that a stranger cannot spend the API server's share.
 */
async function checkRate(host: Host, clusterId: string, review: Review, isCallerProven: boolean): Promise<void> {
  if (review.kind === 'other') return;
  const key =
    clusterId +
    { Pod: `/${review.namespace}`, Binding: '', Report: '/reports', Update: `/${review.namespace}/updates` }[
      review.kind
    ];
  if (
    !(await host.isWithinRate(
      review.kind === 'Pod' || review.kind === 'Update' ? 'creations' : 'bindings',
      key,
      !isCallerProven,
    ))
  )
    throw new Failure('rate-limited', `too many ${review.kind} requests for ${key}`);
}
