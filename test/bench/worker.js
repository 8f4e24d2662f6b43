// The Worker alone, called directly. It still reads the real API server.
import { newSecretText, sha256Hex } from '../../infra/deployment/credentials.ts';
import { NODES_PATH, podsPath } from '../../infra/kube/paths.ts';
import { bindingOf, reviewOf } from '../../infra/sandbox/caller.ts';
import { ASK, ZONE } from '../support/pods.js';
import { cpuMs, interleave, load, mapValues, median, sum } from './measure.js';
import { entries, realisticNode, realisticPod, times } from './objects.js';
import { ADMIT, NODE } from './rig.js';

const review = (object) => JSON.stringify(reviewOf(object));

/** A creation as the API server fills it in, and the binding of a pod that is stored. */
async function reviews({ kube }) {
  const pod = await kube.create(podsPath('default'), realisticPod(`pod-${newSecretText().slice(0, 8)}`));
  const filledIn = await kube.create(podsPath('kube-system'), realisticPod('web'), { dryRun: 'All' });
  return { creation: review(filledIn), binding: review(bindingOf(pod, NODE.metadata.name)) };
}

async function spend(worker, body, count, concurrency = 16) {
  const before = cpuMs(worker.pid);
  const { perSecond } = await load(times(count, String), concurrency, async () => {
    const answer = await worker.post(ADMIT, body);
    if (!answer.includes('"patch"')) throw new Error(`no patch in ${answer}`);
  });
  return { cpuMs: (cpuMs(worker.pid) - before) / count, perSecond };
}

async function withWorkers(rig, releases, run) {
  const workers = {};
  try {
    for (const [name, release] of Object.entries(releases)) workers[name] = await rig.startBare(release);
    return await run(workers);
  } finally {
    await Promise.all(Object.values(workers).map((worker) => worker.stop()));
  }
}

const afterColdStart = (rig, releases, rounds, measure) =>
  interleave(releases, rounds, (release) => withWorkers(rig, { release }, (workers) => measure(workers.release)));

export async function cpu(rig, { rounds, scale }) {
  const { floor, product, withLimiter } = rig.releases;
  const bodies = await reviews(rig);
  const warm = {};
  await withWorkers(rig, { floor, product, withLimiter }, async (workers) => {
    for (const [step, body] of Object.entries(bodies)) {
      // Until the compiler has settled.
      for (const worker of Object.values(workers)) await spend(worker, body, Math.ceil(3000 * scale));
      const results = await interleave(workers, 10, (worker) => spend(worker, body, Math.ceil(500 * scale)));
      warm[step] = mapValues(results, (each) => sum(each.map((round) => round.cpuMs)) / each.length);
    }
  });
  const cold = await afterColdStart(
    rig,
    { floor, product },
    rounds,
    async (worker) => (await spend(worker, bodies.binding, 1)).cpuMs,
  );
  return {
    warmMs: warm,
    firstBindingMs: mapValues(cold, median),
    bundleBytes: Buffer.byteLength(product.bundle.script),
  };
}

export async function fleet(rig, { rounds, scale }) {
  const { registry } = rig.sandbox;
  const others = entries(999, (index) => [
    `cluster-${index}`,
    {
      ...registry.clusters['sandbox-1'],
      callers: [{ name: '2026-01-01', type: 'token', sha256: sha256Hex(newSecretText()) }],
      apiServer: {
        url: 'https://kubernetes.default.svc',
        vpc: { binding: `VPC_CLUSTER_${index}`, serviceId: crypto.randomUUID() },
      },
    },
  ]);
  const withClusters = (clusters) => ({
    ...rig.releases.product,
    registry: JSON.stringify({ ...registry, clusters }, null, 2),
  });
  const releases = {
    one: withClusters(registry.clusters),
    thousand: withClusters({ ...others, ...registry.clusters }),
  };
  const { binding } = await reviews(rig);
  const rates = await withWorkers(rig, releases, async (workers) => {
    // Every cluster has called once, so the Worker holds all their entries.
    for (const id of Object.keys(others)) await workers.thousand.post(`/v1/clusters/${id}/admit`, '').catch(() => {});
    for (const worker of Object.values(workers)) await spend(worker, binding, Math.ceil(2000 * scale));
    return interleave(
      workers,
      2 * rounds,
      async (worker) => (await spend(worker, binding, Math.ceil(500 * scale))).perSecond,
    );
  });
  const starts = await afterColdStart(rig, releases, 2 * rounds, (worker) => cpuMs(worker.pid));
  return { perSecond: mapValues(rates, median), rounds: rates, startUpMs: mapValues(starts, median) };
}

/** Each starts large enough that the fixed cost of a request does not hide the growth. */
const GROWTH = {
  containers: [50, (containers) => realisticPod('web', { containers })],
  variables: [300, (variables) => realisticPod('web', { variables })],
  requests: [
    150,
    (count) => realisticPod('web', { annotations: entries(count, (index) => [`${ASK}v${index}`, ZONE]) }),
  ],
  nodeLabels: [
    500,
    async (labels, { kube }) => {
      const { metadata } = await kube.create(NODES_PATH, realisticNode(`labels-${labels}`, { labels }));
      return realisticPod('web', {
        nodeName: metadata.name,
        annotations: { [`${ASK}all`]: '*', [`${ASK}custom`]: 'node:custom-labels' },
      });
    },
  ],
};

export const growth = (rig, { rounds, scale }) =>
  withWorkers(rig, { product: rig.releases.product }, async ({ product }) => {
    const results = {};
    for (const [name, [size, make]] of Object.entries(GROWTH)) {
      const bodies = { small: review(await make(size, rig)), large: review(await make(10 * size, rig)) };
      const spent = await interleave(
        bodies,
        rounds,
        async (body) => (await spend(product, body, Math.ceil(40 * scale), 1)).cpuMs,
      );
      results[name] = { size, smallMs: median(spent.small), largeMs: median(spent.large) };
    }
    return results;
  });
