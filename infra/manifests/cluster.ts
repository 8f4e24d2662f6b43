import type { KubernetesObject } from '@kubernetes/client-node';
import { tokenRequestAccounts } from './accounts.ts';
import { type CredentialType, metadata, NAMESPACE } from './names.ts';
import { readerPriority } from './priority.ts';
import { readerRights } from './rbac.ts';
import { type WebhookOptions, webhookConfiguration } from './webhook.ts';

export interface ManifestOptions extends WebhookOptions {
  credential: CredentialType;
}

/** All that a cluster needs, in the order to apply it: the webhook comes last, once the way back is open. */
export function clusterManifests(options: ManifestOptions): KubernetesObject[] {
  const { credential } = options;
  const namespaced = credential === 'tokenRequest' ? tokenRequestAccounts() : [];
  return [
    ...(namespaced.length > 0 ? [{ apiVersion: 'v1', kind: 'Namespace', metadata: metadata(NAMESPACE) }] : []),
    ...namespaced,
    ...readerRights(credential),
    ...readerPriority(credential),
    webhookConfiguration(options),
  ];
}
