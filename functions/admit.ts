import * as v from 'valibot';
import type { Env } from './bindings.ts';
import { authenticate } from './callers/authenticate.ts';
import { ClusterClient } from './cluster/client.ts';
import { Deadline } from './deadline.ts';
import { asFailure, Failure, failureResponse } from './failure.ts';
import { ClusterIdSchema } from './registry/fields.ts';
import type { Registry } from './registry/registry.ts';
import { type Progress, report } from './report.ts';
import { answer } from './review/answer.ts';
import { decide, type Surroundings } from './review/decide.ts';
import { readReview } from './review/parse.ts';
import { checkRate } from './review/rate-limit.ts';

export interface Call extends Pick<Surroundings, 'finishLater'> {
  request: Request;
  env: Env;
  clusterId: string;
  urlSecret: string | undefined;
  timeout: string | undefined;
}

/** One admission call: authenticate, parse, read the cluster, decide, answer. */
export async function admit(registry: Registry, call: Call): Promise<Response> {
  const { request, env, clusterId, finishLater } = call;
  const deadline = new Deadline(call.timeout);
  const progress: Progress = {};
  try {
    const entry = registry.find(clusterId);
    // What cannot be an ID stays out of the log: it may be a secret in the wrong place.
    if (entry || v.is(ClusterIdSchema, clusterId)) progress.cluster = clusterId;
    if (!entry) throw new Failure('unknown-cluster', 'the registry has no such cluster');
    progress.caller = (await authenticate(request, call.urlSecret, entry, deadline)).name;
    if (entry.problem) throw entry.problem;

    progress.review = await readReview(request);
    await checkRate(env, clusterId, progress.review);

    progress.client = new ClusterClient(registry, entry.cluster, env, deadline);
    const { client, caller } = progress;
    const decision = await decide(progress.review, { client, caller, policy: entry.cluster.policy, finishLater });

    const response = answer(progress.review.uid, decision, caller);
    report(env, progress, decision);
    return response;
  } catch (error) {
    const failure = asFailure(error);
    report(env, progress, failure);
    return failureResponse(failure);
  }
}
