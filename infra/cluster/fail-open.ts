// While the handler hangs, a new pod waits out the timeout of every entry that fails open for it, one after another.

import type { V1MutatingWebhook, V1Namespace, V1Pod } from '@kubernetes/client-node';
import { lookUp } from '../../functions/kubernetes/objects.ts';
import { MIRROR, ON_OUTAGE, wordIn } from '../../functions/pod/annotations.ts';
import { isCritical, isWindows, waits } from '../../functions/pod/outage.ts';
import { skipsRules, withRules } from '../../functions/pod/rules.ts';
import { readInjectionSpec } from '../../functions/pod/spec.ts';
import { selects } from '../kube/selectors.ts';
import { routeOfEntry, type Webhook } from './installed.ts';
import type { Snapshot } from './snapshot.ts';

/** After about this long, the API server fails a creation with 504, whatever the entries' failure policy. */
const REQUEST_LIMIT_SECONDS = 30;

const secondsOf = (entries: V1MutatingWebhook[]): number =>
  entries.reduce((sum, { timeoutSeconds = 10 }) => sum + timeoutSeconds, 0);

/** Gives a test of whether an entry's match condition picks a pod, as the pod was before any rule. */
function conditionFor({ metadata, spec = { containers: [] } }: V1Pod): (entry: V1MutatingWebhook) => boolean {
  const annotations = Object.fromEntries(withRules(metadata?.annotations, []));
  const injection = readInjectionSpec({ annotations });
  const says = wordIn(lookUp(annotations, ON_OUTAGE), 'wait', 'start');
  const takesRules = !skipsRules(annotations) && !(MIRROR in annotations);
  const byKind: Record<string, boolean> = {
    rule: true,
    'start-rule': isCritical(spec) || says === 'start' || (isWindows(spec) && !says),
    'critical-rule': isCritical(spec),
  };
  return (entry) => {
    const purpose = routeOfEntry(entry)?.purpose;
    const [first, second = ''] = entry.name.split('.');
    if (purpose?.rule) return takesRules && Boolean(byKind[second]);
    return Boolean(first === 'pods' && purpose && injection && !waits(injection, spec, purpose.delivery));
  };
}

/** Why a hanging handler would keep that pod from being created although its entries fail open, if it would. */
export function failOpenProblem(entries: V1MutatingWebhook[], namespace: V1Namespace, pod: V1Pod): string | undefined {
  const isPicked = conditionFor(pod);
  const called = entries.filter(
    (entry) =>
      entry.failurePolicy === 'Ignore' &&
      selects(entry.namespaceSelector, namespace.metadata?.labels) &&
      selects(entry.objectSelector, pod.metadata?.labels) &&
      isPicked(entry),
  );
  if (secondsOf(called) <= REQUEST_LIMIT_SECONDS) return undefined;
  const which = pod.metadata?.name ? `the pod ${pod.metadata.name}` : 'any pod';
  return (
    `${called.length} entries fail open for ${which} in ${namespace.metadata?.name}. In an outage their timeouts add up to ${secondsOf(called)} s, ` +
    `and the API server fails a creation after ${REQUEST_LIMIT_SECONDS} s`
  );
}

export const FAIL_OPEN_FIX = 'Merge the rules that pick the same pods, narrow their selectors, or lower the timeout.';

/**
 * Undefined if the entries are too few to matter. Otherwise it gives the problem of a pod of the cluster or, given no pod,
 * that of a pod with no labels in any namespace.
 */
export async function failOpenJudge(snapshot: Snapshot, { webhooks = [] }: Webhook = {}) {
  if (secondsOf(webhooks.filter(({ failurePolicy }) => failurePolicy === 'Ignore')) <= REQUEST_LIMIT_SECONDS)
    return undefined;
  const namespaces = new Map((await snapshot.namespaces()).map((each) => [each.metadata?.name, each]));
  return (pod?: V1Pod): string | undefined =>
    pod
      ? failOpenProblem(webhooks, namespaces.get(pod.metadata?.namespace) ?? {}, pod)
      : namespaces
          .values()
          .map((namespace) => failOpenProblem(webhooks, namespace, {}))
          .find(Boolean);
}
