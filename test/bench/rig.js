// One sandbox, and a release of each Worker that is compared on it.
import fs from 'node:fs';
import path from 'node:path';
import { importPKCS8, SignJWT } from 'jose';
import { signingKeySecret } from '../../functions/registry/schema.ts';
import { apply } from '../../infra/kube/apply.ts';
import { NAMESPACES_PATH, NODES_PATH } from '../../infra/kube/paths.ts';
import { admissionConfiguration } from '../../infra/manifests/api-server.ts';
import { buildBundle } from '../../infra/sandbox/bundle.ts';
import { Edge } from '../../infra/sandbox/edge.ts';
import { startWorker } from '../../infra/sandbox/worker.ts';
import { waitFor } from '../../infra/wait.ts';
import { children, poster } from './measure.js';
import { realisticNode } from './objects.js';

export const NODE = realisticNode('large');
export const ADMIT = '/v1/clusters/sandbox-1/admit';

export async function namespace(kube, name, labels) {
  await kube.create(NAMESPACES_PATH, { metadata: { name, labels } });
  await waitFor('the service account', () => kube.find(`${NAMESPACES_PATH}/${name}/serviceaccounts/default`));
  return name;
}

/** The reader's own kind of token, so that the API server does the same work for the floor as for us. */
async function readerToken({ registry, secrets }) {
  const kid = registry.signing.active;
  return new SignJWT({ iss: registry.url, sub: 'reader', aud: 'node-labels:cluster:sandbox-1' })
    .setProtectedHeader({ alg: 'RS256', kid })
    .setExpirationTime('2h')
    .sign(await importPKCS8(secrets[signingKeySecret(kid)], 'RS256'));
}

async function patcherToken(kube) {
  const apiGroup = 'rbac.authorization.k8s.io';
  const metadata = { name: 'patcher' };
  await apply(kube, {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRole',
    metadata,
    rules: [{ apiGroups: [''], resources: ['pods'], verbs: ['get', 'patch'] }],
  });
  const subjects = [{ kind: 'ServiceAccount', name: 'default', namespace: 'default' }];
  await apply(kube, {
    apiVersion: `${apiGroup}/v1`,
    kind: 'ClusterRoleBinding',
    metadata,
    roleRef: { apiGroup, kind: 'ClusterRole', ...metadata },
    subjects,
  });
  return (
    await kube.create(`${NAMESPACES_PATH}/default/serviceaccounts/default/token`, { spec: { expirationSeconds: 7200 } })
  ).status.token;
}

export const withoutLimiter = (bundle) => ({ ...bundle, config: { ...bundle.config, ratelimits: [] } });

/** An edge for each Worker, and the flag by which the API server shows all of them the cluster's token. */
export async function prepareEdges(dir) {
  const names = ['nothing', 'floor', 'readPatch', 'product', 'withLimiter', 'distant'];
  const edges = Object.fromEntries(await Promise.all(names.map(async (name) => [name, await Edge.create()])));
  const [kubeconfig, admission] = ['kubeconfig', 'admission'].map((name) => path.join(dir, `${name}.json`));
  const user = { tokenFile: path.join(dir, 'sandbox-1', 'token') };
  fs.mkdirSync(dir, { recursive: true });
  // On this machine every webhook is one of ours.
  fs.writeFileSync(kubeconfig, JSON.stringify({ apiVersion: 'v1', kind: 'Config', users: [{ name: '*', user }] }));
  fs.writeFileSync(admission, JSON.stringify(admissionConfiguration(kubeconfig)));
  return { edges, tuning: { apiServer: { 'admission-control-config-file': admission } } };
}

export async function buildRig(sandbox, { bundle, edges }) {
  const [{ plane, token }] = sandbox.clusters;
  await plane.kube.create(NODES_PATH, NODE);
  const other = async (name, secrets) => ({
    bundle: withoutLimiter(await buildBundle(path.join(import.meta.dirname, 'workers', `${name}.js`))),
    registry: '',
    secrets,
    vpcServices: { CLUSTER: plane.vpcService },
  });
  const ours = {
    registry: JSON.stringify(sandbox.registry),
    secrets: sandbox.secrets,
    vpcServices: { VPC_SANDBOX_1: plane.vpcService },
  };
  const releases = {
    nothing: await other('nothing', {}),
    floor: await other('floor', { TOKEN: `Bearer ${await readerToken(sandbox)}` }),
    readPatch: await other('read-patch', {
      TOKEN: `Bearer ${await patcherToken(plane.kube)}`,
      NODE_LABELS: JSON.stringify(NODE.metadata.labels),
    }),
    product: { ...ours, bundle: withoutLimiter(bundle) },
    withLimiter: { ...ours, bundle },
  };

  /** A Worker with nothing in front of it, and the process that runs it. */
  async function startBare(release) {
    const before = children();
    const { url, miniflare } = await startWorker(release, () => {});
    const pid = children().find((child) => !before.includes(child));
    return {
      pid,
      post: poster(url, { headers: { authorization: `Bearer ${token}` } }),
      stop: () => miniflare.dispose(),
    };
  }
  return { sandbox, edges, plane, kube: plane.kube, releases, startBare };
}
