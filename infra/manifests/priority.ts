import type { V1FlowSchema, V1PriorityLevelConfiguration } from '@kubernetes/client-node';
import { READER_USER } from '../../functions/reader.ts';
import { type CredentialType, metadata, NAMESPACE, READER, REQUESTER } from './names.ts';

const apiVersion = 'flowcontrol.apiserver.k8s.io/v1';

/** A binding holds its seat while it waits for the Worker's reads. Sharing a level with them could deadlock. */
export const readerPriority = (credential: CredentialType): [V1PriorityLevelConfiguration, V1FlowSchema] => [
  {
    apiVersion,
    kind: 'PriorityLevelConfiguration',
    metadata: metadata(READER),
    spec: {
      type: 'Limited',
      limited: {
        nominalConcurrencyShares: 30,
        lendablePercent: 0,
        // All reads are one flow, so one long queue serves them best.
        limitResponse: { type: 'Queue', queuing: { queues: 1, handSize: 1, queueLengthLimit: 1000 } },
      },
    },
  },
  {
    apiVersion,
    kind: 'FlowSchema',
    metadata: metadata(READER),
    spec: {
      priorityLevelConfiguration: { name: READER },
      // Ahead of the built-in schemas for service accounts and for everyone else.
      matchingPrecedence: 600,
      rules: [
        {
          subjects:
            credential === 'oidc'
              ? [{ kind: 'User', user: { name: READER_USER } }]
              : [READER, REQUESTER].map((name) => ({
                  kind: 'ServiceAccount',
                  serviceAccount: { name, namespace: NAMESPACE },
                })),
          resourceRules: [{ verbs: ['*'], apiGroups: [''], resources: ['*'], clusterScope: true, namespaces: ['*'] }],
        },
      ],
    },
  },
];
