// When a binding reads the node. The clock and the cluster are the test's own.

import * as v from 'valibot';
import { afterEach, beforeEach, expect, test, vi } from 'vitest';
import { bind } from '../../functions/admission/bind.ts';
import { PolicySchema } from '../../functions/node/policy.ts';
import { ASK, ZONE } from '../support/pods.js';

beforeEach(() => vi.useFakeTimers());
afterEach(() => vi.useRealTimers());

const asking = (source) => ({ [`${ASK}a`]: source, 'node-labels/injected': 'a' });
const NODE = {
  metadata: { name: 'one', labels: { [ZONE]: 'zone-a' } },
  status: { addresses: [{ type: 'InternalIP', address: '10.0.0.1' }] },
};

/** Gives when each read of the node started, when the answer came, and the pod's value. */
async function timeline({ annotations = {}, readMs, policy = {} }) {
  const startMs = Date.now();
  const after = (result) => new Promise((resolve) => setTimeout(resolve, readMs, result));
  const nodeReads = [];
  const reader = {
    podMetadata: () => after({ name: 'web', uid: 'uid', annotations }),
    node(_name, { whole = false } = {}) {
      nodeReads.push(`${whole ? 'whole' : 'metadata'} at ${Date.now() - startMs}`);
      return after(NODE);
    },
  };
  const answer = bind(
    'default',
    { metadata: { name: 'web', uid: 'uid' }, target: { name: 'one' } },
    {
      reader,
      isProven: true,
      policy: v.parse(PolicySchema, policy),
      deadline: { remainingMs: 2000 },
      findRule() {},
      finishLater() {},
    },
  ).then(({ values }) => ({ answerMs: Date.now() - startMs, value: values[0]?.text }));
  await vi.runAllTimersAsync();
  return { nodeReads, ...(await answer) };
}

test.each([
  [
    'a pod that asks for nothing causes no read of the node, also on a busy cluster',
    { readMs: 499 },
    { nodeReads: [], answerMs: 499 },
  ],
  [
    'a pod that asks has its node read after itself',
    { readMs: 50, annotations: asking(ZONE) },
    { nodeReads: ['metadata at 50'], answerMs: 100, value: 'zone-a' },
  ],
  [
    'a pod that needs the whole node has it read once',
    { readMs: 50, annotations: asking('node:internal-ip') },
    { nodeReads: ['whole at 50'], answerMs: 100, value: '10.0.0.1' },
  ],
  [
    'on a slow cluster the reads overlap, so that both are in time',
    { readMs: 1400, annotations: asking(ZONE) },
    { nodeReads: ['metadata at 500'], answerMs: 1900, value: 'zone-a' },
  ],
  [
    'on a slow cluster a pod that asks for nothing does not wait for the node',
    { readMs: 1700 },
    { nodeReads: ['metadata at 500'], answerMs: 1700 },
  ],
  [
    'where every pod gets labels, the node is read at once, and only once',
    { readMs: 1700, annotations: asking(ZONE), policy: { labelAllPods: { zone: ZONE } } },
    { nodeReads: ['metadata at 0'], answerMs: 1700, value: 'zone-a' },
  ],
])('%s', async (_name, given, expected) => {
  expect(await timeline(given)).toEqual(expected);
});
