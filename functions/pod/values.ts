import { lookUp, type Metadata, type Node, type TextMap } from '../kubernetes/objects.ts';
import { isDeliverable, MAX_VALUE_BYTES } from '../limits.ts';
import { FACTS } from '../node/facts.ts';
import { FilterRunner } from '../node/filters.ts';
import type { Lookup } from '../node/lookup.ts';
import { aliasOf, expandAliases, type Policy, withholds } from '../node/policy.ts';
import type { Source } from '../node/source.ts';
import { found, NodeView } from '../node/view.ts';
import { hasValues, MISSING, NODE, SEPARATOR_PREFIX, VALUE_PREFIX } from './annotations.ts';
import type { AnnotationBudget } from './budget.ts';
import type { Placement } from './placement.ts';
import type { ValueRequest } from './requests.ts';
import { readInjectionSpec } from './spec.ts';
import { fillTemplate, type Template } from './template.ts';

export type MissingReason = 'absent' | 'withheld' | 'too-large';

export interface Value {
  request: ValueRequest;
  text: string;
  /** The source that won, and what it gave before any filter. A template has none. */
  won?: { source: Source; text: string };
  missing?: MissingReason;
}

type Given = Required<Pick<Value, 'text' | 'won'>> & { missing?: undefined };
type Lacking = { missing: MissingReason; isUnread?: true };

/** What the pod's cluster adds to its values. */
export interface ClusterFacts {
  policy: Policy;
  clusterId: string;
}

export const needsWholeNode = (requests: ValueRequest[], policy: Policy): boolean =>
  requests.some(({ sources }) =>
    expandAliases(policy, sources).some(
      (source) => source.place === 'node' && FACTS.get(source.key)?.wholeNode && !withholds(policy, source),
    ),
  );

/** In the order of the requests. `node` is undefined if it has not been read: each then gets its default. */
export function resolveValues(
  requests: ValueRequest[],
  node: Node | null | undefined,
  { policy, clusterId }: ClusterFacts,
  budget: AnnotationBudget,
): Value[] {
  const view = node ? new NodeView(node, policy) : undefined;
  const runner = new FilterRunner();
  const texts = new Map<string, string>();

  function lacking(request: ValueRequest, missing: MissingReason): Value {
    const text = request.default ?? '';
    return { request, text: budget.take(text) ? text : '', missing };
  }

  const aliases = new Map<string, Given | Lacking>();

  /** What an alias gives, after its own filters. */
  function fromAlias(alias: Source): Given | Lacking {
    const lookup = aliasOf(policy, alias);
    const result = aliases.get(alias.key) ?? (lookup ? firstOf(lookup, isDeliverable) : { missing: 'absent' });
    aliases.set(alias.key, result);
    return result;
  }

  /** `take` says whether there is room for the result. */
  function firstOf(
    { sources, filters }: Lookup,
    take: (text: string) => boolean,
    roomBytes = MAX_VALUE_BYTES,
  ): Given | Lacking {
    const allowed = sources.filter((source) => !withholds(policy, source));
    let missing: MissingReason = allowed.length < sources.length ? 'withheld' : 'absent';
    for (const source of allowed) {
      const aliased = source.place === 'alias' ? fromAlias(source) : undefined;
      // Until the node has been read, nobody knows whether a later source will win.
      if (aliased ? aliased.missing && aliased.isUnread : source.place !== 'cluster' && node === undefined)
        return { missing, isUnread: true };
      if (aliased?.missing) {
        if (missing === 'absent') missing = aliased.missing;
        continue;
      }
      const given = aliased || source.place === 'cluster' ? found(aliased?.text ?? clusterId) : view?.find(source);
      if (!given) continue;
      if (given.bytes > (filters.length > 0 ? runner.roomBytes : roomBytes)) {
        missing = 'too-large';
        continue;
      }
      const text = given.build();
      const result = runner.run(filters, text);
      if (!result.missing && take(result.text)) return { text: result.text, won: aliased?.won ?? { source, text } };
      if (result.missing && result.triesNext) continue;
      missing = result.missing ?? 'too-large';
      if (filters.length > 0) break;
    }
    return { missing };
  }

  function fromSources(request: ValueRequest): Value {
    const result = firstOf(request, (text) => budget.take(text), budget.roomBytes);
    return result.missing ? lacking(request, result.missing) : { request, ...result };
  }

  function fromTemplate(request: ValueRequest, template: Template): Value {
    const text = fillTemplate(template, texts, budget.roomBytes);
    return text !== undefined && budget.take(text) ? { request, text } : lacking(request, 'too-large');
  }

  // Where room is short, the required ones have it first. A template's inputs always come before it.
  const turnOf = ({ required, template }: ValueRequest) => (required ? 0 : 2) + (template ? 1 : 0);
  const values = new Map<ValueRequest, Value>();
  for (const request of requests.toSorted((a, b) => turnOf(a) - turnOf(b))) {
    const value = request.template ? fromTemplate(request, request.template) : fromSources(request);
    values.set(request, value);
    if (request.variable) texts.set(request.variable, value.text);
  }
  return requests.flatMap((request) => values.get(request) ?? []);
}

export function valueAnnotations(values: Value[], placement: Placement | undefined): Map<string, string> {
  const annotations = new Map(values.map(({ request, text }) => [VALUE_PREFIX + request.name, text]));
  for (const { request, text } of values)
    if (request.merge) annotations.set(SEPARATOR_PREFIX + request.name, text ? request.merge : '');
  if (!placement) return annotations;
  const missing = values.filter((value) => value.missing).map((value) => `${value.request.name}=${value.missing}`);
  return annotations.set(NODE, placement.name).set(MISSING, missing.join(','));
}

/** Labels steer Services and policies, so only listed keys are copied, and never over one that is there. */
export function valueLabels(values: Value[], { podLabels }: Policy, present: TextMap | null | undefined) {
  const labels = new Map<string, string>();
  for (const { source, text } of values.flatMap(({ won }) => won ?? [])) {
    if (source.place !== 'label' || source.wildcard || !podLabels.includes(source.key)) continue;
    if (lookUp(present, source.key) === undefined) labels.set(source.key, text);
  }
  return labels;
}

/** The pod's labels that came from its node: those that the policy lists, and that give one of its values. */
export function copiedLabels(metadata: Metadata | null | undefined, policy: Policy): string[] {
  const { podLabels } = policy;
  if (podLabels.length === 0) return [];
  const texts = Object.entries(metadata?.annotations ?? {}).flatMap(([key, text]) =>
    key.startsWith(VALUE_PREFIX) ? text : [],
  );
  const requests = readInjectionSpec(metadata)?.requests ?? [];
  const runner = new FilterRunner();
  function givesValue({ name, sources, filters }: ValueRequest, key: string, label: string): boolean {
    const lookups = sources.map((source) =>
      source.place === 'alias' ? aliasOf(policy, source) : { sources: [source], filters: [] },
    );
    const first = lookups.find((lookup) => lookup?.sources.some((source) => source.key === key));
    const result = first && runner.run([...first.filters, ...filters], label);
    return !!result && !result.missing && result.text === lookUp(metadata?.annotations, VALUE_PREFIX + name);
  }
  return podLabels.filter((key) => {
    const label = lookUp(metadata?.labels, key);
    return label !== undefined && (texts.includes(label) || requests.some((each) => givesValue(each, key, label)));
  });
}

/** The labels of a pod that is new on its node, less those that it was copied with from another node. */
export function ownLabels(metadata: Metadata | null | undefined, policy: Policy): TextMap {
  const copied = hasValues(metadata) ? copiedLabels(metadata, policy) : [];
  return Object.fromEntries(Object.entries(metadata?.labels ?? {}).filter(([key]) => !copied.includes(key)));
}
