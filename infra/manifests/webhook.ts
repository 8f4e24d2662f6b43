import type {
  V1LabelSelectorRequirement,
  V1MutatingWebhook,
  V1MutatingWebhookConfiguration,
} from '@kubernetes/client-node';
import { MIRROR, REQUEST_PREFIX, REQUIRED } from '../../functions/pod/annotations.ts';
import { MODE_LABEL, metadata, NAMESPACE, PRODUCT } from './names.ts';

/** What the way back to the cluster runs on must never wait for the Worker. */
export const DEFAULT_EXCLUDED = ['kube-system', 'kube-node-lease', NAMESPACE];

export interface WebhookOptions {
  url: string;
  /** PEM, for a Worker whose certificate is not publicly trusted. */
  ca?: string | undefined;
  optIn: boolean;
  exclude?: string[] | undefined;
  timeoutSeconds: number;
}

const ANNOTATIONS = 'object.metadata.annotations';
const ORDINARY = `has(${ANNOTATIONS}) && !('${MIRROR}' in ${ANNOTATIONS})`;
const HAS_REQUIRED = `'${REQUIRED}' in ${ANNOTATIONS} && ${ANNOTATIONS}['${REQUIRED}'].matches('[^,[:space:]]')`;
const REQUIRES = `${ORDINARY} && ${HAS_REQUIRED}`;
const ASKS = `${ORDINARY} && !(${HAS_REQUIRED}) && ${ANNOTATIONS}.exists(k, k.startsWith('${REQUEST_PREFIX}'))`;

const PODS = ['pods'];
export const BINDING_RESOURCES = ['pods/binding', 'bindings'];

export function webhookConfiguration(options: WebhookOptions): V1MutatingWebhookConfiguration {
  const { url, ca, optIn, exclude = DEFAULT_EXCLUDED, timeoutSeconds } = options;
  const mode = (operator: string, ...values: string[]) => ({ key: MODE_LABEL, operator, values });
  const open = optIn ? mode('In', 'on') : mode('NotIn', 'off', 'strict');
  const strict = mode('In', 'strict');
  const called = optIn ? mode('In', 'on', 'strict') : mode('NotIn', 'off');
  const notExcluded =
    exclude.length > 0 ? [{ key: 'kubernetes.io/metadata.name', operator: 'NotIn', values: exclude }] : [];

  const entry = (
    name: string,
    resources: string[],
    namespaces: V1LabelSelectorRequirement,
    failurePolicy: 'Ignore' | 'Fail',
    expression?: string,
  ): V1MutatingWebhook => ({
    name: `${name}.injector.node-labels`,
    clientConfig: { url, ...(ca && { caBundle: Buffer.from(ca).toString('base64') }) },
    rules: [{ apiGroups: [''], apiVersions: ['v1'], operations: ['CREATE'], resources, scope: 'Namespaced' }],
    namespaceSelector: { matchExpressions: [...notExcluded, namespaces] },
    ...(expression && { matchConditions: [{ name: 'asks', expression }] }),
    failurePolicy,
    timeoutSeconds,
    admissionReviewVersions: ['v1'],
    sideEffects: 'None',
    reinvocationPolicy: 'IfNeeded',
  });

  return {
    apiVersion: 'admissionregistration.k8s.io/v1',
    kind: 'MutatingWebhookConfiguration',
    metadata: metadata(PRODUCT),
    // No request matches two entries. A Binding says nothing of its pod, so no condition can pick among them.
    webhooks: [
      entry('pods', PODS, open, 'Ignore', ASKS),
      entry('strict-pods', PODS, strict, 'Fail', ASKS),
      entry('required', PODS, called, 'Fail', REQUIRES),
      entry('bindings', BINDING_RESOURCES, open, 'Ignore'),
      entry('strict-bindings', BINDING_RESOURCES, strict, 'Fail'),
    ],
  };
}
