import type { KubernetesObject } from '@kubernetes/client-node';
import type { Install } from '../../functions/registry/schema.ts';
import { DEFAULT_DELIVERY, parseAdmitPath } from '../../functions/routes.ts';
import { accountObject, tokenRequestAccounts } from './accounts.ts';
import { type HandlerFiles, handlerObjects } from './handler.ts';
import { metadata, NAMESPACE, READER, type ReaderIdentity, withLabels } from './names.ts';
import { bindingPacing, readerPriority } from './priority.ts';
import { type ReaderNeeds, readerRights } from './rbac.ts';
import { type TunnelContext, tunnelObjects } from './tunnel.ts';
import { DEFAULT_EXCLUDED, excludedBy, TRIAL, type WebhookOptions, webhookConfiguration } from './webhook.ts';

export interface ManifestOptions
  extends WebhookOptions,
    ReaderNeeds,
    TunnelContext,
    Pick<Install, 'tunnel' | 'paceBindings'> {
  id: string;
  credential: ReaderIdentity;
  /** During a rotation or a change of host, it has the same rights. */
  nextCredential?: ReaderIdentity | undefined;
  /** With `inCluster`. */
  handler?: HandlerFiles | undefined;
  /** False leaves the webhook out, for a cluster that the handler cannot serve yet. */
  webhook?: boolean;
}

const credentialsOf = ({ credential, nextCredential }: ManifestOptions): ReaderIdentity[] =>
  nextCredential ? [credential, nextCredential] : [credential];

/** The namespace may hold the user's own Secrets, so Helm, Argo CD and Flux are each told never to delete it. */
const namespaceObject = (): KubernetesObject => ({
  apiVersion: 'v1',
  kind: 'Namespace',
  metadata: {
    ...metadata(NAMESPACE),
    annotations: {
      'helm.sh/resource-policy': 'keep',
      'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
      'kustomize.toolkit.fluxcd.io/prune': 'disabled',
    },
  },
});

/** All that a cluster needs, in the order to apply it: the webhook comes last, once the way back is open. */
export function clusterManifests(options: ManifestOptions): KubernetesObject[] {
  const { id, credential, tunnel, inCluster, handler, paceBindings, webhook = true } = options;
  const credentials = credentialsOf(options);
  const namespaced = [
    ...(credentials.includes('tokenRequest') ? tokenRequestAccounts() : handler ? [accountObject(READER)] : []),
    ...(tunnel ? tunnelObjects(tunnel, options) : []),
  ];
  return [
    ...(namespaced.length > 0 ? [namespaceObject()] : []),
    ...namespaced,
    ...readerRights(id, credentials, options),
    ...readerPriority(credential),
    ...(paceBindings ? bindingPacing(excludedBy(options)) : []),
    ...(inCluster && handler ? handlerObjects(inCluster, handler, options.commonLabels) : []),
    ...(webhook ? [webhookConfiguration(options)] : []),
  ].map((object) => withLabels(object, options.commonLabels));
}

/** Every object that any options give, in the order to delete them. Only their names count. */
export const allObjects = ({ inCluster = true } = {}): KubernetesObject[] => [
  TRIAL,
  ...clusterManifests({
    id: '',
    url: '',
    delivery: DEFAULT_DELIVERY,
    optIn: false,
    timeoutSeconds: 1,
    credential: 'tokenRequest',
    tunnel: { secret: '' },
    paceBindings: true,
    ...(inCluster && { inCluster: { certManager: true }, handler: { script: '', registry: '', tls: {} } }),
  }).toReversed(),
];

/** The values with which the chart gives the same objects. */
export function helmValues({ id, url, tunnel, inCluster, handler, rules = [], ...options }: ManifestOptions) {
  const { webhook = true, exclude = DEFAULT_EXCLUDED, paceBindings = false } = options;
  const { ca, credential, delivery, optIn, timeoutSeconds, commonLabels, aks, tunnelProtocol } = options;
  const shared = {
    webhook,
    delivery,
    optIn,
    exclude,
    timeoutSeconds,
    paceBindings,
    commonLabels,
    ...(aks && { aks }),
    tunnel: { enabled: Boolean(tunnel), ...(tunnel && { ...tunnel, protocol: tunnelProtocol }) },
  };
  if (handler) {
    const { clusters, rules: whole } = JSON.parse(handler.registry);
    return {
      clusterId: id,
      ...shared,
      inCluster: { enabled: true, ...inCluster },
      policy: clusters[id].policy,
      rules: whole,
    };
  }
  return {
    url: new URL(url).origin,
    clusterId: id,
    urlSecret: parseAdmitPath(url)?.urlSecret,
    ca,
    credential,
    ...shared,
    rules: Object.fromEntries(
      rules.map(({ name, namespaceSelector, podSelector, onOutage, requires }) => [
        name,
        { namespaceSelector, podSelector, onOutage, requires },
      ]),
    ),
  };
}
