import type { V1ObjectMeta } from '@kubernetes/client-node';
import { ACCOUNTS_NAMESPACE, READER_ACCOUNT } from '../../functions/reader/identity.ts';
import type { Cluster } from '../../functions/registry/schema.ts';
import { VERSION } from '../../functions/version.ts';

export type CredentialType = Cluster['credential']['type'];

/** How the handler is known to the cluster. In the cluster, it has its own pod's token. */
export type ReaderIdentity = CredentialType | 'serviceAccount';

export const PRODUCT = 'node-labels-injector';
/** Holds the handler, the tunnel and the service accounts, for the clusters that have any. */
export const NAMESPACE = ACCOUNTS_NAMESPACE;
export const READER = READER_ACCOUNT;
export const REQUESTER = 'node-labels-requester';
/** The name of the handler's Deployment, Service and ConfigMap in a cluster, and of its certificate's Secret. */
export const HANDLER = 'node-labels';
export const HANDLER_TLS = 'node-labels-tls';
export const HANDLER_HOST = `${HANDLER}.${NAMESPACE}.svc`;
export const PACING = 'node-labels-bindings';
export const RBAC_GROUP = 'rbac.authorization.k8s.io';
export const MODE_LABEL = 'node-labels/mode';

export const OWNER_LABEL = 'app.kubernetes.io/part-of';
export const VERSION_LABEL = 'node-labels/version';
/** On the reader's ClusterRole, so that a cluster knows its ID while it has no webhook. */
export const CLUSTER_LABEL = 'node-labels/cluster';

export const metadata = (name: string, namespace?: string, labels: Record<string, string> = {}): V1ObjectMeta => ({
  name,
  ...(namespace && { namespace }),
  labels: { [OWNER_LABEL]: PRODUCT, [VERSION_LABEL]: VERSION, ...labels },
});

/** Our own labels win. */
export const withLabels = <Item extends { metadata?: V1ObjectMeta }>(
  object: Item,
  labels?: Record<string, string>,
): Item => ({ ...object, metadata: { ...object.metadata, labels: { ...labels, ...object.metadata?.labels } } });

export const serviceAccount = (name: string) => ({ kind: 'ServiceAccount', name, namespace: NAMESPACE });
