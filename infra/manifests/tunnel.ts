import type { V1Deployment, V1NetworkPolicy, V1PodDisruptionBudget, V1ResourceQuota } from '@kubernetes/client-node';
import type { Install } from '../../functions/registry/schema.ts';
import { metadata, NAMESPACE } from './names.ts';
import {
  criticalQuota,
  DEFAULT_REPLICAS,
  disruptionBudget,
  LOCKED_DOWN,
  NOT_ROOT,
  placement,
  podLabels,
  resourcesOf,
} from './pods.ts';

const NAME = 'cloudflared';
const IMAGE = 'docker.io/cloudflare/cloudflared:2026.8.2';
const READY_PORT = 2000;
const TUNNEL_CA_DIR = '/etc/cluster-ca';
/** For `caPool`, where the tunnel has a public hostname. */
export const TUNNEL_CA_FILE = `${TUNNEL_CA_DIR}/ca.crt`;

const labels = podLabels(NAME);
const selector = { matchLabels: labels };

export interface TunnelContext extends Pick<Install, 'commonLabels'> {
  /** Workers VPC needs QUIC. Left to choose, cloudflared falls back to HTTP/2, and is Ready while every read fails. */
  tunnelProtocol?: 'quic' | undefined;
}

/** The Worker's way to a private API server. */
export const tunnelObjects = (
  { secret, image = IMAGE, ...settings }: NonNullable<Install['tunnel']>,
  { commonLabels, tunnelProtocol }: TunnelContext = {},
): [V1ResourceQuota, V1NetworkPolicy, V1Deployment, V1PodDisruptionBudget] => [
  criticalQuota(NAME, settings),
  // The metrics port also serves profiles and the tunnel's configuration. No policy shuts out the pod's own node, so probes pass.
  {
    apiVersion: 'networking.k8s.io/v1',
    kind: 'NetworkPolicy',
    metadata: metadata(NAME, NAMESPACE),
    spec: { podSelector: selector, policyTypes: ['Ingress'] },
  },
  {
    apiVersion: 'apps/v1',
    kind: 'Deployment',
    metadata: metadata(NAME, NAMESPACE),
    spec: {
      replicas: settings.replicas ?? DEFAULT_REPLICAS,
      selector,
      template: {
        metadata: { labels: { ...commonLabels, ...labels } },
        spec: {
          ...placement(NAME, settings),
          automountServiceAccountToken: false,
          securityContext: NOT_ROOT,
          volumes: [{ name: 'cluster-ca', configMap: { name: 'kube-root-ca.crt' } }],
          containers: [
            {
              name: NAME,
              image,
              args: [
                'tunnel',
                '--no-autoupdate',
                '--edge-ip-version',
                'auto',
                '--metrics',
                `0.0.0.0:${READY_PORT}`,
                ...(tunnelProtocol ? ['--protocol', tunnelProtocol] : []),
                'run',
              ],
              env: [{ name: 'TUNNEL_TOKEN', valueFrom: { secretKeyRef: { name: secret, key: 'token' } } }],
              volumeMounts: [{ name: 'cluster-ca', mountPath: TUNNEL_CA_DIR, readOnly: true }],
              // With UDP blocked, it tries QUIC for about 140 s before it falls back to HTTP/2.
              startupProbe: { httpGet: { path: '/ready', port: READY_PORT }, periodSeconds: 5, failureThreshold: 48 },
              readinessProbe: { httpGet: { path: '/ready', port: READY_PORT } },
              livenessProbe: { httpGet: { path: '/ready', port: READY_PORT }, failureThreshold: 6 },
              resources: resourcesOf(settings),
              securityContext: LOCKED_DOWN,
            },
          ],
        },
      },
    },
  },
  disruptionBudget(NAME),
];
