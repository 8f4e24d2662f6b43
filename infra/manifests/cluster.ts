import type { KubernetesObject } from '@kubernetes/client-node';
import { readerPriority } from './priority.ts';
import { readerRights } from './rbac.ts';
import { type WebhookOptions, webhookConfiguration } from './webhook.ts';

export type ManifestOptions = WebhookOptions;

/** All that a cluster needs, in the order to apply it: the webhook comes last, once the way back is open. */
export const clusterManifests = (options: ManifestOptions): KubernetesObject[] => [
  ...readerRights(),
  ...readerPriority(),
  webhookConfiguration(options),
];
