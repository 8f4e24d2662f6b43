import { Hono } from 'hono/tiny';
import type { Env } from './bindings.ts';
import { authenticate } from './callers/authenticate.ts';
import { ClusterClient } from './cluster/client.ts';
import { Deadline } from './deadline.ts';
import { asFailure, Failure, failureResponse } from './failure.ts';
import { discoveryDocument, keySet } from './issuer.ts';
import { Registry } from './registry/registry.ts';
import { answer } from './review/answer.ts';
import { decide } from './review/decide.ts';
import { readReview } from './review/parse.ts';
import { admitPath, DISCOVERY_PATH, HEALTH_PATH, KEY_SET_PATH } from './routes.ts';

// Given a max-age, an API server would not fetch the keys again on meeting a new one.
const UNCACHED = { 'cache-control': 'no-store' };

/** The Worker for one registry, given the bytes of clusters.json. */
export function createWorker(registryFile: ArrayBuffer) {
  const registry = new Registry(registryFile);
  const app = new Hono<{ Bindings: Env }>();

  app.post(admitPath(':id'), async (c) => {
    const deadline = new Deadline(c.req.query('timeout'));
    const entry = registry.find(c.req.param('id'));
    if (!entry) throw new Failure('unknown-cluster', 'the registry has no such cluster');
    if (!(await authenticate(c.req.raw, entry.callers))) throw new Failure('caller-refused', 'no caller matches');
    if (entry.problem) throw entry.problem;

    const review = await readReview(c.req.raw);
    const client = new ClusterClient(registry, entry.cluster, c.env, deadline);
    return answer(review.uid, await decide(review, { client, finishLater: (read) => c.executionCtx.waitUntil(read) }));
  });

  app.get(DISCOVERY_PATH, (c) =>
    registry.url ? c.json(discoveryDocument(registry.url), 200, UNCACHED) : c.notFound(),
  );
  app.get(KEY_SET_PATH, (c) => c.json(keySet(registry), 200, UNCACHED));
  app.get(HEALTH_PATH, (c) => c.json({ status: 'ok' }, 200, UNCACHED));
  app.onError((error) => failureResponse(asFailure(error)));
  return app;
}
