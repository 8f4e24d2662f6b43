import { Hono } from 'hono/tiny';
import { admit } from './admission/admit.ts';
import { discoveryDocument, keySet } from './cluster/issuer.ts';
import type { Env } from './platform/env.ts';
import { Registry } from './registry/registry.ts';
import {
  clusterPath,
  DELIVERIES,
  DISCOVERY_PATH,
  HEALTH_PATH,
  KEY_SET_PATH,
  parseAdmitPath,
  routesPath,
} from './routes.ts';

// Given a max-age, an API server would not fetch the keys again on meeting a new one.
const UNCACHED = { 'cache-control': 'no-store' };

/** `node-labels deploy` has the bundler put a new ID here each time, and waits until /healthz gives it. */
declare const NODE_LABELS_DEPLOYMENT: string | undefined;
const deployment = typeof NODE_LABELS_DEPLOYMENT === 'string' ? NODE_LABELS_DEPLOYMENT : undefined;

/** The Worker for one registry, given the bytes of clusters.json. */
export function createWorker(registryFile: ArrayBuffer) {
  const registry = new Registry(registryFile);
  const app = new Hono<{ Bindings: Env }>();

  app.post(`${clusterPath(':id')}/*`, (c) => {
    const route = parseAdmitPath(c.req.path);
    if (!route) return c.notFound();
    return admit(registry, {
      ...route,
      request: c.req.raw,
      env: c.env,
      timeout: c.req.query('timeout'),
      finishLater: (read) => c.executionCtx.waitUntil(read),
    });
  });
  // The same for any ID, so that it tells nobody which clusters there are.
  app.get(routesPath(':id'), async (c) =>
    c.json({ deliveries: DELIVERIES, ...(await registry.ruleDigests()) }, 200, UNCACHED),
  );
  app.get(DISCOVERY_PATH, (c) =>
    registry.url ? c.json(discoveryDocument(registry.url), 200, UNCACHED) : c.notFound(),
  );
  app.get(KEY_SET_PATH, (c) => c.json(keySet(registry), 200, UNCACHED));
  app.get(HEALTH_PATH, async (c) =>
    c.json({ status: 'ok', registry: await registry.digest(), deployment }, 200, UNCACHED),
  );
  return app;
}
