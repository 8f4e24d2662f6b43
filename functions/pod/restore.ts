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
  const old = Object.entries(before.annotations ?? {});
  const isDropped = (key: string) => lookUp(after.annotations, key) === undefined;
  const isWiped = old.some(([key]) => isLasting(key) && isDropped(key));
  // A value that such an update still has may be the placeholder from the pod's creation, so every one comes back.
  // So do the requests, which a pod that still waits needs. Removing only a request is the author's choice.
  const annotations = isWiped
    ? old.filter(([key]) => isLasting(key) || (isDropped(key) && (key === RESTART || isOurAnnotation(key))))
    : [];
  const restored = new Map([...Object.entries(after.annotations ?? {}), ...annotations]);
  if (bytesOf([...restored].flat().join('')) > MAX_ANNOTATIONS_BYTES)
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
