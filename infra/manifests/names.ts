import type { V1ObjectMeta } from '@kubernetes/client-node';

export const PRODUCT = 'node-labels-injector';
/** Holds the tunnel and the service accounts, for the clusters that have either. */
export const NAMESPACE = 'node-labels';
export const READER = 'node-labels-reader';
export const MODE_LABEL = 'node-labels/mode';

export const OWNER_LABEL = 'app.kubernetes.io/part-of';

export const metadata = (name: string, namespace?: string): V1ObjectMeta => ({
  name,
  ...(namespace && { namespace }),
  labels: { [OWNER_LABEL]: PRODUCT },
});
