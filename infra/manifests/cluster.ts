import type { KubernetesObject } from '@kubernetes/client-node';
import type { Install } from '../../functions/registry/schema.ts';
import { DEFAULT_DELIVERY, parseAdmitPath } from '../../functions/routes.ts';
import { tokenRequestAccounts } from './accounts.ts';
import { type CredentialType, metadata, NAMESPACE, withLabels } from './names.ts';
import { bindingPacing, readerPriority } from './priority.ts';
import { type ReaderNeeds, readerRights } from './rbac.ts';
import { type TunnelContext, tunnelObjects } from './tunnel.ts';
import { DEFAULT_EXCLUDED, TRIAL, type WebhookOptions, webhookConfiguration } from './webhook.ts';

export interface ManifestOptions
  extends WebhookOptions,
    ReaderNeeds,
    TunnelContext,
    Pick<Install, 'tunnel' | 'paceBindings'> {
  id: string;
  credential: CredentialType;
  /** During a rotation, it has the same rights. */
  nextCredential?: CredentialType | undefined;
  /** False leaves the webhook out, for a cluster that the Worker cannot serve yet. */
  webhook?: boolean;
}

export const credentialsOf = ({ credential, nextCredential }: ManifestOptions): CredentialType[] =>
  nextCredential ? [credential, nextCredential] : [credential];

/** All that a cluster needs, in the order to apply it: the webhook comes last, once the way back is open. */
export function clusterManifests(options: ManifestOptions): KubernetesObject[] {
  const { id, credential, exclude, tunnel, paceBindings, webhook = true } = options;
  const credentials = credentialsOf(options);
  const namespaced = [
    ...(credentials.includes('tokenRequest') ? tokenRequestAccounts() : []),
    ...(tunnel ? tunnelObjects(tunnel, options) : []),
  ];
  return [
    ...(namespaced.length > 0 ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: metadata(NAMESPACE) }] : []),
    ...namespaced,
    ...readerRights(id, credentials, options),
    ...readerPriority(credential),
    ...(paceBindings ? bindingPacing(exclude) : []),
    ...(webhook ? [webhookConfiguration(options)] : []),
  ].map((object) => withLabels(object, options.commonLabels));
}

/** Every object that any options give, in the order to delete them. Only their names count. */
export const allObjects = (): KubernetesObject[] => [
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
  }).toReversed(),
];

/** The values with which the chart gives the same objects. */
export function helmValues({ id, url, tunnel, rules = [], ...options }: ManifestOptions) {
  const {
    ca,
    credential,
    webhook = true,
    delivery,
    optIn,
    exclude = DEFAULT_EXCLUDED,
    timeoutSeconds,
    paceBindings = false,
    commonLabels,
    aks,
    tunnelProtocol,
  } = options;
  return {
    url: new URL(url).origin,
    clusterId: id,
    urlSecret: parseAdmitPath(url)?.urlSecret,
    ca,
    credential,
    webhook,
    delivery,
    optIn,
    exclude,
    timeoutSeconds,
    paceBindings,
    commonLabels,
    ...(aks && { aks }),
    tunnel: { enabled: Boolean(tunnel), ...(tunnel && { ...tunnel, protocol: tunnelProtocol }) },
    rules: Object.fromEntries(
      rules.map(({ name, namespaceSelector, podSelector, onOutage, requires }) => [
        name,
        { namespaceSelector, podSelector, onOutage, requires },
      ]),
    ),
  };
}
