// What our two Deployments, the tunnel's and the handler's, have in common.

import type { V1PodDisruptionBudget, V1ResourceQuota } from '@kubernetes/client-node';
import { ZONE_LABEL } from '../../functions/kubernetes/names.ts';
import type { PodSettings } from '../../functions/registry/install.ts';
import { metadata, NAMESPACE } from './names.ts';

const PRIORITY = 'system-cluster-critical';

export const DEFAULT_REPLICAS = 2;

export const podLabels = (name: string) => ({ 'app.kubernetes.io/name': name });

/** With `runAsNonRoot` and a seccomp profile on the pod, this passes Pod Security `restricted`. */
export const LOCKED_DOWN = {
  allowPrivilegeEscalation: false,
  readOnlyRootFilesystem: true,
  capabilities: { drop: ['ALL'] },
};

/** The user is the image's: OpenShift refuses a fixed ID. */
export const NOT_ROOT = { runAsNonRoot: true, seccompProfile: { type: 'RuntimeDefault' } };

export const resourcesOf = ({ resources = {} }: PodSettings) =>
  Object.keys(resources).length > 0
    ? resources
    : { requests: { cpu: '50m', memory: '64Mi' }, limits: { memory: '256Mi' } };

/** GKE admits a pod of critical priority only where a quota names that class. */
export const criticalQuota = (name: string, { replicas = DEFAULT_REPLICAS }: PodSettings): V1ResourceQuota => ({
  apiVersion: 'v1',
  kind: 'ResourceQuota',
  metadata: metadata(name, NAMESPACE),
  spec: {
    // With room for a rollout.
    hard: { pods: String(Math.max(10, 2 * replicas)) },
    scopeSelector: { matchExpressions: [{ scopeName: 'PriorityClass', operator: 'In', values: [PRIORITY] }] },
  },
});

export const placement = (name: string, { tolerations = [], nodeSelector, imagePullSecrets = [] }: PodSettings) => ({
  priorityClassName: PRIORITY,
  nodeSelector: { 'kubernetes.io/os': 'linux', ...nodeSelector },
  ...(tolerations.length > 0 && { tolerations }),
  ...(imagePullSecrets.length > 0 && { imagePullSecrets }),
  // Never a hard rule: two replicas on one node are better than one that waits.
  topologySpreadConstraints: ['kubernetes.io/hostname', ZONE_LABEL].map((topologyKey) => ({
    topologyKey,
    maxSkew: 1,
    whenUnsatisfiable: 'ScheduleAnyway',
    labelSelector: { matchLabels: podLabels(name) },
  })),
});

export const disruptionBudget = (name: string): V1PodDisruptionBudget => ({
  apiVersion: 'policy/v1',
  kind: 'PodDisruptionBudget',
  metadata: metadata(name, NAMESPACE),
  spec: { maxUnavailable: 1, selector: { matchLabels: podLabels(name) } },
});
