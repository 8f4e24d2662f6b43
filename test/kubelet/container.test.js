import { expect, test } from 'vitest';
import { podPath } from '../../infra/kube/paths.ts';
import { waitFor } from '../../infra/wait.ts';
import { bindDuringOutage, schedule, useSandbox } from '../support/cluster.js';
import { cli, ok } from '../support/command.js';
import { ASK, ASKS_ZONE, INSTANCE_TYPE, newPod, REQUIRES_ZONE } from '../support/pods.js';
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

test('the files, a composed variable and a value in the command arrive, without root or a writable file system', async () => {
  const text = 'it\'s "$(ZONE)" зона';
  const asks = {
    ...REQUIRES_ZONE,
    [`${ASK}rack`]: 'rack',
    'default.node-labels/rack': text,
    'node-labels/mount-path': '/etc/node',
  };
  const securityContext = { runAsUser: 1000, readOnlyRootFilesystem: true };
  const files = 'cat /etc/node/zone; echo; cat /etc/node/rack; echo; touch /etc/node/new 2>&1';
  const containers = [
    container('files', ['sh', '-c', files], { securityContext }),
    container('composed', ['env'], { securityContext, env: [{ name: 'PLACE', value: 'zone=$(ZONE)' }] }),
    container('command', ['echo', '--zone=$(ZONE)', '--rack=$(RACK)'], { securityContext }),
  ];
  await schedule(box.kube, newPod('rich', asks, { ...ON_REAL_NODE, containers }));
  expect(await outputOf(box.kube, 'rich', 'files')).toEqual([
    'pve-3',
    text,
    expect.stringContaining('Read-only file system'),
  ]);
  expect(await outputOf(box.kube, 'rich', 'composed')).toEqual(
    expect.arrayContaining(['PLACE=zone=pve-3', `RACK=${text}`]),
  );
  expect(await outputOf(box.kube, 'rich', 'command')).toEqual([`--zone=pve-3 --rack=${text}`]);
});

test('bound during an outage, a pod starts with its defaults, and one that requires a value waits for repair', async () => {
  const spec = { ...ON_REAL_NODE, containers: [container('app', ['env'])] };
  const easy = newPod('easy', { ...ASKS_ZONE, 'default.node-labels/zone': 'unknown' }, spec);
  await bindDuringOutage(box, [easy, newPod('held', REQUIRES_ZONE, spec)]);
  expect(await outputOf(box.kube, 'easy', 'app')).toContain('ZONE=unknown');
  await waitFor('the kubelet to refuse the container', async () => {
    const { status } = await box.kube.call(podPath('default', 'held'));
    return status.containerStatuses[0].state.waiting.message.includes('missing value for NODE_LABELS_NODE');
  });

  const { stdout } = await ok(cli(['repair', 'held', '--kubeconfig', box.kubeconfig]));
  expect(stdout).toMatch(/held +real +starts/);
  expect(await outputOf(box.kube, 'held', 'app')).toContain('ZONE=pve-3');
});
