// The deployed Worker, as anyone on the internet sees it.
import { once } from 'node:events';
import type { IncomingMessage } from 'node:http';
import https from 'node:https';
import { text } from 'node:stream/consumers';
import type { TLSSocket } from 'node:tls';
import * as v from 'valibot';
import { registryDigest } from '../../functions/registry/registry.ts';
import { DISCOVERY_PATH, HEALTH_PATH, KEY_SET_PATH, routesPath } from '../../functions/routes.ts';
import { messageOf, UserError } from '../errors.ts';
import type { RegistryFile } from './registry-file.ts';

const TIMEOUT_MS = 10_000;

/** Asks for nothing to be decided, so only the credential counts. */
const EMPTY_REVIEW = JSON.stringify({
  apiVersion: 'admission.k8s.io/v1',
  kind: 'AdmissionReview',
  request: { uid: 'node-labels', kind: { kind: 'None' }, operation: 'CONNECT' },
});

interface Reply {
  status: number | undefined;
  body: string;
}

export class LiveWorker {
  readonly url: string;
  /** When its certificate expires, once it has answered. */
  certificateExpiry: Date | undefined;
  readonly #ca: string | undefined;

  constructor(url: string, ca: string | undefined) {
    this.url = url;
    this.#ca = ca;
  }

  /** Whether it runs with that registry, and if one is given, from that very deployment. */
  async runs({ content }: RegistryFile, deployment?: string): Promise<boolean> {
    const health = await this.#get(
      HEALTH_PATH,
      v.object({ status: v.literal('ok'), registry: v.string(), deployment: v.optional(v.string()) }),
    );
    return health.registry === (await registryDigest(content)) && (!deployment || health.deployment === deployment);
  }

  async issuer(): Promise<string> {
    return (await this.#get(DISCOVERY_PATH, v.object({ issuer: v.string() }))).issuer;
  }

  async keyIds(): Promise<string[]> {
    return (await this.#get(KEY_SET_PATH, v.object({ keys: v.array(v.object({ kid: v.string() })) }))).keys.map(
      ({ kid }) => kid,
    );
  }

  /** Digests of its rules. A Worker of version 0.1 gives none of their names. */
  routes(clusterId: string) {
    const digests = v.array(v.string());
    return this.#get(routesPath(clusterId), v.object({ rules: digests, ruleNames: v.optional(digests) }));
  }

  /** Whether a call to a webhook's URL gets through with no other credential. */
  async accepts(webhookUrl: string): Promise<boolean> {
    return (await this.#send(new URL(webhookUrl).pathname, EMPTY_REVIEW)).status === 200;
  }

  async #get<Schema extends v.GenericSchema>(path: string, schema: Schema): Promise<v.InferOutput<Schema>> {
    const { status, body } = await this.#send(path);
    const parsed = v.safeParse(v.pipe(v.string(), v.parseJson(), schema), body);
    if (status === 200 && parsed.success) return parsed.output;
    throw new UserError(`${this.url}${path} answers with status ${status}, and not as the Worker does`);
  }

  async #send(path: string, body?: string): Promise<Reply> {
    try {
      const request = https.request(this.url + path, {
        method: body ? 'POST' : 'GET',
        headers: { 'user-agent': 'node-labels' },
        ca: this.#ca,
        signal: AbortSignal.timeout(TIMEOUT_MS),
      });
      const [response] = (await once(request.end(body), 'response')) as [IncomingMessage];
      this.certificateExpiry ??= (response.socket as TLSSocket).getPeerX509Certificate()?.validToDate;
      return { status: response.statusCode, body: await text(response) };
    } catch (error) {
      throw new UserError(`cannot reach ${this.url}: ${messageOf(error)}`);
    }
  }
}
