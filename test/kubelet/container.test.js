import { beforeAll, describe, expect, onTestFinished, test } from 'vitest';
import { nodePath, podPath, podsPath } from '../../infra/kube/paths.ts';
import { waitFor } from '../../infra/wait.ts';
import { bindDuringOutage, createHeld, programs, schedule, useSandbox } from '../support/cluster.js';
import { cli, ok, run } from '../support/command.js';
import { read, scratch, write } from '../support/files.js';
import { wayBack } from '../support/link.js';
import {
  ASK,
  ASKS_ZONE,
  INSTANCE_TYPE,
  isGuarded,
  newPod,
  ON_OUTAGE,
  REQUIRES_ZONE,
  WITH_FILES,
  ZONE,
} from '../support/pods.js';
import { container, ctr, ON_REAL_NODE, outputOf, startKubelet, untilHeld } from './kubelet.js';
import { containerIdOf } from './network.js';

const box = useSandbox({ clusters: [{ caller: 'urlSecret' }] });
beforeAll(() => startKubelet(box.clusters[0].plane, scratch()));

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

test('a merged variable has our value, and then what the container has by a value, a reference or a missing optional one', async () => {
  await box.kube.create('/api/v1/namespaces/default/configmaps', {
    metadata: { name: 'own' },
    data: { list: 'b=$(ZONE)' },
  });
  const from = (key) => ({ valueFrom: { configMapKeyRef: { name: 'own', key, optional: true } } });
  const owns = { plain: { value: 'a=$(ZONE)' }, referred: from('list'), missing: from('none') };
  const containers = Object.entries(owns).map(([name, own]) =>
    container(name, ['sh', '-c', 'echo "$LIST"'], { env: [{ name: 'LIST', ...own }] }),
  );
  const annotations = {
    'env.node-labels/zone': ZONE,
    'template.node-labels/list': 'zone=$(ZONE)',
    'merge.node-labels/list': ',',
  };
  await schedule(box.kube, newPod('merged', annotations, { ...ON_REAL_NODE, containers }));
  const printed = await Promise.all(Object.keys(owns).map((name) => outputOf(box.kube, 'merged', name)));
  expect(printed.flat()).toEqual(['zone=pve-3,a=pve-3', 'zone=pve-3,b=$(ZONE)', 'zone=pve-3,']);
});

test('after its annotations and labels are wiped, a container restarts with its value', async () => {
  const containers = [container('app', ['sh', '-c', 'echo "$ZONE"; sleep 3600'])];
  await schedule(box.kube, newPod('wiped', ASKS_ZONE, { ...ON_REAL_NODE, restartPolicy: 'Always', containers }));
  const at = podPath('default', 'wiped');
  const running = (restarts) =>
    waitFor('the container to run', async () => {
      const pod = await box.kube.call(at);
      return (
        pod.status.containerStatuses[0].restartCount === restarts &&
        pod.status.containerStatuses[0].state.running &&
        pod
      );
    });
  const pod = await running(0);
  await box.kube.mergePatch(at, { metadata: { annotations: null, labels: null } });
  await ctr('tasks', 'kill', '--signal=SIGKILL', containerIdOf(pod));
  await running(1);
  await waitFor('its value', () =>
    read(`/var/log/pods/default_wiped_${pod.metadata.uid}/app/1.log`).endsWith(' pve-3\n'),
  );
  await box.kube.call(at, { method: 'DELETE', query: { gracePeriodSeconds: '0' } });
});

test('a pod that names its node starts with its values, by a projected guard and files, although the caller proves nothing', async () => {
  const containers = [container('app', ['sh', '-c', 'read -r file < /etc/node/zone; echo "$file $ZONE"'])];
  const pod = await box.kube.create(
    podsPath('default'),
    newPod('preset', WITH_FILES, { ...ON_REAL_NODE, nodeName: 'real', containers }),
  );
  expect(pod.spec.volumes.filter(({ name }) => name.startsWith('node-labels'))).toMatchObject([
    { projected: {} },
    { projected: {} },
  ]);
  expect(pod.metadata.annotations['value.node-labels/zone']).toBe('');
  expect(await outputOf(box.kube, 'preset', 'app')).toEqual(['pve-3 pve-3']);
});

test('a program reads a whole file', async () => {
  const asks = {
    ...WITH_FILES,
    [`${ASK}rack`]: `${ZONE} | split "-" -1`,
    'file.node-labels/rackdc.properties': 'dc=$(ZONE)\nrack=$(RACK)\ncost=$$5\n',
  };
  await schedule(
    box.kube,
    newPod('whole', asks, { ...ON_REAL_NODE, containers: [container('app', ['cat', '/etc/node/rackdc.properties'])] }),
  );
  expect(await outputOf(box.kube, 'whole', 'app')).toEqual(['dc=pve-3', 'rack=3', 'cost=$5']);
});

test('files inside a ConfigMap that is mounted read-only arrive, and inside any other such mount they are left out', async () => {
  await box.kube.create('/api/v1/namespaces/default/configmaps', { metadata: { name: 'config' } });
  const volumes = [
    { name: 'config', configMap: { name: 'config' } },
    { name: 'data', emptyDir: {} },
  ];
  const containers = volumes.map(({ name }) =>
    container(name, ['sh', '-c', 'cat /etc/app/node/zone; echo'], {
      volumeMounts: [{ name, mountPath: '/etc/app', readOnly: true }],
    }),
  );
  await schedule(
    box.kube,
    newPod(
      'nested',
      { ...ASKS_ZONE, 'node-labels/mount-path': '/etc/app/node' },
      { ...ON_REAL_NODE, volumes, containers },
    ),
  );
  expect(await outputOf(box.kube, 'nested', 'config')).toEqual(['pve-3']);
  expect((await outputOf(box.kube, 'nested', 'data')).join()).toContain('No such file');
});

test('bound during an outage, a pod that says start does so with its defaults, and one that requires a value waits for repair or the Worker', async () => {
  const spec = { ...ON_REAL_NODE, containers: [container('app', ['sh', '-c', 'cat /etc/node/zone; echo; env'])] };
  const easy = newPod('easy', { ...ASKS_ZONE, 'default.node-labels/zone': 'unknown', [ON_OUTAGE]: 'start' }, spec);
  const careful = { ...REQUIRES_ZONE, ...WITH_FILES };
  await bindDuringOutage(box, [easy, newPod('held', careful, spec), newPod('patient', careful, spec)]);
  expect(await outputOf(box.kube, 'easy', 'app')).toContain('ZONE=unknown');
  await untilHeld(box.kube, ['held', 'patient']);

  const { stdout } = await ok(cli(['repair', 'held', '--dir', box.workerDir, '--kubeconfig', box.kubeconfig]));
  expect(stdout).toMatch(/held +real +starts/);
  expect(await outputOf(box.kube, 'held', 'app')).toEqual(expect.arrayContaining(['pve-3', 'ZONE=pve-3']));
  await box.deploy();
  expect(await outputOf(box.kube, 'patient', 'app')).toEqual(expect.arrayContaining(['pve-3', 'ZONE=pve-3']));
});

const times = (count, make) => Array.from({ length: count }, (_, index) => make(index));

describe.each(['guaranteed', 'kubelet'])('under %s', (delivery) => {
  let link;
  const deploy = () => box.deploy({ vpcServices: { VPC_SANDBOX_1: link.service } });
  const podOf = (name) => box.kube.find(podPath('default', name));
  const reader = (name, spec) =>
    newPod(`${delivery}-${name}`, WITH_FILES, {
      ...ON_REAL_NODE,
      containers: [container('app', ['sh', '-c', 'read -r file < /etc/node/zone; echo "$file $ZONE"'])],
      ...spec,
    });

  beforeAll(async () => {
    link = await wayBack(box.clusters[0].plane);
    await deploy();
    await ok(
      cli(['install', 'sandbox-1', '--delivery', delivery, '--dir', box.workerDir, '--kubeconfig', box.kubeconfig]),
    );
    await waitFor('the delivery', async () =>
      isGuarded(await box.kube.create(podsPath('default'), reader('trial'), { dryRun: 'All' })),
    );
  });

  const OUTAGES = {
    stopped: { count: 32, begin: () => box.edge.stop(), end: deploy },
    cut: {
      count: 18,
      begin: () => Object.assign(link, { isCut: true }),
      end: () => Object.assign(link, { isCut: false }),
    },
  };

  test.for(Object.keys(OUTAGES))(
    'with the Worker or its way back %s, pods wait, and then start by themselves with the right files',
    async (kind, { annotate }) => {
      const pods = times(OUTAGES[kind].count, (index) => reader(`${kind}-${index}`));
      const names = pods.map(({ metadata }) => metadata.name);
      const release = await createHeld(box.kube, pods);
      await OUTAGES[kind].begin();
      await release();
      await untilHeld(box.kube, names);

      await OUTAGES[kind].end();
      const endedMs = Date.now();
      const outputs = await Promise.all(names.map((name) => outputOf(box.kube, name, 'app')));
      expect(outputs).toEqual(names.map(() => ['pve-3 pve-3']));
      // By the kubelet's own record, which has whole seconds.
      const starts = await Promise.all(
        names.map(
          async (name) =>
            Date.parse((await podOf(name)).status.containerStatuses[0].state.terminated.startedAt) - endedMs,
        ),
      );
      await annotate(`the last pod started ${Math.max(...starts) / 1000} s after the end`);
      expect(Math.min(...starts)).toBeGreaterThan(-1000);
      // Three of its reports, which come 10 s apart, and not a fourth.
      expect(Math.max(...starts)).toBeLessThan(39_000);
    },
  );

  test("during an outage a waiting pod can be deleted, evicted and preempted, and a running pod's readiness is reported", async () => {
    const flag = scratch();
    const readinessProbe = { exec: { command: ['test', '-e', '/flag/ready'] }, periodSeconds: 1 };
    const running = reader('running', {
      volumes: [{ name: 'flag', hostPath: { path: flag } }],
      containers: [
        container('app', ['sleep', '600'], { readinessProbe, volumeMounts: [{ name: 'flag', mountPath: '/flag' }] }),
      ],
    });
    await schedule(box.kube, running);
    await waitFor('it to run', async () => (await podOf(running.metadata.name)).status.phase === 'Running');
    // Only one pod on a node can have the port.
    const withPort = {
      containers: [container('app', ['env'], { ports: [{ containerPort: delivery === 'kubelet' ? 9001 : 9002 }] })],
    };
    const victims = [reader('deleted'), reader('evicted'), reader('preempted', withPort)];
    const [deleted, evicted, preempted] = victims.map(({ metadata }) => metadata.name);
    const release = await createHeld(box.kube, victims);
    await box.edge.stop();
    onTestFinished(deploy);
    await release();
    await untilHeld(box.kube, [deleted, evicted, preempted]);

    await box.kube.call(podPath('default', deleted), { method: 'DELETE' });
    await box.kube.create(`${podPath('default', evicted)}/eviction`, {
      apiVersion: 'policy/v1',
      kind: 'Eviction',
      metadata: { name: evicted },
    });
    await schedule(
      box.kube,
      newPod(`${delivery}-urgent`, {}, { ...ON_REAL_NODE, ...withPort, priorityClassName: 'system-cluster-critical' }),
    );
    for (const name of [deleted, evicted, preempted]) await waitFor(`${name} to go`, async () => !(await podOf(name)));
    write(flag, 'ready', '');
    const { status } = await waitFor('readiness', async () => {
      const pod = await podOf(running.metadata.name);
      return pod.status.containerStatuses[0].ready && pod;
    });
    expect(status.conditions).toContainEqual(expect.objectContaining({ type: 'Ready', status: 'True' }));
  });

  test("a pod's own subPath mount of a value is right too", async () => {
    const items = [{ path: 'zone', fieldRef: { fieldPath: "metadata.annotations['value.node-labels/zone']" } }];
    const pod = reader('sub-path', {
      volumes: [{ name: 'own', downwardAPI: { items } }],
      containers: [
        container('app', ['sh', '-c', 'cat /zone; echo'], {
          volumeMounts: [{ name: 'own', mountPath: '/zone', subPath: 'zone' }],
        }),
      ],
    });
    await schedule(box.kube, pod);
    expect(await outputOf(box.kube, pod.metadata.name, 'app')).toEqual(['pve-3']);
  });

  test('a required label that comes late starts its pod, and until then kubectl describe says what it waits for', async () => {
    const [name, label] = [`${delivery}-late`, `example.com/${delivery}`];
    const asks = { [`${ASK}rack`]: label, 'node-labels/required': 'rack' };
    await box.kube.create(
      podsPath('default'),
      newPod(name, asks, { ...ON_REAL_NODE, containers: [container('app', ['env'])] }),
    );
    await waitFor('the cause', async () => {
      const { stdout } = await ok(run(programs.kubectl, ['--kubeconfig', box.kubeconfig, 'describe', 'pod', name]));
      if (stdout.includes(`required value "rack" (from ${label}) is missing on node real`)) return true;
      throw new Error(stdout);
    });
    await box.kube.mergePatch(nodePath('real'), { metadata: { labels: { [label]: 'r7' } } });
    expect(await outputOf(box.kube, name, 'app')).toContain('RACK=r7');
  });
});
