// One Cloudflare account, by the official SDK.

import { createHash } from 'node:crypto';
import type { APIError, Cloudflare } from 'cloudflare';
import { messageOf, UserError } from '../../errors.ts';
import { Retryable } from '../../install/steps.ts';
import { proxyFor } from '../../kube/server.ts';
import { lazily } from '../../wait.ts';

/** As the dashboard names them. */
export const PERMISSIONS = {
  accounts: 'Account Settings: Read',
  zones: 'Zone: Read',
  dns: 'DNS: Edit',
  tunnels: 'Cloudflare Tunnel: Edit',
  organization: 'Access: Organizations, Identity Providers, and Groups: Read',
  applications: 'Access: Apps and Policies: Edit',
  serviceTokens: 'Access: Service Tokens: Edit',
  certificates: 'SSL and Certificates: Edit',
  services: 'Connectivity Directory: Admin',
  workers: 'Workers Scripts: Edit',
};
export type Permission = keyof typeof PERMISSIONS;

const TIMEOUT_MS = 30_000;

export class CloudflareError extends Retryable {
  readonly status: number | undefined;
  readonly codes: number[];

  constructor(error: APIError, permission: Permission) {
    const said = error.errors?.map(({ message }) => message).join('; ') || messageOf(error);
    const meanings: Record<number, string> = {
      401: 'Cloudflare does not accept CLOUDFLARE_API_TOKEN',
      403: `CLOUDFLARE_API_TOKEN lacks the permission "${PERMISSIONS[permission]}"`,
    };
    const other = error.status ? `Cloudflare answered with status ${error.status}` : 'cannot reach Cloudflare';
    super(`${meanings[error.status ?? 0] ?? other} (${said})`);
    this.status = error.status;
    this.codes = error.errors?.flatMap(({ code }) => code ?? []) ?? [];
    const seconds = Number.parseInt(error.headers?.get('retry-after') ?? '', 10);
    this.retryAfterMs = Number.isNaN(seconds) ? undefined : seconds * 1000;
    this.isRetryable = error.status === undefined || error.status === 429 || error.status >= 500;
  }
}

export const shortHash = (text: string): string => createHash('sha256').update(text).digest('hex').slice(0, 8);

/** All that we make has the Worker's mark in its name. That is how we tell it from anyone else's, from any machine. */
export const nameOf = (workerUrl: string, clusterId?: string): string =>
  ['node-labels', shortHash(workerUrl), clusterId].filter(Boolean).join('-');

type Work<Result> = (api: Cloudflare, scope: { account_id: string }) => Result;

/** The SDK takes long to import, so only a command that calls Cloudflare pays for it. */
async function openApi(): Promise<Cloudflare> {
  const apiToken = process.env.CLOUDFLARE_API_TOKEN?.trim();
  if (!apiToken)
    throw new UserError('set CLOUDFLARE_API_TOKEN to an API token: "wrangler login" gives no right to make a tunnel');
  const [sdk, { fetch }, { newAgent }] = await Promise.all([
    import('cloudflare'),
    import('undici'),
    import('../../kube/agent.ts'),
  ]);
  const baseURL = process.env.CLOUDFLARE_API_BASE_URL || 'https://api.cloudflare.com/client/v4';
  return new sdk.Cloudflare({
    apiToken,
    apiKey: null,
    apiEmail: null,
    baseURL,
    fetch: fetch as typeof globalThis.fetch,
    fetchOptions: { dispatcher: newAgent({}, proxyFor(new URL(baseURL)), TIMEOUT_MS) } as object,
    // The SDK would send a write again after a 500, and could make a thing twice. A step is tried again as a whole instead.
    maxRetries: 0,
    timeout: TIMEOUT_MS,
    logLevel: 'off',
  });
}

export class Account {
  readonly #api = lazily(openApi);
  #id = process.env.CLOUDFLARE_ACCOUNT_ID;

  async #asking<Result>(permission: Permission, work: (api: Cloudflare) => Promise<Result>): Promise<Result> {
    const api = await this.#api();
    try {
      return await work(api);
    } catch (error) {
      throw error instanceof (await import('cloudflare')).APIError ? new CloudflareError(error, permission) : error;
    }
  }

  async id(): Promise<string> {
    if (this.#id) return this.#id;
    const [only, ...more] = await this.#asking('accounts', (api) => Array.fromAsync(api.accounts.list()));
    if (!only || more.length > 0)
      throw new UserError('the token is for several accounts, or for none: set CLOUDFLARE_ACCOUNT_ID');
    this.#id = only.id;
    return only.id;
  }

  async call<Result>(permission: Permission, work: Work<Promise<Result>>): Promise<Result> {
    const scope = { account_id: await this.id() };
    return this.#asking(permission, (api) => work(api, scope));
  }

  /** Every page. */
  list<Item>(permission: Permission, work: Work<AsyncIterable<Item>>): Promise<Item[]> {
    return this.call(permission, (api, scope) => Array.fromAsync(work(api, scope)));
  }

  /** The account's zone that holds the hostname, if it has one. */
  async zoneOf(hostname: string): Promise<{ id: string; name: string } | undefined> {
    const zones = await this.list('zones', (api, { account_id }) => api.zones.list({ account: { id: account_id } }));
    return zones
      .filter(({ name }) => `.${hostname}`.endsWith(`.${name}`))
      .sort((a, b) => b.name.length - a.name.length)[0];
  }

  /** The names of a Worker's secrets. One that was never deployed has none. */
  async workerSecrets(script: string): Promise<string[]> {
    const secrets = await this.list('workers', (api, scope) => api.workers.scripts.secrets.list(script, scope)).catch(
      (error) => (error instanceof CloudflareError && error.codes.includes(10007) ? [] : Promise.reject(error)),
    );
    return secrets.map(({ name }) => name);
  }

  async deleteWorkerSecret(script_name: string, name: string): Promise<void> {
    await this.call('workers', (api, scope) => api.workers.scripts.secrets.delete(name, { ...scope, script_name }));
  }
}

/** The SDK's types leave nearly every field of an answer optional. */
export function given<Value>(value: Value | null | undefined, what: string): Value {
  if (value === undefined || value === null) throw new UserError(`Cloudflare's answer lacks ${what}`);
  return value;
}
