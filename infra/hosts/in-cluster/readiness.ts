// What the handler's Deployment and pods say of why it does not serve.

import type { V1Deployment, V1Pod } from '@kubernetes/client-node';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { Broken } from '../../errors.ts';
import type { Kube } from '../../kube/client.ts';
import { podsPath } from '../../kube/paths.ts';
import { HANDLER, HANDLER_ACCOUNT, NAMESPACE } from '../../manifests/names.ts';

export interface Readiness {
  ready: number;
  wanted: number;
  /** Every replica is of the newest form, and ready. */
  isRolledOut: boolean;
  /** What keeps it from that, if anything says. */
  obstacle?: { check: 'image' | 'pods'; error: Broken } | undefined;
}

const PULL_FAILURES =
  /^(?:ErrImage|ImagePullBackOff|InvalidImageName|ImageInspectError|RegistryUnavailable|SignatureValidationFailed)/;

export const LOGS = `kubectl -n ${NAMESPACE} logs -l app.kubernetes.io/name=${HANDLER}`;
export const PODS_FIX = `See "kubectl -n ${NAMESPACE} describe pods", and "${LOGS}".`;

export function obstacleOf({ status }: V1Deployment, pods: V1Pod[]): Readiness['obstacle'] {
  const ofPods = (cause: string, fix: string) => ({ check: 'pods' as const, error: new Broken(cause, fix) });
  const containers = pods.flatMap((pod) => pod.status?.containerStatuses ?? []);
  const unpulled = containers.find(({ state }) => PULL_FAILURES.test(state?.waiting?.reason ?? ''));
  if (unpulled) {
    const { reason, message = reason } = unpulled.state?.waiting ?? {};
    const fix =
      'Copy the image to a registry that the nodes can reach, and name it by --image or inCluster.image. A private one needs inCluster.imagePullSecrets.';
    return { check: 'image', error: new Broken(`the image ${unpulled.image} cannot be pulled: ${message}`, fix) };
  }
  const refusal = status?.conditions?.find(({ type, status }) => type === 'ReplicaFailure' && status === 'True');
  if (refusal)
    return ofPods(
      `its pods are refused: ${refusal.message}`,
      `Let the namespace ${NAMESPACE} have such pods, in that policy or quota.`,
    );
  const unplaced = pods.flatMap((pod) => pod.status?.conditions ?? []).find(({ reason }) => reason === 'Unschedulable');
  if (unplaced)
    return ofPods(
      `a pod fits no node: ${unplaced.message}`,
      'Make room, or set inCluster.tolerations, nodeSelector or replicas.',
    );
  const waiting = containers
    .map(({ state }) => state?.waiting)
    .find((each) => each && each.reason !== 'ContainerCreating');
  if (!waiting) return undefined;
  const isRoot = /non-root|as root/.test(waiting.message ?? '');
  return ofPods(
    `a pod does not start: ${waiting.reason}: ${waiting.message}`,
    isRoot ? 'Use an image whose user is a number other than 0.' : PODS_FIX,
  );
}

export const handlerPods = (kube: Kube): Promise<V1Pod[]> =>
  Array.fromAsync(kube.list<V1Pod>(podsPath(NAMESPACE), { labelSelector: `app.kubernetes.io/name=${HANDLER}` }));

/** A Deployment does not count its stopping pods, which still answer calls. One that is past its grace period is on a lost node. */
export const isDraining = async (kube: Kube): Promise<boolean> =>
  (await handlerPods(kube)).some(({ metadata }) => new Date(metadata?.deletionTimestamp ?? 0).getTime() > Date.now());

/** A pod's token is for the very account that it started with, and is refused once that has been deleted. */
export async function hasDeadTokens(snapshot: Snapshot): Promise<boolean> {
  const account = (await snapshot.find(HANDLER_ACCOUNT))?.metadata;
  const staying = (await handlerPods(snapshot.kube)).filter(({ metadata }) => !metadata?.deletionTimestamp);
  return staying.some(
    ({ metadata }) => !account || String(metadata?.creationTimestamp) < String(account.creationTimestamp),
  );
}

export async function readinessOf(kube: Kube, deployment: V1Deployment): Promise<Readiness> {
  const { metadata, spec, status = {} } = deployment;
  const { readyReplicas: ready = 0, updatedReplicas, replicas, observedGeneration } = status;
  const wanted = spec?.replicas ?? 1;
  const isRolledOut =
    observedGeneration === metadata?.generation &&
    [ready, updatedReplicas, replicas].every((count) => count === wanted);
  if (isRolledOut) return { ready, wanted, isRolledOut };
  const pods = await handlerPods(kube);
  const obstacle = obstacleOf(
    deployment,
    pods.filter((pod) => !pod.metadata?.deletionTimestamp),
  );
  return { ready, wanted, isRolledOut, obstacle };
}
