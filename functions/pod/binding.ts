import { lookUp, type Metadata } from '../objects.ts';
import { INJECTED, splitList } from './annotations.ts';
import type { Decision } from './decision.ts';
import { patchMap } from './patch.ts';
import type { Request, Wishes } from './requests.ts';
import { type Placement, resolveValues, valueAnnotations } from './values.ts';

/** The requests that were wired in at creation. Annotations can be edited since; variables cannot. */
export function wiredRequests(pod: Metadata, wishes: Wishes): Request[] {
  const injected = new Set(splitList(lookUp(pod.annotations, INJECTED)));
  return wishes.requests.filter(({ name }) => injected.has(name));
}

/** Patches the Binding, whose annotations the API server copies to the pod as it sets the node. */
export function decideBinding(binding: Metadata, requests: Request[], placement: Placement): Decision {
  const values = resolveValues(requests, placement);
  const patch = patchMap('/metadata/annotations', binding.annotations, valueAnnotations(values, placement));
  return { reason: 'stamped', patch, warnings: [], values };
}
