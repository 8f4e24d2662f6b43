// The objects of a handler that runs in the cluster.

import { hash } from 'node:crypto';
import type { KubernetesObject, V1ConfigMap, V1Deployment, V1Secret, V1Service } from '@kubernetes/client-node';
import * as v from 'valibot';
import { type InCluster, InstallSchema, METRICS_PORT } from '../../functions/registry/install.ts';
import type { Install } from '../../functions/registry/schema.ts';
import { HEALTH_PATH } from '../../functions/routes.ts';
import { HANDLER, HANDLER_HOST, HANDLER_TLS, metadata, NAMESPACE, READER } from './names.ts';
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
import { DEFAULT_EXCLUDED } from './webhook.ts';

/** What an option of `inCluster` is when it is not given. A port of 0 is chosen by `portOf`. */
export const IN_CLUSTER_DEFAULTS = {
  image: 'gcr.io/distroless/nodejs24-debian13:nonroot',
  replicas: DEFAULT_REPLICAS,
  port: 0,
  hostNetwork: false,
  certManager: false,
  tolerations: [],
  nodeSelector: {},
  resources: {},
  imagePullSecrets: [],
};

/** The same for the other install options. */
export const INSTALL_DEFAULTS = {
  ...v.parse(InstallSchema, {}),
  exclude: DEFAULT_EXCLUDED,
  paceBindings: false,
  commonLabels: {},
};

/** Left to itself, Node sizes its heap for the machine. */
export const NODE_FLAGS = ['--max-old-space-size=96', '--max-semi-space-size=2'];

export const SCRIPT_KEY = 'handler.mjs';
export const REGISTRY_KEY = 'clusters.json';
const CA_CHECKSUM = 'node-labels/ca-checksum';

/** A private GKE control plane reaches only 443 and 10250. On the node's own network, the kubelet has 10250. */
export const portOf = ({ port, hostNetwork }: InCluster): number => port ?? (hostNetwork ? 9443 : 10250);

export interface HandlerFiles {
  script: string;
  /** This cluster's part of the registry, as text. */
  registry: string;
  /** The CA of the certificate in the Secret. The pods roll when it changes, so that `install` knows when all serve the new one. */
  issuer?: string | undefined;
  /** The Secret's data, if we made it. */
  tls?: Record<string, string> | undefined;
}

const named = (kind: string, apiVersion = 'v1', name = HANDLER) => ({
  apiVersion,
  kind,
  metadata: metadata(name, NAMESPACE),
});

export const HANDLER_CONFIG: V1ConfigMap = named('ConfigMap');
export const HANDLER_DEPLOYMENT: V1Deployment = named('Deployment', 'apps/v1');
export const HANDLER_SECRET: V1Secret = { ...named('Secret', 'v1', HANDLER_TLS), type: 'kubernetes.io/tls' };

/** The CA outlives the certificates that it signs, so a renewal never changes what the API server trusts. */
function certManagerObjects() {
  const [selfSigned, ca] = [`${HANDLER}-self-signed`, `${HANDLER}-ca`];
  const object = (kind: string, name: string, spec: object) => ({ ...named(kind, 'cert-manager.io/v1', name), spec });
  return [
    object('Issuer', selfSigned, { selfSigned: {} }),
    object('Certificate', ca, {
      isCA: true,
      commonName: ca,
      secretName: ca,
      duration: '87600h0m0s',
      privateKey: { rotationPolicy: 'Never' },
      issuerRef: { name: selfSigned },
    }),
    object('Issuer', ca, { ca: { secretName: ca } }),
    object('Certificate', HANDLER_TLS, { secretName: HANDLER_TLS, dnsNames: [HANDLER_HOST], issuerRef: { name: ca } }),
  ];
}

const checksum = (text: string): string => hash('sha256', text);

function deployment(settings: InCluster, files: HandlerFiles, commonLabels: Install['commonLabels']): V1Deployment {
  const { image = IN_CLUSTER_DEFAULTS.image, replicas = DEFAULT_REPLICAS, hostNetwork, certManager } = settings;
  const health = { httpGet: { path: HEALTH_PATH, port: 'https', scheme: 'HTTPS' }, timeoutSeconds: 5 };
  const annotations = {
    'node-labels/checksum': checksum(files.script + files.registry),
    ...(!certManager && { [CA_CHECKSUM]: checksum(files.issuer ?? '') }),
  };
  const container = {
    name: 'handler',
    image,
    args: [...NODE_FLAGS, `/app/${SCRIPT_KEY}`, `--port=${portOf(settings)}`],
    ports: [
      { name: 'https', containerPort: portOf(settings) },
      { name: 'metrics', containerPort: METRICS_PORT },
    ],
    volumeMounts: [
      { name: 'app', mountPath: '/app', readOnly: true },
      { name: 'tls', mountPath: '/etc/node-labels/tls', readOnly: true },
    ],
    readinessProbe: { ...health, periodSeconds: 2, failureThreshold: 5 },
    livenessProbe: { ...health, failureThreshold: 6 },
    resources: resourcesOf(settings),
    securityContext: LOCKED_DOWN,
  };
  // On the node's own network, a node has room for one replica, so a new one may need an old one's place.
  const rollingUpdate = hostNetwork ? { maxSurge: 0, maxUnavailable: 1 } : { maxSurge: 1, maxUnavailable: 0 };
  return {
    ...HANDLER_DEPLOYMENT,
    spec: {
      replicas,
      selector: { matchLabels: podLabels(HANDLER) },
      strategy: { type: 'RollingUpdate', rollingUpdate },
      template: {
        metadata: { labels: { ...commonLabels, ...podLabels(HANDLER) }, annotations },
        spec: {
          ...placement(HANDLER, settings),
          ...(hostNetwork && { hostNetwork }),
          serviceAccountName: READER,
          automountServiceAccountToken: true,
          securityContext: NOT_ROOT,
          volumes: [
            { name: 'app', configMap: { name: HANDLER } },
            { name: 'tls', secret: { secretName: HANDLER_TLS } },
          ],
          containers: [container],
        },
      },
    },
  };
}

/** The ConfigMap is first, and so the last to be deleted: while any of the others is installed, it is. */
export function handlerObjects(
  settings: InCluster,
  files: HandlerFiles,
  commonLabels?: Install['commonLabels'],
): KubernetesObject[] {
  const config: V1ConfigMap = {
    ...HANDLER_CONFIG,
    // Flux would take the script's template strings for its own variables.
    metadata: { ...HANDLER_CONFIG.metadata, annotations: { 'kustomize.toolkit.fluxcd.io/substitute': 'disabled' } },
    data: { [SCRIPT_KEY]: files.script, [REGISTRY_KEY]: files.registry },
  };
  const service: V1Service = {
    ...named('Service'),
    spec: { selector: podLabels(HANDLER), ports: [{ name: 'https', port: 443, targetPort: 'https' }] },
  };
  return [
    config,
    ...(files.tls ? [{ ...HANDLER_SECRET, data: files.tls }] : []),
    ...(settings.certManager ? certManagerObjects() : []),
    criticalQuota(HANDLER, settings),
    service,
    deployment(settings, files, commonLabels),
    disruptionBudget(HANDLER),
  ];
}
