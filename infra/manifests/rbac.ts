import type { V1ClusterRole, V1ClusterRoleBinding } from '@kubernetes/client-node';
import { READER_USER } from '../../functions/reader/identity.ts';
import type { Delivery } from '../../functions/routes.ts';
import { CLUSTER_LABEL, metadata, RBAC_GROUP, READER, type ReaderIdentity, serviceAccount } from './names.ts';

export interface ReaderNeeds {
  delivery: Delivery;
  hasUnprovenCaller?: boolean | undefined;
}

/** The pod is read for a binding, and as the witness of a caller that proves nothing. */
export const readResources = ({ delivery, hasUnprovenCaller }: ReaderNeeds): string[] =>
  delivery === 'kubelet' && !hasUnprovenCaller ? ['nodes'] : ['nodes', 'pods'];

export const readerRights = (
  id: string,
  credentials: ReaderIdentity[],
  needs: ReaderNeeds,
): [V1ClusterRole, V1ClusterRoleBinding] => [
  {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'ClusterRole',
    metadata: metadata(READER, undefined, { [CLUSTER_LABEL]: id }),
    rules: [{ apiGroups: [''], resources: readResources(needs), verbs: ['get'] }],
  },
  {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: metadata(READER),
    roleRef: { apiGroup: RBAC_GROUP, kind: 'ClusterRole', name: READER },
    subjects: [...new Set(credentials.map((credential) => credential === 'oidc'))].map((isUser) =>
      isUser ? { apiGroup: RBAC_GROUP, kind: 'User', name: READER_USER } : serviceAccount(READER),
    ),
  },
];
