import http from 'node:http';
import { expect, test, vi } from 'vitest';
import { LiveWorker } from '../../infra/hosts/cloudflare/live.ts';
import { Kube } from '../../infra/kube/client.ts';
import { configOf, save, useStandIn } from '../support/kubeconfigs.js';

const box = useStandIn();

test('a list goes on where its page token has expired', async () => {
  const REPLIES = {
    null: [200, { items: [1], metadata: { continue: 'old' } }],
    old: [410, { kind: 'Status', reason: 'Expired', metadata: { continue: 'renewed' } }],
    renewed: [200, { items: [2], metadata: {} }],
  };
  const server = await box.listen(
    http.createServer(({ url }, response) => {
      const [status, body] = REPLIES[new URL(url, 'http://a').searchParams.get('continue')];
      response.writeHead(status).end(JSON.stringify(body));
    }),
  );
  const kube = await Kube.open({ kubeconfig: save(configOf({ server })) });
  expect(await Array.fromAsync(kube.list('/things'))).toEqual([1, 2]);
});

test('the call to the Worker honours HTTPS_PROXY', async () => {
  vi.stubEnv('HTTPS_PROXY', box.proxy);
  const live = new LiveWorker('https://api.invalid', box.authority.cert);
  await expect(live.issuer()).rejects.toThrow('answers with status 200');
  expect([box.tunnels.at(-1)[0], live.certificateExpiry > new Date()]).toEqual(['api.invalid:443', true]);
});
