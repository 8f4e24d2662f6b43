// A controller may write a pod back with only the annotations and labels that it knows. A guarded container could then never start again.

import { lookUp, type Metadata } from '../kubernetes/objects.ts';
import { bytesOf, MAX_ANNOTATIONS_BYTES } from '../limits.ts';
import {
  FROM_RULES,
  GUARDED_LABEL,
  INJECTED,
  isOurAnnotation,
  MISSING,
  NODE,
  RESTART,
  RULES,
  SEPARATOR_PREFIX,
  VALUE_PREFIX,
} from './annotations.ts';
import { NO_ROOM } from './budget.ts';
import { type Decision, unchanged } from './decision.ts';
import { patchMap } from './patch.ts';

/** What we wrote for good. An update that drops any of these is sent to us, and the match condition says the same. */
export const LASTING = [INJECTED, NODE, MISSING, RULES, FROM_RULES];
export const LASTING_PREFIXES = [VALUE_PREFIX, SEPARATOR_PREFIX];

const isLasting = (key: string): boolean =>
  LASTING.includes(key) || LASTING_PREFIXES.some((prefix) => key.startsWith(prefix));

/** It reads nothing, so any caller learns only what it has sent. */
export function decideUpdate(before: Metadata, after: Metadata): Decision {
  const guarded = lookUp(before.labels, GUARDED_LABEL);
  if (guarded === undefined) return unchanged('not-ours');
  const dropped = Object.entries(before.annotations ?? {}).filter(
    ([key]) => lookUp(after.annotations, key) === undefined,
  );
  // The requests come back with the values: a pod that still waits needs them. Removing only a request is the author's choice.
  const isWiped = dropped.some(([key]) => isLasting(key));
  const annotations = isWiped
    ? dropped.filter(([key]) => isLasting(key) || key === RESTART || isOurAnnotation(key))
    : [];
  if (bytesOf([...Object.entries(after.annotations ?? {}), ...annotations].flat().join('')) > MAX_ANNOTATIONS_BYTES)
    return unchanged('no-room', [`the pod's values cannot be put back: ${NO_ROOM}`]);
  const patch = [
    ...patchMap('/metadata/annotations', after.annotations, new Map(annotations)),
    ...patchMap('/metadata/labels', after.labels, new Map([[GUARDED_LABEL, guarded]])),
  ];
  if (patch.length === 0) return unchanged('not-ours');
  const notes = [
    "the pod's containers could not start again without the webhook's annotations and label, so they are kept",
  ];
  return { ...unchanged('restored'), patch, notes };
}
