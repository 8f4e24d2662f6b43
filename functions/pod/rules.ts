// A rule asks on a pod's behalf, by writing the annotations that the pod could have had. A record tells them from the pod's own.

import { compareText } from '../kubernetes/names.ts';
import { lookUp, type Pod, type TextMap } from '../kubernetes/objects.ts';
import type { Delivery } from '../routes.ts';
import {
  ASKING_PREFIXES,
  DEFAULT_PREFIX,
  EXPORTER_PREFIX,
  FILE_PREFIX,
  FROM_RULES,
  MERGE_PREFIX,
  MIRROR,
  MOUNT_PATH,
  ON_OUTAGE,
  REQUEST_PREFIX,
  REQUIRED,
  RULES,
  SKIP_RULES,
  splitList,
  TEMPLATE_PREFIX,
  variableOf,
  wordIn,
} from './annotations.ts';
import { referencesIn } from './entries.ts';
import { isCritical, isWindows, type OnOutage, startsByDefault } from './outage.ts';
import type { ValueRequest } from './requests.ts';

export interface RuleValue {
  kind: 'value' | 'template' | 'file';
  name: string;
  text: string;
  default?: string | undefined;
  required?: boolean | undefined;
  merge?: string | undefined;
}

/** What a rule asks for. The API server sees to which pods it picks. */
export interface RuleRequests {
  name: string;
  values: RuleValue[];
  mountPath?: string | undefined;
  excludeContainers?: string[] | undefined;
  /** Undefined follows the cluster's delivery. */
  onOutage?: OnOutage | undefined;
  requires: boolean;
}

/** A cluster's rule as it is now. Undefined if it has none of that name. */
export type FindRule = (name: string) => RuleRequests | undefined;

/** Each kind of item in the record, with how its annotation's key starts. */
const PREFIXES = {
  // As in the pods that are stored already.
  value: EXPORTER_PREFIX,
  template: TEMPLATE_PREFIX,
  file: FILE_PREFIX,
  default: DEFAULT_PREFIX,
  merge: MERGE_PREFIX,
  set: 'node-labels/',
};

/** The item for an annotation such as `node-labels/on-outage`. */
export const settingItem = (key: string): string => `set:${key.slice(PREFIXES.set.length)}`;

/** It stands for no annotation. It is in the record so that a change to the list shows as a change to the rule. */
export const exclusionItem = (rule: string, container: string): string => `exclude:${rule}/${container}`;

/** From "KIND:NAME" to the rule's name. */
export const readRecord = (annotations: TextMap | null | undefined): Map<string, string> =>
  new Map(splitList(lookUp(annotations, FROM_RULES)).map((item) => item.split('=') as [string, string]));

export const ruleOf = (
  record: ReadonlyMap<string, string>,
  { name, variable, template }: ValueRequest,
): string | undefined =>
  record.size > 0 ? record.get(`${variable ? (template ? 'template' : 'value') : 'file'}:${name}`) : undefined;

export const skipsRules = (annotations: TextMap | null | undefined): boolean =>
  wordIn(lookUp(annotations, SKIP_RULES), 'true') !== undefined;

export const appliedRules = (annotations: TextMap | null | undefined): string[] =>
  splitList(lookUp(annotations, RULES));

/** The annotations as they were before any rule. */
function ownAnnotations(annotations: TextMap | null | undefined): Map<string, string> {
  const own = new Map(Object.entries(annotations ?? {}));
  const record = readRecord(annotations);
  for (const key of [RULES, FROM_RULES]) own.delete(key);
  for (const item of record.keys()) {
    const [kind = '', name] = item.split(':');
    const prefix = lookUp(PREFIXES, kind);
    if (prefix) own.delete(prefix + name);
  }
  const listed = splitList(own.get(REQUIRED));
  const required = listed.filter((name) => !record.has(`required:${name}`));
  if (required.length < listed.length) own.set(REQUIRED, required.join(','));
  if (required.length === 0 && listed.length > 0) own.delete(REQUIRED);
  return own;
}

/** The variables that the annotations under a prefix are for. */
const variablesUnder = (annotations: ReadonlyMap<string, string>, ...prefixes: string[]): Set<string> =>
  new Set(
    [...annotations.keys()].flatMap((key) =>
      prefixes.flatMap((prefix) => (key.startsWith(prefix) ? variableOf(key.slice(prefix.length)) : [])),
    ),
  );

/** A pod's annotations with exactly those rules applied. The pod's own come first, and then the rules by name. */
export function withRules(
  annotations: TextMap | null | undefined,
  rules: RuleRequests[],
  spec: Pod['spec'] = {},
): Map<string, string> {
  const result = ownAnnotations(annotations);
  if (rules.length === 0) return result;
  const record = new Map<string, string>();
  const required = splitList(result.get(REQUIRED));
  const asksItself = required.length > 0 || variablesUnder(result, ...ASKING_PREFIXES).size > 0;
  const asked = variablesUnder(result, REQUEST_PREFIX, EXPORTER_PREFIX, TEMPLATE_PREFIX);
  const merged = variablesUnder(result, MERGE_PREFIX);
  const defaulted = variablesUnder(result, DEFAULT_PREFIX);
  const isSpared =
    isCritical(spec) || (isWindows(spec) && required.length === 0 && !wordIn(result.get(ON_OUTAGE), 'wait'));
  const write = (rule: RuleRequests, item: string, key: string, text: string) => {
    result.set(key, text);
    record.set(item, rule.name);
  };

  const inOrder = rules.toSorted((a, b) => compareText(a.name, b.name));
  for (const rule of inOrder) {
    for (const { kind, name, text, ...more } of rule.values) {
      const variable = variableOf(name);
      // To require a template is to require what it is made of.
      const hasDefault = [variable, ...(kind === 'value' ? [] : referencesIn(text))].some((each) =>
        defaulted.has(each),
      );
      if (more.required && !isSpared && !required.includes(name) && !hasDefault) {
        required.push(name);
        write(rule, `required:${name}`, REQUIRED, required.join(','));
      }
      // A variable has a file of its name too, so one name cannot be both.
      if (ASKING_PREFIXES.some((prefix) => result.has(prefix + name)) || (kind !== 'file' && asked.has(variable)))
        continue;
      if (kind !== 'file') asked.add(variable);
      write(rule, `${kind}:${name}`, PREFIXES[kind] + name, text);
      if (more.default !== undefined && !defaulted.has(variable))
        write(rule, `default:${name}`, DEFAULT_PREFIX + name, more.default);
      if (more.merge !== undefined && !merged.has(variable))
        write(rule, `merge:${name}`, MERGE_PREFIX + name, more.merge);
    }
    if (rule.mountPath && !result.get(MOUNT_PATH)?.trim())
      write(rule, settingItem(MOUNT_PATH), MOUNT_PATH, rule.mountPath);
    for (const container of rule.excludeContainers ?? []) record.set(exclusionItem(rule.name, container), rule.name);
  }
  const waiting = inOrder.find(({ requires, onOutage }) => requires || onOutage === 'wait');
  // A rule's "start" must not weaken the pod's own requests, or another rule, that follow the cluster's delivery.
  const starting = !asksItself && inOrder.every(({ onOutage }) => onOutage === 'start') ? inOrder[0] : undefined;
  const deciding = waiting ?? starting;
  if (deciding && !startsByDefault(spec) && !wordIn(result.get(ON_OUTAGE), 'wait', 'start'))
    write(deciding, settingItem(ON_OUTAGE), ON_OUTAGE, waiting ? 'wait' : 'start');

  result.set(RULES, inOrder.map(({ name }) => name).join(','));
  return result.set(FROM_RULES, [...record].map((entry) => entry.join('=')).join(','));
}

/** By rule: all that it has asked for, as one text. What it says of outages changes no value, and is left out. */
function requestsByRule(annotations: TextMap | null | undefined): Map<string, string> {
  const items = [...readRecord(annotations)].filter(([item]) => item !== settingItem(ON_OUTAGE));
  function withText([item]: [string, string]) {
    const [kind = '', name] = item.split(':');
    return [item, lookUp(annotations, `${lookUp(PREFIXES, kind)}${name}`)];
  }
  const byRule = Map.groupBy(items.sort(), ([, rule]) => rule);
  return new Map([...byRule].map(([rule, own]) => [rule, JSON.stringify(own.map(withText))]));
}

/** The rules that were applied to a pod, and have been changed or removed since. */
export function outdatedRules(
  annotations: TextMap | null | undefined,
  findRule: FindRule,
  spec?: Pod['spec'],
): string[] {
  const applied = appliedRules(annotations);
  if (applied.length === 0) return [];
  const rules = applied.map(findRule).filter((rule) => rule !== undefined);
  const then = requestsByRule(annotations);
  const now = requestsByRule(Object.fromEntries(withRules(annotations, rules, spec)));
  return applied.filter((name) => then.get(name) !== now.get(name));
}

/** Those among the rules that pick a pod which it lacks, or has in an older form. One that would add nothing is not missed. */
export function missedRules({ metadata, spec }: Pod, picking: RuleRequests[]): string[] {
  if (picking.length === 0) return [];
  const then = requestsByRule(metadata?.annotations);
  const now = requestsByRule(Object.fromEntries(withRules(metadata?.annotations, picking, spec)));
  return picking.map(({ name }) => name).filter((name) => then.get(name) !== now.get(name));
}

/** Under "kubelet" only a pod that waits can get values, and no rule may hold a critical pod. */
export const takesRules = ({ metadata, spec }: Pod, delivery: Delivery | undefined): boolean =>
  !skipsRules(metadata?.annotations) &&
  lookUp(metadata?.annotations, MIRROR) === undefined &&
  !(delivery === 'kubelet' && isCritical(spec));
