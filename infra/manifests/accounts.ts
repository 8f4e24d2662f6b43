import type { V1Role, V1RoleBinding, V1Secret, V1ServiceAccount } from '@kubernetes/client-node';
import { metadata, NAMESPACE, RBAC_GROUP, READER, REQUESTER, serviceAccount } from './names.ts';

export const accountObject = (name: string): V1ServiceAccount => ({
  apiVersion: 'v1',
  kind: 'ServiceAccount',
  metadata: metadata(name, NAMESPACE),
  automountServiceAccountToken: false,
});

/** The cluster fills in the token, so the manifest holds no secret. */
export const requesterSecret = (): V1Secret => ({
  apiVersion: 'v1',
  kind: 'Secret',
  metadata: { ...metadata(REQUESTER, NAMESPACE), annotations: { 'kubernetes.io/service-account.name': REQUESTER } },
  type: 'kubernetes.io/service-account-token',
});

/** For `tokenRequest`: the reader, and an account whose long-lived token may only ask for the reader's. */
export const tokenRequestAccounts = (): [V1ServiceAccount, V1ServiceAccount, V1Secret, V1Role, V1RoleBinding] => [
  accountObject(READER),
  accountObject(REQUESTER),
  requesterSecret(),
  {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'Role',
    metadata: metadata(REQUESTER, NAMESPACE),
    rules: [{ apiGroups: [''], resources: ['serviceaccounts/token'], resourceNames: [READER], verbs: ['create'] }],
  },
  {
    apiVersion: `${RBAC_GROUP}/v1`,
    kind: 'RoleBinding',
    metadata: metadata(REQUESTER, NAMESPACE),
    roleRef: { apiGroup: RBAC_GROUP, kind: 'Role', name: REQUESTER },
    subjects: [serviceAccount(REQUESTER)],
  },
];
