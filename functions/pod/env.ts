// Brings a container's `env` to: our entries, in order, and then its own. One of its own that we merge with, and one of
// ours that another webhook has added to, stay where they are, so that their references still expand.

import { compareText } from '../kubernetes/names.ts';
import { quote } from '../kubernetes/validation.ts';
import { GUARD_VARIABLE, isPart, NODE, PART_PREFIXES, SEPARATOR_PREFIX, VALUE_PREFIX } from './annotations.ts';
import type { PlacedContainer } from './containers.ts';
import {
  type EnvEntry,
  entryReading,
  hasOurValue,
  isOurEntry,
  partIn,
  readsOurAnnotation,
  referencesIn,
} from './entries.ts';
import { type Operation, removeItems } from './patch.ts';
import type { ValueRequest } from './requests.ts';

/** An entry as it should be, and where it stands in the pod as received. A new one has no index. */
interface Row {
  entry: EnvEntry;
  index?: number | undefined;
}

type Requests = ReadonlyMap<string, ValueRequest>;

const changed = ({ entry, index }: Row, changes: Partial<EnvEntry>): Row => ({
  entry: { ...entry, ...changes },
  index,
});

/** A webhook that adds to a variable may leave its `valueFrom` in place, with which the pod would be invalid. */
function mended(row: Row): Row {
  const { name, value, valueFrom } = row.entry;
  if (!value || !valueFrom || name === GUARD_VARIABLE || isPart(name) || !readsOurAnnotation(row.entry)) return row;
  return changed(row, { value: partIn('value', name) + value, valueFrom: undefined });
}

const withoutOurParts = ({ name, value }: EnvEntry): string =>
  (value ?? '').replaceAll(partIn('value', name), '').replaceAll(partIn('separator', name), '');

/** Takes our part out of the variables that should no longer have it as they do, and gives the container its entries back. */
function unmerged(rows: Row[], requests: Requests): Row[] {
  const isOutdated = ({ entry }: Row) =>
    !isOurEntry(entry) &&
    hasOurValue(entry) &&
    (!requests.has(entry.name) ||
      (!requests.get(entry.name)?.merge && /\$\(NODE_LABELS_(?:SEPARATOR|OWN)_/.test(entry.value ?? '')));
  const outdated = new Set(rows.filter(isOutdated));
  if (outdated.size === 0) return rows;
  const restored = new Map<string, string>();
  const stripped = rows.flatMap((row) => {
    if (!outdated.has(row)) return row;
    const { name, value } = row.entry;
    const isMerged = value?.includes(partIn('separator', name));
    const rest = withoutOurParts(row.entry);
    if (rest !== partIn('own', name)) return changed(row, { value: isMerged ? rest : rest.replace(/^[\s,;:]/, '') });
    restored.set(PART_PREFIXES.own + name, name);
    return [];
  });
  const lastOf = new Map(stripped.map((row) => [row.entry.name, row]));
  return stripped.flatMap((row) => {
    const name = restored.get(row.entry.name);
    if (!name) return row;
    return row.entry.valueFrom || lastOf.get(row.entry.name) === row ? changed(row, { name }) : [];
  });
}

const isOptional = ({ valueFrom }: EnvEntry): boolean =>
  Boolean((valueFrom?.configMapKeyRef ?? valueFrom?.secretKeyRef ?? valueFrom?.fileKeyRef)?.optional);

/** The kubelet skips an optional reference that is missing. The variable then keeps what an earlier entry gave it, or is empty. */
function fallbackFrom(earlier: Row[]): Pick<EnvEntry, 'value'> {
  const entry = earlier.findLast((row) => !isOurEntry(row.entry) && !isOptional(row.entry))?.entry;
  return entry ? { value: hasOurValue(entry) ? withoutOurParts(entry) : `$(${entry.name})` } : {};
}

/** The container's own entry, as the rest of a list that starts with our value. `earlier` are those of its name before it. */
function merged(row: Row, earlier: Row[]): Row[] {
  const { name, value, valueFrom } = row.entry;
  const ours = partIn('value', name);
  if (value && !valueFrom) return [changed(row, { value: ours + partIn('separator', name) + value })];
  const own = PART_PREFIXES.own + name;
  return [
    ...(isOptional(row.entry) ? [{ entry: { name: own, ...fallbackFrom(earlier) } }] : []),
    changed(row, { name: own }),
    { entry: { name, value: ours + (valueFrom ? partIn('separator', name) : '') + partIn('own', name) } },
  ];
}

/** The rows that are not ours alone, and the variables that they settle, so that we add no entry for those. */
function ownRows(rows: Row[], requests: Requests, onReplaced: (variable: string) => void) {
  const settled = new Set<string>();
  const replacements = new Map<Row, Row[]>();
  const asked = rows.filter(({ entry }) => requests.has(entry.name));
  for (const [variable, named] of Map.groupBy(asked, ({ entry }) => entry.name)) {
    const { merge, rule } = requests.get(variable) ?? {};
    const ours = named.findLast(({ entry }) => hasOurValue(entry));
    const place = ours ? named.indexOf(ours) : Number.POSITIVE_INFINITY;
    const carriesMore = ours && !isOurEntry(ours.entry);
    // Kubernetes' own way to add to a variable is a later entry of that name that refers to it. Any other would hide ours.
    const rivals = named.filter(({ entry }, at) =>
      at > place ? !referencesIn(entry.value).includes(variable) : at < place && !carriesMore && !hasOurValue(entry),
    );
    const last = rivals.at(-1);
    if (last && (merge || rule)) {
      if (merge) replacements.set(last, merged(last, named.slice(0, named.indexOf(last))));
      settled.add(variable);
      continue;
    }
    if (carriesMore) settled.add(variable);
    for (const row of rivals) {
      replacements.set(row, []);
      onReplaced(variable);
    }
  }
  const own = rows.filter(({ entry }) => !isOurEntry(entry)).flatMap((row) => replacements.get(row) ?? row);
  return { own, settled };
}

const byName = (a: EnvEntry, b: EnvEntry): number => compareText(a.name, b.name);

/** The parts first, since the variables refer to them. Any container gets a part that it refers to, as a copied entry may. */
function ourEntries(variables: EnvEntry[], own: Row[], all: Requests): EnvEntry[] {
  const referred = new Set(
    [...variables, ...own.map(({ entry }) => entry)].flatMap(({ value }) => referencesIn(value)),
  );
  const parts = [...referred].flatMap((part) => {
    const [prefix, annotation] = part.startsWith(PART_PREFIXES.value)
      ? [PART_PREFIXES.value, VALUE_PREFIX]
      : [PART_PREFIXES.separator, SEPARATOR_PREFIX];
    const request = part.startsWith(prefix) ? all.get(part.slice(prefix.length)) : undefined;
    return request ? entryReading(part, annotation + request.name) : [];
  });
  return [...parts.sort(byName), ...variables.sort(byName)];
}

const isSame = (a: EnvEntry, b: EnvEntry): boolean =>
  (a.value ?? '') === (b.value ?? '') && a.valueFrom?.fieldRef?.fieldPath === b.valueFrom?.fieldRef?.fieldPath;

/** Our entries as rows. Those that stand at the front already, in order, stay. */
function placed(wanted: EnvEntry[], current: EnvEntry[], own: Row[]): Row[] {
  const rows: Row[] = wanted.map((entry) => ({ entry }));
  const rankOf = new Map(wanted.map(({ name }, rank) => [name, rank]));
  const front = own.find(({ index }) => index !== undefined)?.index ?? current.length;
  let lastRank = -1;
  for (const [index, entry] of current.slice(0, front).entries()) {
    const rank = rankOf.get(entry.name) ?? -1;
    const row = rows[rank];
    if (!row || rank <= lastRank || !isSame(entry, row.entry)) continue;
    rows[rank] = { entry, index };
    lastRank = rank;
  }
  return rows;
}

/** An entry is changed field by field, since it may have fields that we have not read. */
function patchRows(path: string, current: EnvEntry[], rows: Row[]): Operation[] {
  const edits = rows.flatMap(({ entry, index }): Operation[] => {
    const before = current[index ?? -1];
    if (!before || before === entry) return [];
    const fields = (['name', 'value', 'valueFrom'] as const).filter((field) => entry[field] !== before[field]);
    return fields.map((field) => {
      const at = `${path}/${index}/${field}`;
      return entry[field] === undefined ? { op: 'remove', path: at } : { op: 'add', path: at, value: entry[field] };
    });
  });
  const kept = new Set(rows.map(({ index }) => index));
  const added = rows.flatMap(({ entry, index }, place): Operation[] =>
    index === undefined ? [{ op: 'add', path: `${path}/${place}`, value: entry }] : [],
  );
  return [
    ...edits,
    ...removeItems(
      path,
      [...current.keys()].filter((index) => !kept.has(index)),
    ),
    ...added,
  ];
}

const NONE: Requests = new Map();

export function patchEnv(
  containers: PlacedContainer[],
  requests: ValueRequest[],
  isGuarded: (container: PlacedContainer) => boolean,
  notes: string[],
): Operation[] {
  const all: Requests = new Map(requests.flatMap((request) => (request.variable ? [[request.variable, request]] : [])));
  return containers.flatMap((each): Operation[] => {
    const { container, path, chosen } = each;
    const asked = chosen ? all : NONE;
    const current = container.env ?? [];
    const noteReplaced = (variable: string) =>
      notes.push(
        `container ${quote(container.name)} sets ${variable} itself; the node's value replaces it, so a second "kubectl apply" of a bare pod is refused: remove or rename one, or merge them`,
      );
    const isHidingGuard = ({ entry }: Row) => isGuarded(each) && entry.name === GUARD_VARIABLE && !isOurEntry(entry);
    const rows = current.map((entry, index) => mended({ entry, index })).filter((row) => !isHidingGuard(row));
    if (rows.length < current.length) noteReplaced(GUARD_VARIABLE);
    const { own, settled } = ownRows(unmerged(rows, asked), asked, noteReplaced);
    const variables = [...asked]
      .filter(([variable]) => !settled.has(variable))
      .map(([name, request]) =>
        request.template || request.merge
          ? { name, value: partIn('value', name) }
          : entryReading(name, VALUE_PREFIX + request.name),
      );
    if (isGuarded(each)) variables.push(entryReading(GUARD_VARIABLE, NODE));
    const ours = ourEntries(variables, own, all);
    if (!container.env) return ours.length > 0 ? [{ op: 'add', path: `${path}/env`, value: ours }] : [];
    return patchRows(`${path}/env`, current, [...placed(ours, current, own), ...own]);
  });
}
