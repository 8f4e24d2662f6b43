import path from 'node:path';
import { beforeAll, expect, test } from 'vitest';
import { nodePath, podPath } from '../../infra/kube/paths.ts';
import {
  bindDuringOutage,
  describeCluster,
  listPods,
  newNamespace,
  onNode,
  schedule,
  useSandbox,
} from '../support/cluster.js';
import { cli } from '../support/command.js';
import { ASK, ASKS_ZONE, envOf, INSTANCE_TYPE, newPod, REQUIRES_ZONE } from '../support/pods.js';

describeCluster('node-labels repair', () => {
  const box = useSandbox({ clusters: [{ policy: { deny: [INSTANCE_TYPE] } }] });
  const podOf = (name, namespace = 'default') => box.kube.call(podPath(namespace, name));

  async function repair(...args) {
    const cwd = path.join(path.dirname(box.kubeconfig), '../worker');
    const { status, stdout, stderr } = await cli(['repair', ...args, '-o', 'json'], {
      cwd,
      env: { KUBECONFIG: box.kubeconfig },
    });
    const pods = stdout ? JSON.parse(stdout).pods : [];
    return { status, stderr, pods, results: Object.fromEntries(pods.map(({ name, result }) => [name, result])) };
  }

  beforeAll(async () => {
    const here = (name, asks) => newPod(name, asks, onNode('kube-08a'));
    await newNamespace(box.kube, 'other');
    await schedule(box.kube, here('served'));
    await bindDuringOutage(box, [
      here('defaulted', { ...ASKS_ZONE, [`${ASK}type`]: INSTANCE_TYPE, 'default.node-labels/zone': 'unknown' }),
      here('held', REQUIRES_ZONE),
      here('lacking', { [`${ASK}rack`]: 'rack', 'node-labels/required': 'rack' }),
      here('same', { ...ASKS_ZONE, 'default.node-labels/zone': 'pve-2' }),
      here('plain', {}),
    ]);
    await schedule(box.kube, here('unwired'), 'other');
    await schedule(box.kube, here('system'), 'kube-system');
  });

  const NEEDS = { defaulted: 'restart', held: 'starts', lacking: 'blocked', same: 'repaired' };

  test('a dry run says what each pod needs, in every namespace, and writes nothing', async () => {
    const before = await listPods(box.kube);
    const { status, results, pods } = await repair('--all', '--dry-run');
    expect({ status, results }).toEqual({ status: 1, results: { ...NEEDS, unwired: 'recreate', system: 'recreate' } });
    expect(pods.find(({ name }) => name === 'system').detail).toContain('not called for its namespace');
    expect(await listPods(box.kube)).toEqual(before);
  });

  test("it writes the values under the cluster's own policy, and leaves a pod held while its value is missing", async () => {
    expect((await repair('--all', '-n', 'default')).results).toEqual(NEEDS);
    expect(envOf(await podOf('defaulted'))).toEqual({ TYPE: '', ZONE: 'pve-2' });
    expect((await podOf('defaulted')).metadata.annotations['node-labels/missing']).toBe('type=withheld');
    expect(envOf(await podOf('held'))).toEqual({ NODE_LABELS_NODE: 'kube-08a', ZONE: 'pve-2' });
    expect(envOf(await podOf('lacking'))).toEqual({ NODE_LABELS_NODE: '', RACK: '' });

    await box.kube.mergePatch(nodePath('kube-08a'), { metadata: { labels: { rack: 'r1' } } });
    expect(await repair('lacking', '--cluster', 'sandbox-1')).toMatchObject({
      status: 0,
      results: { lacking: 'starts' },
    });
    expect(envOf(await podOf('lacking')).RACK).toBe('r1');
    expect(await repair('--all', '-n', 'default')).toMatchObject({ status: 0, pods: [] });
  });

  test.each([
    [['nobody'], 'pods "nobody" not found'],
    [[], 'name one pod, or pass --all'],
    [['held', '--cluster', 'prod'], 'leads to the cluster "sandbox-1"'],
    [['held', '--dir', 'misspelt'], 'there is no clusters.json'],
    [['held', '--dir', process.cwd()], 'has no cluster "sandbox-1"'],
    [['--all', '-n', 'nope'], 'namespaces "nope" not found'],
  ])('%j is an error', async (args, message) => {
    expect(await repair(...args)).toMatchObject({ status: 1, stderr: expect.stringContaining(message) });
  });
});
