import * as v from 'valibot';
import { authenticate } from '../callers/authenticate.ts';
import { ClusterClient, type Serving } from '../cluster/client.ts';
import { asFailure, Failure, failureResponse } from '../failure.ts';
import { Deadline } from '../platform/deadline.ts';
import { Claim } from '../platform/memory.ts';
import type { Decision } from '../pod/decision.ts';
import { isProven } from '../registry/callers.ts';
import { ClusterIdSchema } from '../registry/fields.ts';
import type { Registry } from '../registry/registry.ts';
import type { AdmitRoute } from '../routes.ts';
import { answer } from './answer.ts';
import { decide, holdReport } from './decide.ts';
import { type CallRecord, logCall } from './log.ts';
import { readReview } from './parse.ts';
import { checkRate } from './rate-limit.ts';

export interface Call extends AdmitRoute, Pick<Serving, 'env' | 'finishLater'> {
  request: Request;
  timeout: string | undefined;
}

/** One admission call: authenticate, parse, read the cluster, decide, answer. */
export async function admit(registry: Registry, call: Call): Promise<Response> {
  const { request, env, clusterId, purpose, finishLater } = call;
  const deadline = new Deadline(call.timeout);
  const claim = new Claim('reviews', clusterId, deadline);
  const record: CallRecord = {};
  try {
    const entry = registry.find(clusterId);
    // What cannot be an ID stays out of the log: it may be a secret in the wrong place.
    if (entry || v.is(ClusterIdSchema, clusterId)) record.cluster = clusterId;
    if (!entry) throw new Failure('unknown-cluster', 'the registry has no such cluster');
    const proof = await authenticate(request, call.urlSecret, entry, deadline);
    const caller = proof.name;
    record.caller = caller;
    record.rule = purpose.rule;
    if (entry.problem && !purpose.reports) throw entry.problem;

    const review = await readReview(request, purpose, claim);
    record.review = review;
    let decision: Decision;
    try {
      if (entry.problem) throw entry.problem;
      await checkRate(
        env,
        clusterId,
        review,
        isProven(proof) ? undefined : (request.headers.get('cf-connecting-ip') ?? ''),
      );
      const isReport = review.kind === 'Report';
      record.client = new ClusterClient(registry, entry.cluster, { env, deadline, finishLater, isReport });
      decision = await decide(review, {
        client: record.client,
        caller,
        isProven: isProven(proof),
        policy: entry.cluster.policy,
        clusterId,
        findRule: (name) => registry.findRule(name, clusterId),
        purpose,
        finishLater,
      });
    } catch (error) {
      // A refused report would leave the pod with no status, and nothing to say why.
      if (review.kind !== 'Report') throw error;
      decision = holdReport(review.object, error);
    }

    const response = answer(review.uid, decision, caller);
    logCall(env, record, decision);
    return response;
  } catch (error) {
    const failure = asFailure(error);
    logCall(env, record, failure);
    return failureResponse(failure);
  } finally {
    claim.release();
  }
}
