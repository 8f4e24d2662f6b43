import fs from 'node:fs';
import path from 'node:path';
import type { V1Pod } from '@kubernetes/client-node';
import * as v from 'valibot';
import { stringify } from 'yaml';
import { NODE, REQUEST_PREFIX } from '../../functions/pod/annotations.ts';
import { type ClusterEntry, InstallSchema, REGISTRY_VERSION, type Signing } from '../../functions/registry/schema.ts';
import { admitPath } from '../../functions/routes.ts';
import { newSecretText, newSigningKey, sha256Hex } from '../deployment/credentials.ts';
import { apply } from '../kube/apply.ts';
import { podsPath } from '../kube/paths.ts';
import { admissionConfiguration, authenticationConfiguration, webhookKubeconfig } from '../manifests/api-server.ts';
import { clusterManifests } from '../manifests/cluster.ts';
import { waitFor } from '../wait.ts';
import { type Bundle, buildBundle } from './bundle.ts';
import { API_SERVER_NAME, ControlPlane, type Tuning } from './control-plane.ts';
import { Edge } from './edge.ts';
import { ZONE_LABEL } from './nodes.ts';
import { Processes } from './processes.ts';
import type { Programs } from './programs.ts';
import type { Release } from './worker.ts';

export interface SandboxOptions {
  dir: string;
  programs: Programs;
  clusters?: number;
  bundle?: Bundle;
  tuning?: Tuning;
  progress?: (line: string) => void;
  /** Gives up the start. */
  signal?: AbortSignal;
}

export interface SandboxCluster {
  id: string;
  plane: ControlPlane;
  webhookUrl: string;
  token: string;
}

export interface Sandbox {
  edge: Edge;
  clusters: [SandboxCluster, ...SandboxCluster[]];
  registry: { version: number; url: string; signing: Signing; clusters: Record<string, ClusterEntry> };
  secrets: Record<string, string>;
  /** Aborts if one of its programs ends. */
  failed: AbortSignal;
  /** Starts a new version of the Worker from `registry` and `secrets` as they are now. */
  deploy(changes?: Partial<Release>): Promise<void>;
  stop(): Promise<void>;
}

const bindingOf = (id: string) => `VPC_${id.toUpperCase().replaceAll('-', '_')}`;

export async function startSandbox(options: SandboxOptions): Promise<Sandbox> {
  const { programs, tuning, progress = () => {} } = options;
  const dir = path.resolve(options.dir);
  fs.mkdirSync(dir, { recursive: true });
  progress('Bundling the Worker');
  const bundle = options.bundle ?? (await buildBundle());
  const edge = await Edge.create();
  const log = fs.createWriteStream(path.join(dir, 'worker.log'));
  edge.on('log', (line) => log.writable && log.write(`${line}\n`));

  const key = newSigningKey();
  const signing = { active: key.publicKey.kid, keys: [key.publicKey] };
  const processes = new Processes();
  const signal = AbortSignal.any([processes.failed, ...(options.signal ? [options.signal] : [])]);
  const prepare = async (number: number): Promise<SandboxCluster> => {
    const id = `sandbox-${number}`;
    return {
      id,
      plane: await ControlPlane.prepare(path.join(dir, id)),
      token: newSecretText(),
      webhookUrl: edge.url + admitPath(id),
    };
  };
  const others = Array.from({ length: (options.clusters ?? 1) - 1 }, (_, index) => prepare(index + 2));
  const sandbox: Sandbox = {
    edge,
    clusters: await Promise.all([prepare(1), ...others]),
    registry: { version: REGISTRY_VERSION, url: edge.url, signing, clusters: {} },
    secrets: { [key.secretName]: key.pem },
    failed: processes.failed,
    deploy: (changes) => {
      const services = sandbox.clusters.map(({ id, plane }) => [
        bindingOf(id),
        { port: plane.port, host: API_SERVER_NAME, ca: plane.authority.cert },
      ]);
      const registry = JSON.stringify(sandbox.registry);
      return edge.deploy({
        bundle,
        registry,
        secrets: sandbox.secrets,
        vpcServices: Object.fromEntries(services),
        ...changes,
      });
    },
    stop: async () => {
      await Promise.all([processes.stop(), edge.stop()]);
      log.end();
    },
  };

  try {
    for (const { id, token } of sandbox.clusters) {
      sandbox.registry.clusters[id] = {
        callers: [{ name: 'sandbox', type: 'token', sha256: sha256Hex(token) }],
        apiServer: { url: `https://${API_SERVER_NAME}`, vpc: { binding: bindingOf(id) } },
      };
    }
    // First, since an API server that cannot fetch the issuer's keys tries again only after ten seconds.
    progress('Starting the Worker');
    await sandbox.deploy();
    progress('Starting etcd, kube-apiserver, kube-scheduler and kube-controller-manager');
    await Promise.all(
      sandbox.clusters.map(async ({ id, plane, token, webhookUrl }) => {
        const kubeconfig = plane.write(
          'webhook.kubeconfig',
          stringify(webhookKubeconfig(edge.url, { tokenFile: plane.write('token', token) })),
        );
        const apiServer = {
          'admission-control-config-file': plane.write('admission.yaml', stringify(admissionConfiguration(kubeconfig))),
          'authentication-config': plane.write(
            'authentication.yaml',
            stringify(authenticationConfiguration({ workerUrl: edge.url, clusterId: id, ca: edge.ca })),
          ),
          ...tuning?.apiServer,
        };
        await plane.start(programs, processes, signal, { ...tuning, apiServer });
        progress(`Installing the webhook in ${id}`);
        for (const object of clusterManifests({ url: webhookUrl, ca: edge.ca, ...v.parse(InstallSchema, {}) })) {
          await apply(plane.kube, object);
        }
        await waitFor(
          `a pod in ${id} to get its values`,
          async () => {
            const pod = await plane.kube.create<V1Pod>(
              podsPath('default'),
              {
                metadata: { name: 'probe', annotations: { [`${REQUEST_PREFIX}zone`]: ZONE_LABEL } },
                spec: { nodeName: 'kube-08a', containers: [{ name: 'probe', image: 'none' }] },
              },
              { dryRun: 'All' },
            );
            return pod.metadata?.annotations?.[NODE];
          },
          { signal },
        );
      }),
    );
    return sandbox;
  } catch (error) {
    await sandbox.stop();
    throw error;
  }
}
