import { expect, test } from 'vitest';
import { failOpenProblem } from '../../infra/cluster/fail-open.ts';
import { webhookConfiguration } from '../../infra/manifests/webhook.ts';
import { ASKS_ZONE, newPod, ON_OUTAGE } from '../support/pods.js';

const SHOP = { metadata: { name: 'shop', labels: { 'kubernetes.io/metadata.name': 'shop' } } };
const START = { onOutage: 'start' };
const CRITICAL = { priorityClassName: 'system-node-critical' };

test.each([
  [12, 3, START, newPod('web', {}), '12 entries fail open for the pod web in shop'],
  [4, 10, START, {}, 'add up to 40 s'],
  [10, 3, START, newPod('web', {}), undefined],
  [10, 3, START, newPod('web', { ...ASKS_ZONE, [ON_OUTAGE]: 'start' }), '11 entries'],
  [12, 3, START, newPod('web', { 'node-labels/skip-rules': 'true' }), undefined],
  [12, 3, { ...START, podSelector: { matchLabels: { app: 'other' } } }, newPod('web', {}), undefined],
  [12, 3, {}, newPod('web', {}), undefined],
  [12, 3, {}, newPod('cni', {}, CRITICAL), 'the pod cni'],
])('%d rules at %d s, with %j', (count, timeoutSeconds, rule, pod, problem) => {
  const rules = Array.from({ length: count }, (_, index) => ({ name: `r${index}`, ...rule }));
  const url = 'https://labels.example.com/v1/clusters/prod/admit';
  const { webhooks } = webhookConfiguration({ url, delivery: 'guaranteed', timeoutSeconds, rules });
  expect(failOpenProblem(webhooks, SHOP, pod)).toEqual(problem && expect.stringContaining(problem));
});
