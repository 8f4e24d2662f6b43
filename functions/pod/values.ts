import { lookUp, type Node } from '../objects.ts';
import { MISSING, NODE, VALUE_PREFIX } from './annotations.ts';
import type { Request } from './requests.ts';

/** The node that a pod is placed on. `node` is null if it does not exist. */
export interface Placement {
  name: string;
  node: Node | null;
}

export interface Value {
  request: Request;
  text: string;
  missing?: 'absent';
}

export function resolveValues(requests: Request[], placement: Placement | undefined): Value[] {
  return requests.map((request) => {
    const text = lookUp(placement?.node?.metadata.labels, request.label);
    return text === undefined ? { request, text: '', missing: 'absent' } : { request, text };
  });
}

export function valueAnnotations(values: Value[], placement: Placement | undefined): Map<string, string> {
  const annotations = new Map(values.map(({ request, text }) => [VALUE_PREFIX + request.name, text]));
  if (!placement) return annotations;
  const missing = values.filter((value) => value.missing).map((value) => `${value.request.name}=${value.missing}`);
  return annotations.set(NODE, placement.name).set(MISSING, missing.join(','));
}
