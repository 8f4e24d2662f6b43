// The webhook's entries: which requests are sent, and what happens if the call fails. `npm run generate` copies them to the chart.

import type { V1MutatingWebhook } from '@kubernetes/client-node';
import { OS_LABELS } from '../../functions/kubernetes/names.ts';
import {
  ASKING_PREFIXES,
  FROM_RULES,
  GUARDED_LABEL,
  MIRROR,
  NODE,
  ON_OUTAGE,
  REPAIR,
  REQUIRED,
  SKIP_RULES,
  VALUE_PREFIX,
} from '../../functions/pod/annotations.ts';
import { CRITICAL_PRIORITIES, type OnOutage } from '../../functions/pod/outage.ts';
import { PROTECTED, PROTECTED_PREFIXES } from '../../functions/pod/restore.ts';
import { settingItem } from '../../functions/pod/rules.ts';
import { FILES_VOLUME } from '../../functions/pod/volumes.ts';
import { type Delivery, PLAIN, type Purpose, purposePath } from '../../functions/routes.ts';
import { MODE_LABEL } from './names.ts';

const mode = (operator: string, ...values: string[]) => ({ key: MODE_LABEL, operator, values });

/** The namespaces that fail open, those that fail closed, and both together. */
export const MODES = {
  optOut: { open: mode('NotIn', 'off', 'strict'), strict: mode('In', 'strict'), called: mode('NotIn', 'off') },
  optIn: { open: mode('In', 'on'), strict: mode('In', 'strict'), called: mode('In', 'on', 'strict') },
};

export interface WebhookEntry {
  namespaces: keyof typeof MODES.optIn;
  /** What goes into the URL after the cluster's ID. */
  purposePath: string;
  /** What no other install option changes. */
  fixed: Omit<V1MutatingWebhook, 'clientConfig'>;
}

// The match conditions, in CEL.
const ANNOTATIONS = 'object.metadata.annotations';
const has = (key: string) => `'${key}' in ${ANNOTATIONS}`;
const at = (key: string) => `${ANNOTATIONS}['${key}']`;
const says = (key: string, word: string) =>
  `(${has(key)} && ${at(key)}.matches('(?i)^[[:space:]]*${word}[[:space:]]*$'))`;

const ORDINARY = `has(${ANNOTATIONS}) && !(${has(MIRROR)})`;
const ASKS = `${ANNOTATIONS}.exists(k, ${ASKING_PREFIXES.map((prefix) => `k.startsWith('${prefix}')`).join(' || ')})`;
const REQUIRES = `(${has(REQUIRED)} && ${at(REQUIRED)}.matches('[^,[:space:]]'))`;
const STAMPED = `(has(object.spec.nodeName) && ${has(NODE)} && ${at(NODE)} == object.spec.nodeName)`;
/** Whatever node they are from: a new pod's values may be old, or invented. */
const HAS_VALUES = `(${has(NODE)} && ${at(NODE)} != '')`;

const listOf = (texts: string[]) => `[${texts.map((text) => `'${text}'`).join(', ')}]`;
const some = (list: string, item: string, condition: string) =>
  `(has(${list}) && ${list}.exists(${item}, ${condition}))`;

const CRITICAL = `(has(object.spec.priorityClassName) && object.spec.priorityClassName in ${listOf(CRITICAL_PRIORITIES)})`;
const TERMS = 'object.spec.?affinity.?nodeAffinity.?requiredDuringSchedulingIgnoredDuringExecution.?nodeSelectorTerms';
const ONLY_WINDOWS = `e.key in ${listOf(OS_LABELS)} && [e.operator] + e.?values.orValue([]) in [['In', 'windows'], ['NotIn', 'linux']]`;
const WINDOWS = `(${[
  "(has(object.spec.os) && object.spec.os.name == 'windows')",
  some('object.spec.nodeSelector', 'k', `k in ${listOf(OS_LABELS)} && object.spec.nodeSelector[k] == 'windows'`),
  `${TERMS}.optMap(terms, size(terms) > 0 && terms.all(t, ${some('t.matchExpressions', 'e', ONLY_WINDOWS)})).orValue(false)`,
].join(' || ')})`;

const READS_VALUE = `has(e.valueFrom) && has(e.valueFrom.fieldRef) && e.valueFrom.fieldRef.fieldPath.contains('${VALUE_PREFIX}')`;
const WIRED = [
  some('object.spec.volumes', 'v', `v.name.startsWith('${FILES_VOLUME}') && (has(v.projected) || has(v.downwardAPI))`),
  ...['containers', 'initContainers'].map((field) =>
    some(`object.spec.${field}`, 'c', some('c.env', 'e', READS_VALUE)),
  ),
].join(' || ');

const WAITS: Record<Delivery, string> = {
  'best-effort': `(${says(ON_OUTAGE, 'wait')} && ${ASKS})`,
  guaranteed: `(${ASKS} && !${says(ON_OUTAGE, 'start')} && (!(${CRITICAL} || ${WINDOWS}) || ${says(ON_OUTAGE, 'wait')}))`,
  kubelet: ASKS,
};

const WIRED_UNASKED = `!(has(${ANNOTATIONS}) && (${has(MIRROR)} || ${REQUIRES} || ${ASKS})) && (${WIRED})`;

/** It fails closed, so it must leave out all that could block a deletion, an eviction, a preemption or a pod that runs. */
const AWAITS_VALUES = [
  "has(object.spec.nodeName) && request.userInfo.username == 'system:node:' + object.spec.nodeName",
  "has(object.status.phase) && object.status.phase == 'Pending'",
  '!has(object.metadata.deletionTimestamp)',
  `!(has(${ANNOTATIONS}) && ${STAMPED})`,
].join(' && ');

const OLD = 'oldObject.metadata';
const IS_PROTECTED = `(k in ${listOf(PROTECTED)} || ${PROTECTED_PREFIXES.map((prefix) => `k.startsWith('${prefix}')`).join(' || ')})`;
const differsFrom = (one: string, other: string) =>
  some(one, 'k', `${IS_PROTECTED} && !(has(${other}) && k in ${other} && ${other}[k] == ${one}[k])`);
const CHANGES_OURS = [
  '!has(object.metadata.deletionTimestamp)',
  `has(${OLD}.labels) && '${GUARDED_LABEL}' in ${OLD}.labels`,
  `!(has(${ANNOTATIONS}) && ${has(REPAIR)} && ${at(REPAIR)} == ${OLD}.uid + ' ' + ${OLD}.resourceVersion)`,
  `(!has(object.metadata.labels) || !('${GUARDED_LABEL}' in object.metadata.labels) || object.metadata.labels['${GUARDED_LABEL}'] != 'true' || ` +
    `${differsFrom(`${OLD}.annotations`, ANNOTATIONS)} || ${differsFrom(ANNOTATIONS, `${OLD}.annotations`)})`,
].join(' && ');

const PODS = ['pods'];
export const BINDING_RESOURCES = ['pods/binding', 'bindings'];

export const entryName = (name: string): string => `${name}.injector.node-labels`;

const rulesFor = (operation: string, resources: string[]) => [
  { apiGroups: [''], apiVersions: ['v1'], operations: [operation], resources, scope: 'Namespaced' },
];

function entry(
  name: string,
  namespaces: WebhookEntry['namespaces'],
  failurePolicy: 'Ignore' | 'Fail',
  purpose: Purpose,
  expression?: string,
  changes?: Partial<WebhookEntry['fixed']>,
): WebhookEntry {
  const fixed = {
    name: entryName(name),
    rules: rulesFor('CREATE', expression ? PODS : BINDING_RESOURCES),
    ...(expression && { matchConditions: [{ name: 'asks', expression }] }),
    failurePolicy,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    reinvocationPolicy: 'IfNeeded',
    ...changes,
  };
  return { namespaces, purposePath: purposePath(purpose), fixed };
}

/** A Binding says nothing of its pod, so no condition can pick among them. */
const BINDINGS = [entry('bindings', 'open', 'Ignore', PLAIN), entry('strict-bindings', 'strict', 'Fail', PLAIN)];

/** The API server goes through them in order, and tests each on the pod as the earlier ones left it. */
export function entriesFor(delivery: Delivery): WebhookEntry[] {
  const mayStart = `${ORDINARY} && ${ASKS} && !${REQUIRES} && !${WAITS[delivery]}`;
  const forBindings = [
    // The API server converts a pod anew for each entry with a condition. So where both fail open, this does the work of `unwire` too.
    entry('pods', 'open', 'Ignore', { delivery }, `(${mayStart}) || (${WIRED_UNASKED})`),
    entry('strict-pods', 'strict', 'Fail', { delivery, strict: true }, mayStart),
    ...BINDINGS,
  ];
  return [
    // Before the other two, so that a copy goes on to the entry that it then belongs to. Only that one is called again for a new sidecar.
    entry(
      'required',
      'called',
      'Fail',
      { delivery },
      `${ORDINARY} && (${REQUIRES} || ${HAS_VALUES} || ${WAITS[delivery]})`,
    ),
    ...(delivery === 'kubelet' ? [] : forBindings),
    entry('unwire', delivery === 'kubelet' ? 'called' : 'strict', 'Ignore', { delivery }, WIRED_UNASKED, {
      reinvocationPolicy: 'Never',
    }),
    // The selector picks a pod by its old labels too.
    entry('restore', 'called', 'Ignore', { delivery }, CHANGES_OURS, {
      rules: rulesFor('UPDATE', PODS),
      objectSelector: { matchLabels: { [GUARDED_LABEL]: 'true' } },
    }),
    // Failing open, it would leave the kubelet with nothing to report again after an outage.
    entry('reports', 'called', 'Fail', { delivery, reports: true }, AWAITS_VALUES, {
      rules: rulesFor('UPDATE', ['pods/status']),
      objectSelector: { matchLabels: { [GUARDED_LABEL]: 'true' } },
      reinvocationPolicy: 'Never',
    }),
  ];
}

/** How a rule treats an outage. One that requires a value lets no pod start without it, but for a critical or a Windows one. */
export const RULE_KINDS = ['start', 'wait', 'require'] as const;
export type RuleKind = (typeof RULE_KINDS)[number];

export function ruleKind(rule: { onOutage?: OnOutage | undefined; requires: boolean }, delivery: Delivery): RuleKind {
  return rule.requires ? 'require' : (rule.onOutage ?? (delivery === 'best-effort' ? 'start' : 'wait'));
}

const TAKES_RULES = `!(has(${ANNOTATIONS}) && (${has(MIRROR)} || ${says(SKIP_RULES, 'true')}))`;
/** By its own annotation, and not by an earlier rule's. */
const CHOOSES_START = `(has(${ANNOTATIONS}) && ${says(ON_OUTAGE, 'start')} && !(${has(FROM_RULES)} && ${at(FROM_RULES)}.contains('${settingItem(ON_OUTAGE)}')))`;

const SPARED = `${CRITICAL} || (${WINDOWS} && !(has(${ANNOTATIONS}) && (${REQUIRES} || ${says(ON_OUTAGE, 'wait')})))`;

/** The pods that a rule of that kind lets start. */
const STARTS = { wait: `(${SPARED} || ${CHOOSES_START})`, require: `(${SPARED})` };

/**
 * They go before all others, with the rule's selectors added. A pod matches at most one of them, and only once: it then asks
 * for values, so one of the other entries is called again for a new sidecar, and applies all its rules.
 */
export function ruleEntriesFor(delivery: Delivery, kind: RuleKind, rule: string): WebhookEntry[] {
  const own = (
    name: string,
    namespaces: WebhookEntry['namespaces'],
    failurePolicy: 'Ignore' | 'Fail',
    condition?: string,
  ) => {
    const strict = namespaces === 'strict' && failurePolicy === 'Fail';
    const expression = condition ? `${TAKES_RULES} && ${condition}` : TAKES_RULES;
    return entry(`${rule}.${name}`, namespaces, failurePolicy, { delivery, strict, rule }, expression, {
      reinvocationPolicy: 'Never',
    });
  };
  const strict = own('strict-rule', 'strict', 'Fail', `!${CRITICAL}`);
  if (delivery === 'kubelet') return [own('rule', 'open', 'Fail', `!${CRITICAL}`), strict];
  const open =
    kind === 'start'
      ? [own('rule', 'open', 'Ignore')]
      : [own('rule', 'open', 'Fail', `!${STARTS[kind]}`), own('start-rule', 'open', 'Ignore', STARTS[kind])];
  return [...open, strict, own('critical-rule', 'strict', 'Ignore', CRITICAL)];
}

/** Shows in the API server's answers while the bridge is in force. */
export const BRIDGE_ENTRY = entryName('changing');

/** Between `kubelet` and another delivery: every new pod waits, and bindings are served too, so no pod can fall between. */
export const bridgeEntries = (): WebhookEntry[] => [
  ...entriesFor('kubelet').map((each, index) =>
    index === 0 ? { ...each, fixed: { ...each.fixed, name: BRIDGE_ENTRY } } : each,
  ),
  ...BINDINGS,
];
