import * as v from 'valibot';
import { asFailure, Failure } from '../failure.ts';
import { type Metadata, type Node, NodeSchema, type StoredPod, StoredPodSchema } from '../kubernetes/objects.ts';
import { Deadline } from '../platform/deadline.ts';
import { type Env, headerSecret } from '../platform/env.ts';
import { exchange, type Reply, unexpected, withOneRetry } from '../platform/fetch.ts';
import type { Registry } from '../registry/registry.ts';
import type { Cluster } from '../registry/schema.ts';
import { signReaderToken, type Token } from './issuer.ts';
import { routeTo } from './route.ts';
import { answersOf, checkAgain, endPause, isPaused, noteAnswer, noteTimeout, takeTurn } from './timeouts.ts';
import { requestToken } from './token-request.ts';
import { Tokens } from './tokens.ts';

const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

const NotFoundSchema = v.object({
  kind: v.literal('Status'),
  reason: v.literal('NotFound'),
  details: v.object({ name: v.string(), kind: v.string() }),
});

type NamedSchema<Found> = v.GenericSchema<unknown, Found & { metadata: { name: string } }>;

function objectIn<Found>(reply: Reply, schema: NamedSchema<Found>, resource: string, name: string): Found | null {
  if (reply.status === 200) {
    const object = v.safeParse(schema, reply.json);
    if (object.success && object.output.metadata.name === name) return object.output;
  }
  // A tunnel or a proxy says 404 too, and that must not pass for "gone".
  if (reply.status === 404 && v.is(NotFoundSchema, reply.json)) {
    if (reply.json.details.name === name && reply.json.details.kind === resource) return null;
  }
  throw unexpected(reply, `get ${resource}`);
}

function mint(registry: Registry, cluster: Cluster, env: Env, deadline: Deadline): Promise<Token> {
  const { id, credential } = cluster;
  switch (credential.type) {
    case 'oidc':
      return signReaderToken(registry, env, id);
    case 'tokenRequest':
      return requestToken(
        routeTo(cluster, env),
        headerSecret(env, credential.secret, `clusters.${id}.credential.secret`),
        deadline,
      );
  }
}

/** What the client needs of the request that it serves. */
export interface Serving {
  env: Env;
  deadline: Deadline;
  /** Lets a read that is no longer needed run to its end, which keeps its connection usable. */
  finishLater(read: Promise<unknown>): void;
  /** The request is a kubelet's report, which will come again, and must not wait for a cluster that is timing out. */
  isReport: boolean;
}

/** Reads one cluster for one request. Null means that the object does not exist; any doubt is a Failure. */
export class ClusterClient {
  /** Calls to get a pod or a node, second tries included. */
  reads = 0;
  readonly #cluster: Cluster;
  readonly #serving: Serving;
  readonly #tokens: Tokens;
  #firstStartMs = 0;
  #lastEndMs = 0;

  constructor(registry: Registry, cluster: Cluster, serving: Serving) {
    this.#cluster = cluster;
    this.#serving = serving;
    this.#tokens = new Tokens(cluster.id, () => mint(registry, cluster, serving.env, serving.deadline));
  }

  /** From the start of the first read to the end of the last, since they overlap. */
  get readMs(): number {
    return Math.max(0, this.#lastEndMs - this.#firstStartMs);
  }

  async podMetadata(namespace: string, name: string): Promise<Metadata | null> {
    return (await this.#read(NodeSchema, `/namespaces/${namespace}`, 'pods', name, METADATA_ONLY))?.metadata ?? null;
  }

  pod(namespace: string, name: string): Promise<StoredPod | null> {
    return this.#read(StoredPodSchema, `/namespaces/${namespace}`, 'pods', name, 'application/json');
  }

  node(name: string, { whole = false } = {}): Promise<Node | null> {
    return this.#read(NodeSchema, '', 'nodes', name, whole ? 'application/json' : METADATA_ONLY);
  }

  async #read<Found>(
    schema: NamedSchema<Found>,
    scope: string,
    resource: string,
    name: string,
    accept: string,
  ): Promise<Found | null> {
    const { env, deadline, finishLater, isReport } = this.#serving;
    const route = routeTo(this.#cluster, env);
    const { clusterId } = route;
    const what = `get ${resource}`;
    if (isReport && !takeTurn(clusterId, deadline.remainingMs))
      throw new Failure('read-timeout', `${what}: not tried, since reads of this cluster are timing out`);

    const url = `${route.url}/api/v1${scope}/${resource}/${name}`;
    const attempt = async (limit = deadline) => {
      const token = await this.#tokens.get();
      const headers = { ...route.headers, accept, authorization: `Bearer ${token}` };
      this.reads++;
      const reply = await exchange(route.via, { owner: clusterId, url, headers }, limit, what);
      if (reply.status === 401) this.#tokens.discard(token);
      return objectIn(reply, schema, resource, name);
    };
    const [answersAtStart, isTrial] = [answersOf(clusterId), isReport && isPaused(clusterId)];
    this.#firstStartMs ||= Date.now();
    const read = withOneRetry(attempt, deadline);
    try {
      const object = await deadline.within(read, what);
      noteAnswer(clusterId);
      return object;
    } catch (error) {
      if (asFailure(error).reason === 'read-timeout') {
        noteTimeout(clusterId, answersAtStart);
        // Only the one try of a pause can end it by a late answer. So on a link that is always slow, most reports stay quick.
        finishLater(read.then(() => isTrial && endPause(clusterId)).catch(() => {}));
        const check = async (limit = new Deadline(undefined)) => {
          const again = attempt(limit);
          await Promise.allSettled([again, limit.within(again, what).then(() => noteAnswer(clusterId))]);
        };
        if (isReport) finishLater(checkAgain(clusterId, this.#firstStartMs, () => check()));
      }
      throw error;
    } finally {
      this.#lastEndMs = Date.now();
    }
  }
}
