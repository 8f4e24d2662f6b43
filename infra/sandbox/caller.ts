// The API server's side of an admission call, for use with the stand-in.
import { randomUUID } from 'node:crypto';
import type { KubernetesObject, V1Binding, V1Pod } from '@kubernetes/client-node';
import type { Operation } from 'rfc6902';

export const reviewOf = (object: KubernetesObject, namespace = 'default') => ({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: {
    uid: randomUUID(),
    kind: { group: '', version: 'v1', kind: object.kind },
    operation: 'CREATE',
    namespace,
    object,
  },
});

/** As the scheduler makes it. */
export const bindingOf = ({ metadata }: V1Pod, node: string): V1Binding => ({
  apiVersion: 'v1',
  kind: 'Binding',
  metadata: { name: metadata?.name, namespace: metadata?.namespace, uid: metadata?.uid },
  target: { kind: 'Node', name: node },
});

export const decodePatch = (patch: string | undefined): Operation[] =>
  patch ? JSON.parse(Buffer.from(patch, 'base64').toString()) : [];

/** The pod as the API server stores it after a binding. */
export function bound(pod: V1Pod, { metadata, target }: V1Binding): V1Pod {
  const merged = (field: 'annotations' | 'labels') =>
    metadata?.[field] && { [field]: { ...pod.metadata?.[field], ...metadata[field] } };
  return {
    ...pod,
    metadata: { ...pod.metadata, ...merged('annotations'), ...merged('labels') },
    spec: { containers: [], ...pod.spec, nodeName: target.name },
  };
}
