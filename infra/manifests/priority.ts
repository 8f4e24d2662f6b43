import type {
  V1FlowSchema,
  V1FlowSchemaSpec,
  V1LimitedPriorityLevelConfiguration,
  V1PriorityLevelConfiguration,
} from '@kubernetes/client-node';
import { READER_USER } from '../../functions/reader/identity.ts';
import { BINDING_RESOURCES } from './entries.ts';
import { metadata, NAMESPACE, PACING, READER, REQUESTER, type ReaderIdentity } from './names.ts';
import { DEFAULT_EXCLUDED } from './webhook.ts';

const apiVersion = 'flowcontrol.apiserver.k8s.io/v1';

/** A priority level, and the schema of the same name that sends requests to it. */
const level = (
  name: string,
  limited: V1LimitedPriorityLevelConfiguration,
  flow: Omit<V1FlowSchemaSpec, 'priorityLevelConfiguration'>,
): [V1PriorityLevelConfiguration, V1FlowSchema] => [
  { apiVersion, kind: 'PriorityLevelConfiguration', metadata: metadata(name), spec: { type: 'Limited', limited } },
  { apiVersion, kind: 'FlowSchema', metadata: metadata(name), spec: { priorityLevelConfiguration: { name }, ...flow } },
];

/** A binding holds its seat while it waits for the handler's reads. Sharing a level with them could deadlock. */
export const readerPriority = (credential: ReaderIdentity) =>
  level(
    READER,
    {
      nominalConcurrencyShares: 30,
      lendablePercent: 0,
      // All reads are one flow, so one long queue serves them best.
      limitResponse: { type: 'Queue', queuing: { queues: 1, handSize: 1, queueLengthLimit: 1000 } },
    },
    {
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
  );

const bindingsIn = (namespaces: string[]) => [
  {
    subjects: [{ kind: 'Group', group: { name: 'system:authenticated' } }],
    resourceRules: [{ verbs: ['create'], apiGroups: [''], resources: BINDING_RESOURCES, namespaces }],
  },
];

/** A schema cannot leave namespaces out, so an earlier one sends theirs to the level that the scheduler has anyway. */
const unpaced = (namespaces: string[]): V1FlowSchema => ({
  apiVersion,
  kind: 'FlowSchema',
  metadata: metadata(`${PACING}-excluded`),
  spec: {
    priorityLevelConfiguration: { name: 'workload-high' },
    matchingPrecedence: 699,
    distinguisherMethod: { type: 'ByNamespace' },
    rules: bindingsIn(namespaces),
  },
});

/**
 * A fast scheduler can start more bindings than a busy API server finishes within the webhook's timeout, and those
 * that fail open lose their values. With this they wait their turn in a queue, before that clock starts.
 */
export const bindingPacing = (exclude = DEFAULT_EXCLUDED) => [
  // Before the queue, so that it never holds them.
  ...(exclude.length > 0 ? [unpaced(exclude)] : []),
  ...level(
    PACING,
    {
      // About 20 seats of a default API server's 600, which is within the 25 connections that it keeps to a webhook.
      nominalConcurrencyShares: 10,
      lendablePercent: 0,
      borrowingLimitPercent: 0,
      limitResponse: { type: 'Queue', queuing: { queues: 32, handSize: 4, queueLengthLimit: 1000 } },
    },
    {
      // Ahead of the built-in schema for kube-scheduler.
      matchingPrecedence: 700,
      // So that one namespace's burst does not hold up the others.
      distinguisherMethod: { type: 'ByNamespace' },
      rules: bindingsIn(['*']),
    },
  ),
];
