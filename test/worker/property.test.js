import * as fc from 'fast-check';
import { expect, test } from 'vitest';
import { allContainers } from '../../infra/kube/environment.ts';
import { ASK, ZONE } from '../support/pods.js';
import { useWorker } from '../support/worker.js';

const worker = useWorker();

const NAMES = ['zone', 'Zone', 'node-pool', 'node_pool', 'a.b', 'rack', 'constructor', '9lives'];
const CONTAINERS = ['a', 'b', 'c', 'd'];
const variableOf = (name) => name.toUpperCase().replaceAll('-', '_');
const name = fc.constantFrom(...NAMES);
const listOf = (item) => fc.array(item, { maxLength: 3 }).map((items) => items.join(' ,\n'));
const fieldRef = (key) => ({ fieldRef: { fieldPath: `metadata.annotations['${key}']` } });

const entry = fc.oneof(
  fc.record({ name: fc.constantFrom('OWN', 'OTHER', ...NAMES.map(variableOf)), value: fc.string() }),
  name.map((n) => ({ name: variableOf(n), valueFrom: fieldRef(`value.node-labels/${n}`) })),
);
const container = fc.record({ env: fc.array(entry, { maxLength: 6 }), future: fc.string() }, { requiredKeys: [] });
const containers = (names, minLength) =>
  fc.array(container, { minLength, maxLength: 2 }).map((all) => all.map((c, i) => ({ name: names[i], ...c })));

const keyed = (prefix, value, minLength = 0) =>
  fc.array(
    fc.tuple(
      name.map((n) => prefix + n),
      value,
    ),
    { minLength, maxLength: 4 },
  );
const maybe = (key, value) => fc.array(fc.tuple(fc.constant(key), value), { maxLength: 1 });
const source = fc.oneof(fc.constantFrom(ZONE, 'example.com/none'), fc.string());

const annotations = fc
  .tuple(
    keyed(ASK, source, 1),
    keyed('value.node-labels/', fc.string()),
    keyed('example.com/', fc.string({ unit: 'grapheme' })),
    maybe('node-labels-exporter.sinextra.dev/containers', listOf(fc.constantFrom(...CONTAINERS))),
    maybe('node-labels/injected', listOf(name)),
    maybe('node-labels/node', fc.constant('old')),
  )
  .map((groups) => Object.fromEntries(groups.flat()));

const pods = fc.record({
  kind: fc.constant('Pod'),
  metadata: fc.record({ annotations, labels: fc.constant({ app: 'web' }) }, { requiredKeys: ['annotations'] }),
  spec: fc.record(
    {
      initContainers: containers(CONTAINERS.slice(2), 0),
      containers: containers(CONTAINERS, 1),
      nodeName: fc.constantFrom('kube-08a', 'nowhere'),
      future: fc.jsonValue({ maxDepth: 2 }),
    },
    { requiredKeys: ['containers'] },
  ),
});

const isOurs = (item) => item.valueFrom !== undefined;

/** The pod less all that we may change: our annotations, our variables, and those that they replace. */
function remainder(pod, replaced) {
  const copy = structuredClone(pod);
  for (const key of Object.keys(copy.metadata.annotations)) {
    if (/^(value\.node-labels\/|node-labels\/(injected|node|missing)$)/.test(key))
      delete copy.metadata.annotations[key];
  }
  for (const each of allContainers(copy)) {
    each.env = (each.env ?? []).filter((item) => !isOurs(item) && !replaced(each.name).includes(item.name));
  }
  return copy;
}

test('for any valid pod the patch applies, touches nothing else, and a second call is empty', async () => {
  let wired = 0;
  const property = fc.asyncProperty(pods, async (generated) => {
    const pod = JSON.parse(JSON.stringify(generated));
    const { object: result, allowed } = await worker.admit(pod);
    expect(allowed).toBe(true);

    const injected = result.metadata.annotations['node-labels/injected']?.split(',') ?? [];
    const listed = pod.metadata.annotations['node-labels-exporter.sinextra.dev/containers']?.match(/\w/g);
    const variablesIn = (containerName) =>
      !listed || listed.includes(containerName) ? injected.map(variableOf).sort() : [];
    for (const { name: containerName, env = [] } of allContainers(result)) {
      const ours = variablesIn(containerName);
      expect(
        env
          .slice(0, ours.length)
          .filter(isOurs)
          .map((item) => item.name),
      ).toEqual(ours);
      expect(env.slice(ours.length).filter((item) => isOurs(item) || ours.includes(item.name))).toEqual([]);
    }
    expect(remainder(result, variablesIn)).toEqual(remainder(pod, variablesIn));
    expect((await worker.admit(result)).patch).toEqual([]);
    if (injected.length > 0) wired++;
  });
  await fc.assert(property, { seed: 1, numRuns: 400 });
  expect(wired).toBeGreaterThan(100);
});
