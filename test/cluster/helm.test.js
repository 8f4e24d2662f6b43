// What real Helm does to the namespace, also to one that the chart of 0.2.0 made.

import { afterAll, beforeAll, describe, expect, inject, test } from 'vitest';
import { namespacePath } from '../../infra/kube/paths.ts';
import { ControlPlane } from '../../infra/sandbox/control-plane.ts';
import { Processes } from '../../infra/sandbox/processes.ts';
import { programs } from '../support/cluster.js';
import { ok, run } from '../support/command.js';
import { scratch } from '../support/files.js';

const releases = inject('releases');
const OLD_CHART = 'test/formats/0.2/chart.tgz';
const CHART = 'infra/chart';
const NAMESPACE = namespacePath('node-labels');
const PROTECTION = {
  'helm.sh/resource-policy': 'keep',
  'argocd.argoproj.io/sync-options': 'Prune=false,Delete=false',
  'kustomize.toolkit.fluxcd.io/prune': 'disabled',
};

const IN_CLUSTER = '--set=inCluster.enabled=true';
const WORKER = '--set=url=https://labels.example.com,clusterId=prod,webhook=false';
const TUNNEL = `${WORKER},tunnel.enabled=true`;

describe.skipIf(!programs || !releases).each(['helm3', 'helm4'])('%s keeps the namespace', (version) => {
  const processes = new Processes();
  let plane;
  const helm = (...args) => ok(run(releases[version], [...args, '--kubeconfig', plane.kubeconfig]));

  async function expectKept() {
    const { metadata, status } = await plane.kube.call(NAMESPACE);
    expect(status.phase).toBe('Active');
    expect(metadata.annotations).toMatchObject(PROTECTION);
    expect(await plane.kube.find(`${NAMESPACE}/secrets/mirror-login`)).toBeDefined();
  }

  beforeAll(async () => {
    plane = await ControlPlane.prepare(scratch());
    await plane.start(programs, processes, processes.failed);
  });
  afterAll(() => processes.stop());

  test('that it made, at uninstall', async () => {
    await helm('install', 'labels', CHART, TUNNEL);
    await plane.kube.create(`${NAMESPACE}/secrets`, { metadata: { name: 'mirror-login' } });
    await helm('uninstall', 'labels');
    await expectKept();
  });

  test.each([
    ['createNamespace=false', IN_CLUSTER, `${IN_CLUSTER},createNamespace=false`],
    ['the tunnel turned off', TUNNEL, WORKER],
  ])('on the upgrade from 0.2.0 with %s, and at the uninstall after it', async (_name, before, after) => {
    // 0.2.0 adopts the namespace that the last test left. With no protection, it is as 0.2.0 would make it.
    const annotations = Object.fromEntries(Object.keys(PROTECTION).map((key) => [key, null]));
    await plane.kube.mergePatch(NAMESPACE, { metadata: { annotations } });
    await helm('install', 'labels', OLD_CHART, before);
    await helm('upgrade', 'labels', CHART, after);
    await expectKept();
    await helm('uninstall', 'labels');
    await expectKept();
  });

  test('for a release of another name, also through a rollback to values that do not need it', async () => {
    await helm('install', 'other', CHART, WORKER);
    await helm('upgrade', 'other', CHART, TUNNEL);
    expect(await plane.kube.find('/apis/apps/v1/namespaces/node-labels/deployments/cloudflared')).toBeDefined();
    await helm('rollback', 'other', '1');
    await helm('uninstall', 'other');
    await expectKept();
  });
});
