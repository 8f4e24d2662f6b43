import { compareText, isKeyName, isLabelKey } from '../names.ts';
import { lookUp, type Metadata } from '../objects.ts';
import { CONTAINERS, MIRROR, quote, REQUEST_PREFIX, splitList, variableOf } from './annotations.ts';

export interface Request {
  name: string;
  variable: string;
  label: string;
}

/** All that a pod's annotations ask of us. */
export interface Wishes {
  /** The sound requests, sorted by variable. */
  requests: Request[];
  /** Empty means all. */
  containers: Set<string>;
  warnings: string[];
}

/** A request, or what is wrong with it. */
function readRequest(name: string, text: string): Request | string {
  if (!isKeyName(name)) return 'a name has up to 63 letters, digits and inner "-", "_" or "."';
  // Before Kubernetes 1.32 such a variable makes the pod invalid.
  if (/^\d/.test(name)) return "a variable's name cannot start with a digit: rename it";
  const label = text.trim();
  return isLabelKey(label) ? { name, variable: variableOf(name), label } : `${quote(label)} is not a label's key`;
}

/** Undefined for a pod that we leave alone. */
export function readWishes(metadata: Metadata | null | undefined): Wishes | undefined {
  const annotations = metadata?.annotations;
  if (!annotations || lookUp(annotations, MIRROR) !== undefined) return undefined;
  const asked = Object.entries(annotations).filter(([key]) => key.startsWith(REQUEST_PREFIX));
  if (asked.length === 0) return undefined;

  const warnings: string[] = [];
  const sound: Request[] = [];
  for (const [key, text] of asked) {
    const name = key.slice(REQUEST_PREFIX.length);
    const request = readRequest(name, text);
    if (typeof request === 'string') warnings.push(`request ${quote(name)} is skipped: ${request}`);
    else sound.push(request);
  }
  const requests: Request[] = [];
  for (const [variable, rivals] of Map.groupBy(sound, (request) => request.variable)) {
    if (rivals.length === 1) requests.push(...rivals);
    else
      for (const { name } of rivals)
        warnings.push(`request ${quote(name)} is skipped: another request also becomes ${variable}: keep one`);
  }
  requests.sort((a, b) => compareText(a.variable, b.variable));
  return { requests, containers: new Set(splitList(lookUp(annotations, CONTAINERS))), warnings };
}
