// What one command knows of one cluster. Nothing is read twice, and what the command writes through it is remembered.

import type { KubernetesObject, V1Namespace } from '@kubernetes/client-node';
import { apply, untilGone } from '../kube/apply.ts';
import { hasStatus, type Kube, type KubeError, unlessForbidden } from '../kube/client.ts';
import { CLUSTER_ROLES_PATH, NAMESPACES_PATH, namespacePath, objectPath, WEBHOOKS_PATH } from '../kube/paths.ts';
import { allObjects } from '../manifests/cluster.ts';
import { HANDLER_CONFIG } from '../manifests/handler.ts';
import { CLUSTER_LABEL, NAMESPACE, PRODUCT, READER } from '../manifests/names.ts';
import { lazily } from '../wait.ts';
import { installedRoute, type Webhook, whyUnserved } from './installed.ts';
import { type Owner, ownerOf } from './owner.ts';

const WEBHOOK_PATH = `${WEBHOOKS_PATH}/${PRODUCT}`;
const ROLE_PATH = `${CLUSTER_ROLES_PATH}/${READER}`;

export class Snapshot {
  readonly kube: Kube;
  /** Undefined if there is none, or if `forbidden` says that this kubeconfig may not read it. */
  webhook: Webhook | undefined;
  forbidden: KubeError | undefined;
  /** The ID under which the cluster is installed, if it is. */
  id: string | undefined;
  readonly #objects = new Map<string, Promise<KubernetesObject | undefined>>();
  readonly namespaces = lazily(() => Array.fromAsync(this.kube.list<V1Namespace>(NAMESPACES_PATH)));

  private constructor(kube: Kube) {
    this.kube = kube;
  }

  static async read(kube: Kube): Promise<Snapshot> {
    const snapshot = new Snapshot(kube);
    try {
      snapshot.webhook = await snapshot.#find(WEBHOOK_PATH);
    } catch (error) {
      if (!hasStatus(error, 403)) throw error;
      snapshot.forbidden = error;
    }
    snapshot.id = snapshot.webhook
      ? installedRoute(snapshot.webhook)?.clusterId
      : (await snapshot.#find(ROLE_PATH).catch(unlessForbidden))?.metadata?.labels?.[CLUSTER_LABEL];
    return snapshot;
  }

  #find(path: string): Promise<KubernetesObject | undefined> {
    const found = this.#objects.get(path) ?? this.kube.find(path);
    this.#objects.set(path, found);
    return found;
  }

  #remember(object: KubernetesObject, stored: KubernetesObject | undefined): void {
    this.#objects.set(objectPath(object), Promise.resolve(stored));
    if (objectPath(object) === WEBHOOK_PATH) this.webhook = stored;
  }

  /** The installed object of that kind and name. */
  find<Item extends KubernetesObject>(object: Item): Promise<Item | undefined> {
    return this.#find(objectPath(object)) as Promise<Item | undefined>;
  }

  /** For an object whose status a command is waiting for. */
  reread<Item extends KubernetesObject>(object: Item): Promise<Item | undefined> {
    this.#objects.delete(objectPath(object));
    return this.find(object);
  }

  /** Every object of ours that may be installed, in the order to delete them. */
  async candidates(): Promise<KubernetesObject[]> {
    const hasNamespace = await this.#find(namespacePath(NAMESPACE)).catch((error) => unlessForbidden(error) ?? true);
    const inCluster = Boolean(hasNamespace && (await this.find(HANDLER_CONFIG).catch(unlessForbidden)));
    return allObjects({ inCluster }).filter(({ metadata }) => hasNamespace || !metadata?.namespace);
  }

  /** The GitOps tool or Helm release that applies the objects. The reader's role tells when the webhook is missing. */
  async owner(): Promise<Owner | undefined> {
    return ownerOf(this.webhook ?? (await this.#find(ROLE_PATH).catch(unlessForbidden)));
  }

  /** The namespaces that a webhook is called for, by default the installed one. */
  async served(webhook = this.webhook): Promise<Set<string>> {
    const served = (await this.namespaces()).filter(
      ({ metadata, status }) => webhook && status?.phase !== 'Terminating' && !whyUnserved(webhook, metadata?.labels),
    );
    return new Set(served.map(({ metadata }) => metadata?.name ?? ''));
  }

  async apply(object: KubernetesObject, { dryRun }: { dryRun?: boolean | undefined } = {}): Promise<void> {
    const stored = await apply(this.kube, object, { dryRun });
    if (!dryRun) this.#remember(object, stored);
  }

  async patch(object: KubernetesObject, changes: object): Promise<void> {
    this.#remember(object, await this.kube.mergePatch(objectPath(object), changes));
  }

  async remove(object: KubernetesObject, wait = untilGone): Promise<void> {
    await this.kube.find(objectPath(object), { method: 'DELETE' });
    this.#remember(object, undefined);
    await wait(this.kube, object);
  }
}
