// A cluster joins with no restart, and moves to a token and oidc at a later one.

import fs from 'node:fs';
import path from 'node:path';
import { expect, onTestFinished, test } from 'vitest';
import { Kube } from '../../infra/kube/client.ts';
import { loadKubeconfig } from '../../infra/kube/kubeconfig.ts';
import { isServed } from '../../infra/sandbox/cluster.ts';
import { ControlPlane } from '../../infra/sandbox/control-plane.ts';
import { freePort } from '../../infra/sandbox/ports.ts';
import { Processes } from '../../infra/sandbox/processes.ts';
import { waitFor } from '../../infra/wait.ts';
import { useCloudflare } from '../support/cloudflare.js';
import { describeCluster, programs } from '../support/cluster.js';
import { refusal } from '../support/command.js';
import { Operator } from '../support/deployment.js';
import { read, scratch, write } from '../support/files.js';

describeCluster('a rotation that changes the types', () => {
  const cloudflare = useCloudflare();

  test('leaves no gap, and each step refuses to come too early', async () => {
    const processes = new Processes();
    onTestFinished(() => processes.stop());
    const plane = await ControlPlane.prepare(path.join(scratch(), 'old'));
    await plane.start(programs, processes, processes.failed);
    cloudflare.publicCas = [plane.authority.cert];
    const [operator, hostDir] = [await Operator.init(cloudflare), scratch()];
    operator.env.KUBECONFIG = plane.kubeconfig;
    await operator.ok(
      'cluster',
      'join',
      'prod',
      '--no-restart',
      '--route=public',
      '--kind=other',
      '--host-dir',
      hostDir,
    );

    const { stdout } = await operator.ok('cluster', 'rotate', 'prod', '--caller=token', '--credential=oidc');
    await operator.ok('deploy');
    expect(await operator.run('install', 'prod')).toMatchObject(refusal('not every API server gets through'));
    expect(await operator.run('cluster', 'rotate', 'prod', '--finish')).toMatchObject(refusal('still calls as'));
    await waitFor('the trial to be forgotten', () => isServed(plane));

    // A second API server with the printed flags stands for the restarted one.
    fs.cpSync(path.join(operator.dir, 'secrets/prod'), hostDir, { recursive: true });
    const flags = Object.fromEntries([...stdout.matchAll(/^ +--([\w-]+)=(.*)$/gm)].map((match) => match.slice(1)));
    const port = await freePort();
    processes.start(programs.apiServer, { ...plane.apiServerFlags, ...flags, 'secure-port': port }, scratch());
    const kubeconfig = write(scratch(), 'kubeconfig', read(plane.kubeconfig).replace(`:${plane.port}`, `:${port}`));
    const restarted = { kube: new Kube(loadKubeconfig({ kubeconfig })) };
    await waitFor('the restarted API server', () => isServed(restarted));
    operator.env.KUBECONFIG = kubeconfig;

    async function step(...args) {
      await operator.ok(...args);
      expect(await isServed(restarted), args.join(' ')).toBe(true);
    }
    await step('install', 'prod');
    await step('cluster', 'set', 'prod', '--api-server', `https://127.0.0.1:${port}`);
    await step('deploy');
    await step('cluster', 'rotate', 'prod', '--finish');
    await step('deploy');
    await operator.ok('install', 'prod', '--prune');
    expect(operator.registry.clusters.prod).toMatchObject({
      callers: [{ type: 'token' }],
      credential: { type: 'oidc' },
    });
    expect((await operator.ok('doctor', 'prod')).stdout).toContain("accepts the Worker's oidc credential");
    expect(await restarted.kube.find('/api/v1/namespaces/node-labels/secrets/node-labels-requester')).toBeUndefined();
  }, 240_000);
});
