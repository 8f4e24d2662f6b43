import * as v from 'valibot';
import { type Env, service } from '../bindings.ts';
import type { Deadline } from '../deadline.ts';
import { signReaderToken, type Token } from '../issuer.ts';
import { type Metadata, type Node, NodeSchema } from '../objects.ts';
import type { Registry } from '../registry/registry.ts';
import type { Cluster } from '../registry/schema.ts';
import { exchange, internet, unexpected } from './exchange.ts';

const METADATA_ONLY = 'application/json;as=PartialObjectMetadata;g=meta.k8s.io;v=v1';

const NotFoundSchema = v.object({
  kind: v.literal('Status'),
  reason: v.literal('NotFound'),
  details: v.object({ name: v.string(), kind: v.string() }),
});

/** Reads one cluster for one request. Null means that the object does not exist; any doubt is a Failure. */
export class ClusterClient {
  readonly #registry: Registry;
  readonly #cluster: Cluster;
  readonly #env: Env;
  readonly #deadline: Deadline;
  #token: Promise<Token> | undefined;

  constructor(registry: Registry, cluster: Cluster, env: Env, deadline: Deadline) {
    this.#registry = registry;
    this.#cluster = cluster;
    this.#env = env;
    this.#deadline = deadline;
  }

  async podMetadata(namespace: string, name: string): Promise<Metadata | null> {
    return (await this.#read(`/namespaces/${namespace}`, 'pods', name))?.metadata ?? null;
  }

  node(name: string): Promise<Node | null> {
    return this.#read('', 'nodes', name);
  }

  async #read(scope: string, resource: string, name: string): Promise<Node | null> {
    const { id, apiServer } = this.#cluster;
    const via = apiServer.vpc
      ? service(this.#env, apiServer.vpc.binding, `clusters.${id}.apiServer.vpc.binding`)
      : internet;
    this.#token ??= signReaderToken(this.#registry, this.#env, id);
    const headers = { accept: METADATA_ONLY, authorization: `Bearer ${(await this.#token).value}` };
    const what = `get ${resource}`;
    const reply = await exchange(
      via,
      { url: `${apiServer.url}/api/v1${scope}/${resource}/${name}`, headers },
      this.#deadline,
      what,
    );
    if (reply.status === 200) {
      const object = v.safeParse(NodeSchema, reply.json);
      if (object.success && object.output.metadata.name === name) return object.output;
    }
    // A tunnel or a proxy says 404 too, and that must not pass for "gone".
    if (reply.status === 404 && v.is(NotFoundSchema, reply.json)) {
      if (reply.json.details.name === name && reply.json.details.kind === resource) return null;
    }
    throw unexpected(reply, what);
  }
}
