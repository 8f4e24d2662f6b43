import { expect, test } from 'vitest';
import { apply } from '../../infra/kube/apply.ts';
import { podsPath } from '../../infra/kube/paths.ts';
import {
  describeCluster,
  listPods,
  newNamespace,
  schedule,
  scheduledPods,
  useSandbox,
  waitForEvent,
  workload,
} from '../support/cluster.js';
import { ASKS_ZONE, envOf, newPod, REQUIRES_ZONE } from '../support/pods.js';

describeCluster('under best-effort, with the Worker stopped', () => {
  const box = useSandbox({ clusters: [{ install: { delivery: 'best-effort' } }] });

  test('pods still schedule, and a strict namespace gets its pods, with their values, once it is back', async () => {
    const { kube } = box;
    await newNamespace(kube, 'careful', { 'node-labels/mode': 'strict' });
    await box.edge.stop();

    expect(envOf(await schedule(kube, newPod('unserved')))).toEqual({});
    await apply(kube, workload('Deployment', 'careful', { replicas: 2 }));
    await waitForEvent(kube, 'careful', /failed calling webhook "strict-pods/);
    // Its creation succeeds, so the Worker was not called for it.
    await kube.create(podsPath('careful'), newPod('plain', {}));
    await waitForEvent(kube, 'careful', /failed calling webhook "strict-bindings/);
    expect((await listPods(kube, 'careful')).map((pod) => [pod.metadata.name, pod.spec.nodeName])).toEqual([
      ['plain', undefined],
    ]);

    await box.deploy();
    const pods = (await scheduledPods(kube, 'careful', 3)).filter((pod) => pod.metadata.name !== 'plain');
    expect(pods.map((pod) => envOf(pod).ZONE)).toEqual(
      pods.map((pod) => (pod.spec.nodeName === 'kube-08a' ? 'pve-2' : 'pve-1')),
    );
  });

  test('with the Worker stopped, only the creation of a pod that requires a value fails', async () => {
    await box.edge.stop();
    const create = (name, asks) => box.kube.create(podsPath('default'), newPod(name, asks));
    await expect(create('careful', REQUIRES_ZONE)).rejects.toThrow(
      'failed calling webhook "required.injector.node-labels"',
    );
    expect(envOf(await create('easy', { ...ASKS_ZONE, 'node-labels/required': ' ,\n' }))).toEqual({});
  });
});
