import type { V1EnvVar } from '@kubernetes/client-node';
import { compareText } from '../kubernetes/names.ts';
import type { Container } from '../kubernetes/objects.ts';
import { fieldPathOf, GUARD_VARIABLE, NODE, quote, VALUE_PREFIX, variableOf } from './annotations.ts';
import type { PlacedContainer } from './containers.ts';
import { type Operation, removeItems } from './patch.ts';
import type { ValueRequest } from './requests.ts';

type EnvEntry = NonNullable<Container['env']>[number];

const VALUE_FIELD_START = fieldPathOf(VALUE_PREFIX).slice(0, -2);

/** With the apiVersion that the API server would fill in, so that the pod is stored as we wrote it. */
export const fieldRefTo = (annotation: string) => ({ apiVersion: 'v1', fieldPath: fieldPathOf(annotation) });

const variable = (name: string, annotation: string): V1EnvVar => ({
  name,
  valueFrom: { fieldRef: fieldRefTo(annotation) },
});

/** Sorted by name. */
export function variablesFor(requests: ValueRequest[], isGuarded: boolean): V1EnvVar[] {
  const variables = requests.flatMap((request) =>
    request.variable ? variable(request.variable, VALUE_PREFIX + request.name) : [],
  );
  if (isGuarded) variables.push(variable(GUARD_VARIABLE, NODE));
  return variables.sort((a, b) => compareText(a.name, b.name));
}

/** The name whose value a field path reads, if it reads one. */
export const nameReadBy = (fieldPath: string | undefined): string | undefined =>
  fieldPath?.startsWith(VALUE_FIELD_START) ? fieldPath.slice(VALUE_FIELD_START.length, -2) : undefined;

/** Whether some request, present or past, would have made exactly this entry. */
export function isOurEntry({ name, value, valueFrom }: EnvEntry): boolean {
  const fieldPath = valueFrom?.fieldRef?.fieldPath;
  if (value || !fieldPath) return false;
  if (name === GUARD_VARIABLE) return fieldPath === fieldPathOf(NODE);
  const read = nameReadBy(fieldPath);
  return read !== undefined && name === variableOf(read);
}

/**
 * Brings each container to: our variables, in order, and then its own. What is in place already stays.
 * `overridable` are those that a container's own entry wins over.
 */
export function patchEnv(
  containers: PlacedContainer[],
  variables: V1EnvVar[],
  overridable: ReadonlySet<string>,
  notes: string[],
): Operation[] {
  return containers.flatMap(({ container, path, chosen }): Operation[] => {
    const own = new Set(
      container.env?.flatMap((entry) => (overridable.has(entry.name) && !isOurEntry(entry) ? entry.name : [])),
    );
    const wanted = chosen ? variables.filter(({ name }) => !own.has(name)) : [];
    const rankOf = new Map(wanted.map(({ name }, rank) => [name, rank]));
    if (!container.env) return wanted.length > 0 ? [{ op: 'add', path: `${path}/env`, value: wanted }] : [];

    const inPlace = new Set<number>();
    const surplus: number[] = [];
    // The rank of the last of ours that stays. Nothing of ours may follow one of the pod's own.
    let lastRank = -1;
    for (const [index, entry] of container.env.entries()) {
      const rank = rankOf.get(entry.name);
      if (!isOurEntry(entry)) {
        if (rank === undefined) {
          lastRank = Number.POSITIVE_INFINITY;
          continue;
        }
        notes.push(
          `container ${quote(container.name)} sets ${entry.name} itself; the node's value replaces it, so a second "kubectl apply" of a bare pod is refused: remove or rename one`,
        );
      } else if (rank !== undefined && rank > lastRank && sameField(entry, wanted[rank])) {
        lastRank = rank;
        inPlace.add(rank);
        continue;
      }
      surplus.push(index);
    }
    const patch = removeItems(`${path}/env`, surplus);
    for (const [rank, value] of wanted.entries()) {
      if (!inPlace.has(rank)) patch.push({ op: 'add', path: `${path}/env/${rank}`, value });
    }
    return patch;
  });
}

const sameField = (entry: EnvEntry, wanted: V1EnvVar | undefined): boolean =>
  entry.valueFrom?.fieldRef?.fieldPath === wanted?.valueFrom?.fieldRef?.fieldPath;
