import { MAX_VARIABLES } from '../limits.ts';
import { type Policy, withholds } from '../node/policy.ts';
import type { Pod } from '../objects.ts';
import { CONTAINERS, INJECTED, isWrittenByUs, quote } from './annotations.ts';
import { containersOf } from './containers.ts';
import type { Decision } from './decision.ts';
import { patchEnv, variablesFor } from './env.ts';
import { patchMap } from './patch.ts';
import { isGuarded } from './requests.ts';
import { denyImpossible, denyMissing, denyNoRoom } from './required.ts';
import { NO_ROOM, Room } from './room.ts';
import { type Placement, resolveValues, valueAnnotations, valueLabels } from './values.ts';
import { patchVolumes } from './volumes.ts';
import type { Wishes } from './wishes.ts';

/** Wires the variables in. With a placement, the pod will never be bound, so it gets its values too. */
export function decideCreation(pod: Pod, wishes: Wishes, policy: Policy, placement?: Placement): Decision {
  const warnings = [...wishes.warnings];
  const notes: string[] = [];
  if (wishes.impossible.length > 0) return { ...denyImpossible(wishes.impossible), warnings };

  const containers = containersOf(pod, wishes.containers);
  const present = new Set(containers.map(({ container }) => container.name));
  for (const name of wishes.containers) {
    if (!present.has(name)) warnings.push(`${CONTAINERS} names ${quote(name)}, which is not a container of this pod`);
  }
  for (const { name, sources } of wishes.requests) {
    if (sources.every((source) => withholds(policy, source))) {
      notes.push(`request ${quote(name)} can get no value: the cluster's policy withholds all its sources`);
    }
  }

  const names = wishes.requests.map(({ name }) => name);
  const room = new Room(
    Object.entries(pod.metadata?.annotations ?? {}).filter(([key]) => !isWrittenByUs(key)),
    names,
  );
  const isTooMany = names.length * Math.max(1, containers.filter(({ chosen }) => chosen).length) > MAX_VARIABLES;
  const excess = isTooMany
    ? `requests times containers is over ${MAX_VARIABLES}: ask for less`
    : !room.holdsKeys && NO_ROOM;
  if (excess && isGuarded(wishes.requests)) return { ...denyNoRoom(wishes.requests, excess), warnings };
  if (excess) warnings.push(`every request is skipped: ${excess}`);
  const requests = excess ? [] : wishes.requests;

  const values = resolveValues(requests, placement?.node, policy, room);
  const refusal = placement && denyMissing(values, placement);
  if (refusal) return { ...refusal, warnings, notes };
  const annotations = new Map(
    requests.length > 0 ? [[INJECTED, names.join(',')], ...valueAnnotations(values, placement)] : [],
  );
  const patch = [
    ...patchMap('/metadata/annotations', pod.metadata?.annotations, annotations, isWrittenByUs),
    ...patchMap('/metadata/labels', pod.metadata?.labels, valueLabels(values, policy, pod.metadata?.labels)),
    ...patchEnv(containers, variablesFor(requests), notes),
    ...patchVolumes(pod, containers, { requests, mountPath: wishes.mountPath }, { warnings, notes }),
  ];
  return { reason: excess ? 'no-room' : placement ? 'stamped' : 'wired', patch, warnings, notes, values };
}
