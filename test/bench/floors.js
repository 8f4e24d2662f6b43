// What the API server spends on any webhook, which no handler can go below.

import path from 'node:path';
import { buildBundle } from '../../infra/sandbox/bundle.ts';
import { Edge } from '../../infra/sandbox/edge.ts';
import { MARKER_ENTRY, webhookOf } from './rig.js';

function onlyEntry(webhook, name, changes) {
  const entry = webhook.webhooks.find((each) => each.name.startsWith(`${name}.`));
  return { ...webhook, webhooks: [{ ...entry, ...changes }, MARKER_ENTRY] };
}

/** One entry for new pods, which is never called. */
export const falseCondition = (sandbox) =>
  onlyEntry(webhookOf(sandbox, 'guaranteed'), 'required', {
    matchConditions: [{ name: 'never', expression: 'false' }],
  });

/** One entry for bindings, to a Worker that answers at once and reads nothing. It fails closed, so that a failure cannot pass for speed. */
export async function instantWorker(sandbox) {
  const edge = await Edge.create();
  const bundle = await buildBundle(path.join(import.meta.dirname, 'instant-worker.js'));
  await edge.deploy({ bundle, registry: '', secrets: {}, vpcServices: {} });
  const url = edge.url + new URL(sandbox.clusters[0].webhookUrl).pathname;
  return onlyEntry(webhookOf(sandbox, 'guaranteed', { url, ca: edge.ca }), 'bindings', { failurePolicy: 'Fail' });
}
