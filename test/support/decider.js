// The deciding code, called directly. It has as much of the Worker's harness as the tests in test/deciding use.
import { randomUUID } from 'node:crypto';
import * as v from 'valibot';
import { beforeEach, inject } from 'vitest';
import { answerOf } from '../../functions/admission/answer.ts';
import { decide } from '../../functions/admission/decide.ts';
import { parseReview } from '../../functions/admission/parse.ts';
import { PolicySchema } from '../../functions/node/policy.ts';
import { Registry } from '../../functions/registry/registry.ts';
import { PLAIN } from '../../functions/routes.ts';
import { patched } from '../../infra/kube/apply.ts';
import { bindingOf, bound, reviewOf } from '../../infra/sandbox/caller.ts';
import { SANDBOX_NODES } from '../../infra/sandbox/nodes.ts';
import { waitingStatus } from './pods.js';

export function reviewFor(object, purpose) {
  const review = reviewOf(object);
  if (purpose?.reports) Object.assign(review.request, { operation: 'UPDATE', subResource: 'status' });
  return review;
}

/** What a pod goes through, given a way to `admit` and an `api` that stores objects. */
export class Admissions {
  /** Stores the pod with what the API server would add. */
  store(pod) {
    const stored = {
      ...pod,
      metadata: { name: 'generated', ...pod.metadata, namespace: 'default', uid: randomUUID() },
    };
    this.api.store(stored);
    return stored;
  }

  /** Creates the pod, and gives the scheduler's Binding for it. */
  async pending(pod, node = 'kube-08a') {
    return bindingOf(this.store((await this.admit(pod)).object), node);
  }

  /** Creates the pod, and places it as a binding that missed the Worker does. */
  async placed(pod, options, node = 'kube-08a') {
    const { object } = await this.admit(pod, options);
    return bound(object, bindingOf(object, node));
  }

  /** The kubelet's report of a pod whose containers wait. */
  report(pod, options) {
    return this.admit(
      { ...pod, status: waitingStatus(pod) },
      { ...options, purpose: { delivery: 'guaranteed', reports: true } },
    );
  }

  /** A creation that those rules pick, as the API server makes it: one call for each. The warnings are the last call's. */
  async admitBy(rules, pod, options) {
    if (rules.length === 0) return this.admit(pod, options);
    let answer = { object: pod, allowed: true };
    const patch = [];
    for (const rule of rules) {
      if (answer.allowed)
        answer = await this.admit(answer.object, {
          ...options,
          purpose: { delivery: 'best-effort', ...options?.purpose, rule },
        });
      patch.push(...answer.patch);
    }
    // What no rule has served comes to the entry for pods that require a value.
    const { annotations = {} } = answer.object.metadata;
    if (answer.allowed && annotations['node-labels/required'] && !('node-labels/injected' in annotations)) {
      answer = await this.admit(answer.object, options);
      patch.push(...answer.patch);
    }
    return { ...answer, patch: answer.allowed ? patch : [] };
  }

  async bind(pod, node, options) {
    const stored = this.store(pod);
    const answer = await this.admit(bindingOf(stored, node), options);
    return { ...answer, pod: bound(stored, answer.object) };
  }
}

class Decider extends Admissions {
  #objects = new Map();
  api = { requests: [], store: (object) => this.#objects.set(`${object.kind}/${object.metadata.name}`, object) };

  entry = (changes) => changes;

  reset() {
    this.#objects.clear();
    this.api.requests.length = 0;
    for (const node of SANDBOX_NODES) this.api.store(node);
  }

  async #read(key) {
    this.api.requests.push(key);
    return this.#objects.get(key) ?? null;
  }

  async admit(object, { cluster = 'main', purpose = PLAIN, unproven = false } = {}) {
    const client = {
      node: (name) => this.#read(`Node/${name}`),
      pod: (_namespace, name) => this.#read(`Pod/${name}`),
      podMetadata: async (_namespace, name) => (await this.#read(`Pod/${name}`))?.metadata ?? null,
    };
    const policy = v.parse(PolicySchema, this.clusters?.[cluster]?.policy ?? {});
    const registry = new Registry(Buffer.from(JSON.stringify({ version: 1, ...this.registry, clusters: {} })));
    const review = parseReview(JSON.parse(JSON.stringify(reviewFor(object, purpose))), purpose);
    const decision = await decide(review, {
      client,
      policy,
      clusterId: cluster,
      findRule: (name) => registry.findRule(name, cluster),
      purpose,
      caller: 'first',
      isProven: !unproven,
      finishLater() {},
    });
    return {
      warnings: [],
      ...answerOf(review.uid, decision, 'first'),
      patch: decision.patch,
      object: patched(object, decision.patch),
    };
  }
}

/** The real bundle in workerd where the run has built one, and else the code itself. */
export async function useDecider(release) {
  if (inject('bundle')) return (await import('./worker.js')).useWorker(release);
  const decider = new Decider();
  Object.assign(decider, release?.(decider));
  beforeEach(() => decider.reset());
  return decider;
}
