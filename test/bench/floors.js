// What the API server spends on any webhook, which no handler can go below.

import path from 'node:path';
import { importPKCS8, SignJWT } from 'jose';
import { signingKeySecret } from '../../functions/registry/schema.ts';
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

/** One entry for bindings. It fails closed, so that a failure cannot pass for speed. */
export const onlyBindings = (sandbox, changes) =>
  onlyEntry(webhookOf(sandbox, 'guaranteed', changes), 'bindings', { failurePolicy: 'Fail' });

/** The reader's own kind of token, so that the API server does the same work for a bare Worker as for ours. */
async function readerToken({ registry, secrets }) {
  const kid = registry.signing.active;
  return new SignJWT({ iss: registry.url, sub: 'reader', aud: 'node-labels:cluster:sandbox-1' })
    .setProtectedHeader({ alg: 'RS256', kid })
    .setExpirationTime('2h')
    .sign(await importPKCS8(secrets[signingKeySecret(kid)], 'RS256'));
}

export const withoutLimiter = (bundle) => ({ ...bundle, config: { ...bundle.config, ratelimits: [] } });

/** Runs a file of this folder as a Worker that may read the cluster. Gives the `url` and the `ca` for a webhook. */
export async function bareWorker(sandbox, file, { reads = 0, hasLimiter = false } = {}) {
  const [{ plane, webhookUrl }] = sandbox.clusters;
  const bundle = await buildBundle(path.join(import.meta.dirname, file));
  const edge = await Edge.create();
  await edge.deploy({
    bundle: hasLimiter ? bundle : withoutLimiter(bundle),
    registry: '',
    secrets: { TOKEN: `Bearer ${await readerToken(sandbox)}`, READS: String(reads) },
    vpcServices: { CLUSTER: plane.vpcService },
  });
  return { url: edge.url + new URL(webhookUrl).pathname, ca: edge.ca };
}

/** With no options, bindings go to a Worker that answers at once and reads nothing. */
export const instantWorker = async (sandbox, options) =>
  onlyBindings(sandbox, await bareWorker(sandbox, 'instant-worker.js', options));
