// The real bundle in workerd, in front of a stand-in API server.

import { randomUUID } from 'node:crypto';
import { afterAll, beforeAll, beforeEach, expect, inject } from 'vitest';
import { purposePath } from '../../functions/routes.ts';
import { newSecretText, newSigningKey, sha256Hex } from '../../infra/registry/credentials.ts';
import { SANDBOX_NODES } from '../../infra/sandbox/nodes.ts';
import { StandIn } from '../../infra/sandbox/stand-in.ts';
import { startWorker, WorkerAgent } from '../../infra/sandbox/worker.ts';
import { waitFor } from '../../infra/wait.ts';
import { Admissions } from './decider.js';
import { post } from './http.js';

export const TOKEN = newSecretText();
export const URL_SECRET = newSecretText();
export const KEY = newSigningKey();
export const WORKER_URL = 'https://labels.example.com';

const agent = new WorkerAgent();

export class Harness extends Admissions {
  logs = [];

  /** A registry entry for the stand-in. */
  entry(changes) {
    const callers = [
      { name: 'first', type: 'token', sha256: sha256Hex(TOKEN) },
      { name: 'url', type: 'urlSecret', sha256: sha256Hex(URL_SECRET) },
    ];
    return { callers, apiServer: { url: this.api.url }, ...changes };
  }

  /** Starts the Worker afresh. It always has the cluster "main". */
  async deploy({ clusters, registry, secrets, ...release } = {}) {
    await this.worker?.miniflare.dispose();
    const signing = { active: KEY.publicKey.kid, keys: [KEY.publicKey] };
    this.worker = await startWorker(
      {
        bundle: inject('bundle'),
        registry: JSON.stringify({
          version: 1,
          url: WORKER_URL,
          signing,
          clusters: { main: this.entry(), ...clusters },
          ...registry,
        }),
        secrets: { [KEY.secretName]: KEY.pem, ...secrets },
        publicCas: [this.api.ca],
        ...release,
      },
      (line) => this.logs.push(line),
    );
  }

  /** The log line of the request that `act` makes. */
  async logOf(act) {
    // Lines come in order, so a marker's line shows that all earlier ones are in.
    const flush = async () => {
      const cluster = `marker-${randomUUID().slice(0, 8)}`;
      await this.post('', { cluster });
      return waitFor('the log', () => this.logs.findIndex((line) => line.includes(`"cluster":"${cluster}"`)) + 1, {
        intervalMs: 5,
      });
    };
    const from = await flush();
    await act();
    const to = await flush();
    const lines = this.logs.slice(from, to - 1).filter((line) => line.startsWith('{'));
    expect(lines).toHaveLength(1);
    return JSON.parse(lines[0]);
  }

  get(path) {
    return fetch(new URL(path, this.worker.url));
  }

  post(
    body,
    {
      cluster = 'main',
      suffix = '',
      purpose,
      unproven,
      headers = unproven ? {} : { authorization: `Bearer ${TOKEN}` },
      signal,
    } = {},
  ) {
    const url = new URL(
      `/v1/clusters/${cluster}${purpose ? purposePath(purpose) : ''}/admit${unproven ? `/${URL_SECRET}` : ''}${suffix}`,
      this.worker.url,
    );
    return post(url, body, { headers, agent, signal });
  }

  /** A binding may be answered before its node read arrives, which the next test would then count as its own. */
  untilNodeRead(from = 0) {
    const isIt = ({ url, headers }) => url.includes('/nodes/') && headers.accept.includes('Partial');
    return waitFor('the node read', () => this.api.requests.slice(from).some(isIt), { intervalMs: 1 });
  }

  async admit(object, options) {
    const from = this.api.requests.length;
    const answer = await super.admit(object, options);
    if (object.kind === 'Binding' && answer.auditAnnotations.reason !== 'not-ours') await this.untilNodeRead(from);
    return answer;
  }
}

/** `release` may be a function of the harness. With `false`, each test deploys for itself. */
export function useWorker(release) {
  const harness = new Harness();
  beforeAll(async () => {
    harness.api = await StandIn.start();
    if (release !== false) await harness.deploy(await release?.(harness));
  });
  beforeEach(() => {
    harness.api.reset();
    for (const node of SANDBOX_NODES) harness.api.store(node);
  });
  afterAll(() => Promise.all([harness.worker?.miniflare.dispose(), harness.api.stop()]));
  return harness;
}
