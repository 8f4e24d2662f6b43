// What only the host in a cluster does, on its real bundle.

import { beforeEach, expect, inject, test } from 'vitest';
import { RATE_LIMITS, RATE_WINDOW_MS, RateLimiter } from '../../functions/hosts/in-cluster/rate-limiter.ts';
import { reviewOf } from '../../infra/sandbox/caller.ts';
import { read, write } from '../support/files.js';
import { ASK, ASKS_ZONE, envOf, newPod, ZONE } from '../support/pods.js';
import { waitFor } from '../support/wait.js';
import { useWorker } from '../support/worker.js';

const rules = {
  bad: { podSelector: { matchLabels: { a: 'b' } }, values: { zone: `${ZONE} | shout` } },
  good: { podSelector: { matchLabels: { a: 'b' } }, values: { zone: ZONE } },
};
const handler = useWorker(false);
beforeEach(() => handler.deploy({ registry: { rules } }));

const byRule = (rule) => ({ route: { delivery: 'guaranteed', rule } });

test('a token counts for nothing: a pod that names its node is not read for', async () => {
  const { object, auditAnnotations } = await handler.admit(newPod('web', ASKS_ZONE, { nodeName: 'kube-08a' }));
  expect([envOf(object).ZONE, auditAnnotations.caller, handler.api.requests]).toEqual(['', 'anyone', []]);
});

test.each([
  ['new', 'does not have the rule new yet'],
  ['bad', 'shout'],
])('a call for the rule %s fails with a Status that says why', async (rule, words) => {
  const reply = await handler.post(reviewOf(newPod('web')), byRule(rule));
  expect([reply.status, await reply.json()]).toMatchObject([
    503,
    { kind: 'Status', message: expect.stringContaining(words) },
  ]);
});

test('an old replica does not drop a rule that a new one has applied', async () => {
  const { object } = await handler.admit(newPod('web', {}), byRule('good'));
  await handler.deploy();
  const reply = await handler.post(reviewOf(object), { route: { delivery: 'guaranteed' } });
  expect([reply.status, (await reply.json()).message]).toEqual([
    503,
    expect.stringContaining('the rule good, which the pod carries'),
  ]);
});

test('a wrong policy stops it at the start, with the cause', async () => {
  await handler.deploy({ clusters: { main: handler.entry({ policy: { deny: ['not a label'] } }) } });
  expect(await handler.process.ended).toMatchObject({ status: 1, stdout: expect.stringContaining('policy.deny.0') });
});

test('it reads its token again as that changes', async () => {
  const binding = await handler.pending(newPod('web'));
  write(handler.dir, 'token', 'second\n');
  await waitFor(
    'the new token',
    async () => (await handler.admit(binding)) && handler.api.requests.at(-1).headers.authorization === 'Bearer second',
  );
  expect(handler.logs.join()).not.toContain('second');
});

test('a certificate that is of no use leaves the last good one in place', async () => {
  write(handler.dir, 'tls.crt', 'half written');
  await waitFor('the complaint', () => handler.logs.some((line) => line.includes('reload-failed')));
  expect((await handler.admit(newPod('web'))).allowed).toBe(true);
});

test('after SIGTERM it still answers, asks callers to hang up, and then ends', async () => {
  handler.process.child.kill('SIGTERM');
  await waitFor('the drain', () => handler.process.output.stdout.includes('stopping'), { intervalMs: 10 });
  const reply = await handler.post(reviewOf(newPod('web')));
  expect([reply.status, reply.headers.get('connection')]).toEqual([200, 'close']);
  expect((await handler.process.ended).status).toBe(0);
});

test('/metrics counts calls, reads and missing values, and has all that the dashboard and the alerts use', async () => {
  await handler.admit(await handler.pending(newPod('web', { ...ASKS_ZONE, [`${ASK}rack`]: 'rack' })));
  const text = await (await fetch(handler.metricsUrl)).text();
  expect(text).toMatch(/^node_labels_calls_total\{kind="Binding",outcome="patched",reason="[\w-]+"\} 1$/m);
  expect(text).toMatch(/^node_labels_read_duration_seconds_count 1$/m);
  expect(text).toMatch(/^node_labels_missing_values_total 1$/m);
  const used = new Set((read('infra/dashboard.json') + read('infra/alerts.yaml')).match(/node_labels_\w+/g));
  expect([...used].filter((name) => new RegExp(`^${name}[{ ]`, 'm').test(text))).toHaveLength(4);
  expect(used.size).toBe(4);
});

test("the rate limits are the Worker's, and one key spends no other's", () => {
  const { ratelimits } = inject('bundle').config;
  expect(ratelimits.map(({ simple }) => [simple.limit, simple.period * 1000])).toEqual(
    Object.values(RATE_LIMITS).map((limit) => [limit, RATE_WINDOW_MS]),
  );
  const limiter = new RateLimiter();
  const allowed = Array.from({ length: RATE_LIMITS.creations + 1 }, () => limiter.allows('creations', 'a', 1));
  expect([
    allowed.at(-2),
    allowed.at(-1),
    limiter.allows('creations', 'b', 2),
    limiter.allows('creations', 'a', 1 + RATE_WINDOW_MS),
  ]).toEqual([true, false, true, true]);
});
