import type { RequestOptions } from 'node:https';
import { HttpMethod, IsomorphicFetchHttpLibrary, type KubeConfig, RequestContext } from '@kubernetes/client-node';
import type { Dispatcher } from 'undici';
import { messageOf, UserError } from '../errors.ts';
import { dig } from '../files.ts';
import { newAgent } from './agent.ts';
import type { Call } from './client.ts';
import { ChosenConfig } from './kubeconfig.ts';
import { DEFAULT_TIMEOUT_MS, KubeTimeout } from './timeout.ts';

/** A server that hung gets no call for as long again, or a command with many calls would wait once for each. */
const hungUntilMs = new Map<string, number>();

/** Sends requests with a context's credentials and timeout, and keeps its sockets for the next. */
export class Connection {
  readonly server: string;
  readonly #config: KubeConfig;
  readonly #timeoutMs: number;
  #open: { agent: Dispatcher; cert: string } | undefined;

  constructor(config: KubeConfig, server: string) {
    this.server = server;
    this.#config = config;
    this.#timeoutMs = config instanceof ChosenConfig ? config.timeoutMs : DEFAULT_TIMEOUT_MS;
  }

  async #authenticate(request: RequestContext, proxy: string | undefined): Promise<void> {
    const options: RequestOptions = {};
    await this.#config.applyToHTTPSOptions(options);
    if (options.auth) request.setHeaderParam('Authorization', `Basic ${Buffer.from(options.auth).toString('base64')}`);
    const lists: Record<string, string[]> = {};
    for (const [name, value] of Object.entries(options.headers ?? {})) {
      if (Array.isArray(value)) lists[name] = value;
      else request.setHeaderParam(name, String(value));
    }
    // A socket keeps the certificate that it began with, so a renewed one needs new sockets.
    const cert = String(options.cert);
    if (this.#open?.cert !== cert)
      this.#open = { agent: newAgent({ ...options, checkServerIdentity: undefined }, proxy, this.#timeoutMs), cert };
    // Added after fetch, which cannot repeat a header.
    request.setDispatcher(
      this.#open.agent.compose(
        (dispatch) => (call, handler) => dispatch({ ...call, headers: { ...call.headers, ...lists } }, handler),
      ),
    );
  }

  #hasHung(): boolean {
    return Date.now() < (hungUntilMs.get(this.server) ?? 0);
  }

  async send(path: string, { method = 'GET', query = {}, body: json, contentType = 'application/json' }: Call) {
    const request = new RequestContext(this.server + path, HttpMethod[method]);
    for (const [name, value] of Object.entries(query)) if (value) request.setQueryParam(name, value);
    request.setHeaderParam('User-Agent', 'node-labels');
    if (json !== undefined) {
      request.setHeaderParam('Content-Type', contentType);
      request.setBody(JSON.stringify(json));
    }
    if (this.#hasHung()) throw new KubeTimeout(this.server, this.#timeoutMs);
    const proxy = this.#config.getCurrentCluster()?.proxyUrl;
    try {
      await this.#authenticate(request, proxy);
      // Only now, since a person may take long over a login.
      if (this.#timeoutMs > 0) request.setSignal(AbortSignal.timeout(this.#timeoutMs));
      const { httpStatusCode, headers, body } = await new IsomorphicFetchHttpLibrary().send(request).toPromise();
      return { status: httpStatusCode, headers, text: await body.text() };
    } catch (error) {
      if (error instanceof UserError) throw error;
      if (request.getSignal()?.aborted || dig(error, 'cause', 'code') === 'UND_ERR_CONNECT_TIMEOUT') {
        hungUntilMs.set(this.server, Date.now() + this.#timeoutMs);
        // Ends the other calls, and the sockets that would keep the process alive.
        void this.#open?.agent.destroy();
        this.#open = undefined;
      }
      if (this.#hasHung()) throw new KubeTimeout(this.server, this.#timeoutMs);
      const way = proxy ? ` through the proxy ${new URL(proxy).host}` : '';
      throw new UserError(`cannot reach ${this.server}${way}: ${messageOf(error)}`);
    }
  }
}
