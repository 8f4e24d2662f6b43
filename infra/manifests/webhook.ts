import type { V1MutatingWebhook, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import { NAMESPACE_NAME_LABEL } from '../../functions/kubernetes/names.ts';
import type { Rule } from '../../functions/registry/rules.ts';
import type { Install } from '../../functions/registry/schema.ts';
import { clusterPath, type Delivery } from '../../functions/routes.ts';
import { bridgeEntries, entriesFor, MODES, ruleEntriesFor, ruleKind, type WebhookEntry } from './entries.ts';
import { HANDLER, HANDLER_HOST, HANDLER_TLS, metadata, NAMESPACE, PRODUCT } from './names.ts';

/** What the way back to the cluster runs on must never wait for the handler. */
export const DEFAULT_EXCLUDED = ['kube-system', 'kube-node-lease', NAMESPACE];

/** cert-manager keeps the entries' `caBundle`. */
const CA_INJECTION = 'cert-manager.io/inject-ca-from';

/** Without it, AKS rewrites every namespaceSelector. */
const AKS_ANNOTATIONS = { 'admissions.enforcer/disabled': 'true' };

export const HANDLER_ORIGIN = `https://${HANDLER_HOST}`;

/** A handler in the cluster never serves its own namespace: its pods would wait for themselves. */
export const excludedBy = ({
  exclude = DEFAULT_EXCLUDED,
  inCluster,
}: Pick<Install, 'exclude' | 'inCluster'>): string[] => (inCluster ? [...new Set([...exclude, NAMESPACE])] : exclude);

export interface WebhookOptions extends Pick<Install, 'inCluster'> {
  /** The plain route's, with any secret. Each entry adds its purpose. */
  url: string;
  delivery: Delivery;
  /** PEM, for a handler whose certificate is not publicly trusted. */
  ca?: string | undefined;
  optIn: boolean;
  exclude?: string[] | undefined;
  timeoutSeconds: number;
  commonLabels?: Record<string, string> | undefined;
  aks?: boolean;
  /** Sorted by name. */
  rules?: RuleSelectors[];
}

/** As much of a rule as the API server needs. */
export type RuleSelectors = Pick<Rule, 'name' | 'namespaceSelector' | 'podSelector' | 'onOutage' | 'requires'>;

/** `between` gives the step between `kubelet` and another delivery. */
export function webhookConfiguration(
  options: WebhookOptions,
  { between = false } = {},
): V1MutatingWebhookConfiguration {
  const { url, optIn, timeoutSeconds, commonLabels, aks, rules = [] } = options;
  const exclude = excludedBy(options);
  const annotations = {
    ...(aks && AKS_ANNOTATIONS),
    ...(options.inCluster?.certManager && { [CA_INJECTION]: `${NAMESPACE}/${HANDLER_TLS}` }),
  };
  const delivery = between ? 'kubelet' : options.delivery;
  const notExcluded = exclude.length > 0 ? [{ key: NAMESPACE_NAME_LABEL, operator: 'NotIn', values: exclude }] : [];

  function webhookOf(
    { namespaces, purposePath, fixed: { name, ...fixed } }: WebhookEntry,
    rule?: RuleSelectors,
  ): V1MutatingWebhook {
    const { matchLabels = {}, matchExpressions = [] } = rule?.namespaceSelector ?? {};
    return {
      name,
      clientConfig: clientConfigOf({
        ...options,
        url: url.replace(new RegExp(clusterPath('[^/]+')), `$&${purposePath}`),
      }),
      namespaceSelector: {
        ...(Object.keys(matchLabels).length > 0 && { matchLabels }),
        matchExpressions: [...notExcluded, MODES[optIn ? 'optIn' : 'optOut'][namespaces], ...matchExpressions],
      },
      ...(Object.keys(rule?.podSelector ?? {}).length > 0 && { objectSelector: rule?.podSelector }),
      timeoutSeconds,
      ...fixed,
    };
  }
  const ofRule = (rule: RuleSelectors) =>
    ruleEntriesFor(delivery, ruleKind(rule, delivery), rule.name).map((each) => webhookOf(each, rule));
  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: {
      ...metadata(PRODUCT, undefined, commonLabels),
      ...(Object.keys(annotations).length > 0 && { annotations }),
    },
    webhooks: [
      ...rules.flatMap(ofRule),
      ...(between ? bridgeEntries() : entriesFor(delivery)).map((each) => webhookOf(each)),
    ],
  };
}

/** Tries a URL before any pod depends on it. Webhooks are called in the order of their names, and this must come first. */
export const TRIAL = {
  apiVersion: 'admissionregistration.k8s.io/v1',
  kind: 'MutatingWebhookConfiguration',
  metadata: metadata('node-labels-a-trial'),
};

export const clientConfigOf = ({ url, ca }: Pick<WebhookOptions, 'url' | 'ca'>): V1MutatingWebhook['clientConfig'] => ({
  ...(url.startsWith(`${HANDLER_ORIGIN}/`)
    ? { service: { namespace: NAMESPACE, name: HANDLER, path: url.slice(HANDLER_ORIGIN.length), port: 443 } }
    : { url }),
  ...(ca && { caBundle: Buffer.from(ca).toString('base64') }),
});
