// What a pod's spec says that we did to it. Unlike its annotations, that cannot be edited later.
import { lookUp, type Metadata, type Pod } from '../kubernetes/objects.ts';
import { NODE } from './annotations.ts';
import { containersOf } from './containers.ts';
import { isOurEntry, nameReadBy } from './env.ts';
import { fieldItemsOf, isGuardMount, isOurVolume } from './volumes.ts';

export interface Wiring {
  /** The names whose values its variables and files read. */
  names: Set<string>;
  /** Whether it has any variable or volume of ours. */
  isWired: boolean;
  isGuarded: boolean;
  hasFiles: boolean;
}

export function wiringOf(pod: Pod): Wiring {
  const containers = containersOf(pod).map(({ container }) => container);
  const entries = containers.flatMap(({ env }) => env?.filter(isOurEntry) ?? []);
  const items = (pod.spec.volumes ?? []).flatMap(fieldItemsOf);
  const inFiles = items.flatMap(({ fieldRef }) => nameReadBy(fieldRef?.fieldPath) ?? []);
  return {
    names: new Set([
      ...entries.flatMap(({ valueFrom }) => nameReadBy(valueFrom?.fieldRef?.fieldPath) ?? []),
      ...inFiles,
    ]),
    isWired: entries.length > 0 || Boolean(pod.spec.volumes?.some(isOurVolume)),
    isGuarded: containers.some(({ volumeMounts }) => volumeMounts?.some(isGuardMount)),
    hasFiles: inFiles.length > 0,
  };
}

/** Whether the pod has the values of the node that it is on. */
export const isStamped = (metadata: Metadata | null | undefined, nodeName: string | null | undefined): boolean =>
  Boolean(nodeName) && lookUp(metadata?.annotations, NODE) === nodeName;

/** Whether the pod says that some node was read for it. On a new pod, that may be a copy's old claim. */
export const hasValues = (metadata: Metadata | null | undefined): boolean =>
  Boolean(lookUp(metadata?.annotations, NODE));

/** Whether it has another node's values, as a copied or a restored pod does. */
export const hasForeignValues = ({ metadata, spec }: Pod): boolean =>
  hasValues(metadata) && !isStamped(metadata, spec.nodeName);
