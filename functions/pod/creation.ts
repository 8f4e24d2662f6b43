import type { Pod } from '../objects.ts';
import { CONTAINERS, INJECTED, isWrittenByUs, quote, VALUE_PREFIX } from './annotations.ts';
import { containersOf } from './containers.ts';
import type { Decision } from './decision.ts';
import { patchEnv, variable } from './env.ts';
import { patchMap } from './patch.ts';
import type { Wishes } from './requests.ts';
import { type Placement, resolveValues, valueAnnotations } from './values.ts';

/** Wires the variables in. With a placement, the pod will never be bound, so it gets its values too. */
export function decideCreation(pod: Pod, wishes: Wishes, placement?: Placement): Decision {
  const { requests } = wishes;
  const warnings = [...wishes.warnings];
  const containers = containersOf(pod, wishes.containers);
  const present = new Set(containers.map(({ container }) => container.name));
  for (const name of wishes.containers) {
    if (!present.has(name)) warnings.push(`${CONTAINERS} names ${quote(name)}, which is not a container of this pod`);
  }

  const values = resolveValues(requests, placement);
  const annotations = new Map(
    requests.length > 0
      ? [[INJECTED, requests.map(({ name }) => name).join(',')], ...valueAnnotations(values, placement)]
      : [],
  );
  const variables = requests.map((request) => variable(request.variable, VALUE_PREFIX + request.name));
  const patch = [
    ...patchMap('/metadata/annotations', pod.metadata?.annotations, annotations, isWrittenByUs),
    ...patchEnv(containers, variables, warnings),
  ];
  return { reason: placement ? 'stamped' : 'wired', patch, warnings, values };
}
