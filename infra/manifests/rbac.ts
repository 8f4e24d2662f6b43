import type { V1ClusterRole, V1ClusterRoleBinding } from '@kubernetes/client-node';
import { READER_USER } from '../../functions/reader.ts';
import { metadata, READER } from './names.ts';

const GROUP = 'rbac.authorization.k8s.io';

export const readerRights = (): [V1ClusterRole, V1ClusterRoleBinding] => [
  {
    apiVersion: `${GROUP}/v1`,
    kind: 'ClusterRole',
    metadata: metadata(READER),
    rules: [{ apiGroups: [''], resources: ['nodes', 'pods'], verbs: ['get'] }],
  },
  {
    apiVersion: `${GROUP}/v1`,
    kind: 'ClusterRoleBinding',
    metadata: metadata(READER),
    roleRef: { apiGroup: GROUP, kind: 'ClusterRole', name: READER },
    subjects: [{ apiGroup: GROUP, kind: 'User', name: READER_USER }],
  },
];
