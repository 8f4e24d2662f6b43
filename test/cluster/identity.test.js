// An ID is one cluster.

import path from 'node:path';
import { afterAll, beforeAll, expect, test } from 'vitest';
import { CLUSTER_ROLES_PATH } from '../../infra/kube/paths.ts';
import { ControlPlane } from '../../infra/sandbox/control-plane.ts';
import { Processes } from '../../infra/sandbox/processes.ts';
import { waitFor } from '../../infra/wait.ts';
import { useCloudflare } from '../support/cloudflare.js';
import { describeCluster, programs } from '../support/cluster.js';
import { refusal } from '../support/command.js';
import { Operator } from '../support/deployment.js';
import { scratch } from '../support/files.js';

describeCluster('two clusters and one ID', () => {
  const cloudflare = useCloudflare();
  const processes = new Processes();
  let planes;
  let operator;

  beforeAll(async () => {
    planes = await Promise.all(['one', 'two'].map((name) => ControlPlane.prepare(path.join(scratch(), name))));
    await Promise.all(planes.map((plane) => plane.start(programs, processes, processes.failed)));
    cloudflare.publicCas = planes.map(({ authority }) => authority.cert);
    operator = await Operator.init(cloudflare);
    await operator.ok(
      'cluster',
      'join',
      'prod',
      '--no-restart',
      '--route=public',
      '--kubeconfig',
      planes[0].kubeconfig,
    );
  });
  afterAll(() => processes.stop());

  test.each([
    ['by the UID that it recorded', () => {}],
    ['by asking the Worker, for an entry that has none', ({ clusters }) => delete clusters.prod.uid],
  ])('join refuses the ID for another cluster %s, and changes nothing', async (_name, change) => {
    const folder = operator.copy();
    folder.edit(change);
    const files = folder.snapshot();
    expect(await folder.run('cluster', 'join', 'prod', '--kubeconfig', planes[1].kubeconfig)).toMatchObject(
      refusal('in use for another cluster'),
    );
    expect([folder.snapshot(), await planes[1].kube.find(`${CLUSTER_ROLES_PATH}/node-labels-reader`)]).toEqual([
      files,
      undefined,
    ]);
  });

  test.each([
    ['install', 'prod'],
    ['uninstall', 'prod'],
    ['repair', '--all', '--cluster=prod'],
    ['cluster', 'remove', 'prod'],
  ])('%s refuses the other cluster too', async (...command) => {
    expect(await operator.copy().run(...command, '--kubeconfig', planes[1].kubeconfig)).toMatchObject(
      refusal('is not the cluster that joined as prod'),
    );
  });

  test('doctor fails where the Worker reads another cluster, although the nodes have the same names', async () => {
    const flags = ['prod', '--kubeconfig', planes[1].kubeconfig];
    await operator.copy().ok('install', ...flags, '--force');
    const failed = await waitFor('the webhook', async () => {
      const last = JSON.parse((await operator.run('doctor', ...flags, '-ojson')).stdout).clusters[0].links.at(-1);
      return last.link !== 'call' && last;
    });
    expect(failed).toMatchObject({
      link: 'way-back',
      ok: false,
      detail: expect.stringContaining('reads another cluster'),
    });
    await operator.ok('doctor', 'prod', '--kubeconfig', planes[0].kubeconfig);
  });
});
