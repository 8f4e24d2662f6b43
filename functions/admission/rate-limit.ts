import { Failure } from '../failure.ts';
import type { Env } from '../platform/env.ts';
import type { Review } from './parse.ts';

/**
 * Any tenant can make creations, dry runs included, so each namespace has its own count and spends no other's.
 * Bindings come from the scheduler, and reports from kubelets, with a count for each.
 * An unproven caller's `address` has counts of its own, so that a stranger cannot spend the API server's.
 * A limiter that is not bound, or is out of order, limits nothing.
 */
export async function checkRate(env: Env, clusterId: string, review: Review, address?: string): Promise<void> {
  if (review.kind === 'other') return;
  const limiter = review.kind === 'Pod' ? env.CREATION_LIMIT : env.BINDING_LIMIT;
  const key = clusterId + { Pod: `/${review.namespace}`, Binding: '', Report: '/reports' }[review.kind];
  const outcome = await limiter
    ?.limit({ key: address === undefined ? key : `${key}@${address}` })
    .catch(() => undefined);
  if (outcome?.success === false) throw new Failure('rate-limited', `too many ${review.kind} requests for ${key}`);
}
