// What an installed webhook says of how it was installed.

import type { V1MutatingWebhook, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import type { TextMap } from '../../functions/kubernetes/objects.ts';
import { DEFAULT_TIMEOUT_SECONDS } from '../../functions/limits.ts';
import type { Install } from '../../functions/registry/schema.ts';
import { type AdmitRoute, DEFAULT_DELIVERY, type Delivery, parseAdmitPath } from '../../functions/routes.ts';
import { selects } from '../kube/selectors.ts';
import { MODE_LABEL, VERSION_LABEL } from '../manifests/names.ts';

export type Webhook = V1MutatingWebhookConfiguration;

export const routeOfEntry = (entry: V1MutatingWebhook | undefined): AdmitRoute | undefined =>
  parseAdmitPath(entry?.clientConfig.url ?? entry?.clientConfig.service?.path ?? '');

export const installedRoute = (webhook: Webhook | undefined): AdmitRoute | undefined =>
  routeOfEntry(webhook?.webhooks?.[0]);

export const installedDelivery = (webhook: Webhook | undefined): Delivery | undefined =>
  installedRoute(webhook)?.purpose.delivery;

/** Whether it calls a handler in the cluster. */
export const callsInside = (webhook: Webhook | undefined): boolean =>
  Boolean(webhook?.webhooks?.[0]?.clientConfig.service);

/** The CAs that it trusts, in PEM. */
export const installedCa = (webhook: Webhook | undefined): string =>
  atob(webhook?.webhooks?.[0]?.clientConfig.caBundle ?? '');

/** 0.1 put no version on its objects. */
export const installedVersion = (webhook: Webhook | undefined): string | null =>
  webhook ? (webhook.metadata?.labels?.[VERSION_LABEL] ?? '0.1.0') : null;

export const hasEntry = (webhook: Webhook | undefined, name: string): boolean =>
  Boolean(webhook?.webhooks?.some((entry) => entry.name === name));

export const ruleOfEntry = (entry: V1MutatingWebhook | undefined): string | undefined =>
  routeOfEntry(entry)?.purpose.rule;

export const installedRules = (webhook: Webhook | undefined): Set<string> =>
  new Set(webhook?.webhooks?.map(ruleOfEntry).filter((name) => name !== undefined));

/** The options that flags of `install` may have chosen for one run, as its first entry that is no rule's shows them. */
export function installedOptions(webhook: Webhook): Pick<Install, 'delivery' | 'optIn' | 'exclude' | 'timeoutSeconds'> {
  const entry = webhook.webhooks?.find((each) => !ruleOfEntry(each));
  const expressions = entry?.namespaceSelector?.matchExpressions ?? [];
  const mode = expressions.findIndex(({ key }) => key === MODE_LABEL);
  return {
    delivery: installedDelivery(webhook) ?? DEFAULT_DELIVERY,
    optIn: expressions[mode]?.operator === 'In',
    exclude: (mode > 0 && expressions[0]?.values) || [],
    timeoutSeconds: entry?.timeoutSeconds ?? DEFAULT_TIMEOUT_SECONDS,
  };
}

/** Why the webhook is not called for a namespace with those labels. Undefined if it is. */
export function whyUnserved({ webhooks = [] }: Webhook, labels: TextMap | undefined): string | undefined {
  const isCalled = (having: TextMap | undefined) =>
    webhooks.some(({ namespaceSelector }) => selects(namespaceSelector, having));
  if (isCalled(labels)) return undefined;
  if (!isCalled({ ...labels, [MODE_LABEL]: 'on' })) return 'it is excluded';
  return labels?.[MODE_LABEL] === 'off' ? `it has the label ${MODE_LABEL}=off` : `it lacks the label ${MODE_LABEL}=on`;
}
