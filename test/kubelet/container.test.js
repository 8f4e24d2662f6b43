import { expect, test } from 'vitest';
import { schedule, useSandbox } from '../support/cluster.js';
import { ASK, ASKS_ZONE, INSTANCE_TYPE, newPod } from '../support/pods.js';
import { container, ON_REAL_NODE, outputOf, useKubelet } from './kubelet.js';

const box = useSandbox();
useKubelet(box);

test('env prints the values in an init container and in a main one', async () => {
  const spec = {
    ...ON_REAL_NODE,
    initContainers: [container('setup', ['env'])],
    containers: [container('app', ['env'])],
  };
  await schedule(box.kube, newPod('plain', { ...ASKS_ZONE, [`${ASK}node-pool`]: INSTANCE_TYPE }, spec));
  for (const name of ['setup', 'app']) {
    expect(await outputOf(box.kube, 'plain', name)).toEqual(
      expect.arrayContaining(['ZONE=pve-3', 'NODE_POOL=bare-metal']),
    );
  }
});
