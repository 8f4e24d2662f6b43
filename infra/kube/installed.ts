// What a cluster's own objects say of us.
import type { V1MutatingWebhook, V1MutatingWebhookConfiguration, V1Namespace, V1Secret } from '@kubernetes/client-node';
import type { Cluster } from '../../functions/registry/schema.ts';
import { type Delivery, parseAdmitPath } from '../../functions/routes.ts';
import { UserError } from '../errors.ts';
import { requesterSecret } from '../manifests/accounts.ts';
import { CLUSTER_LABEL, MODE_LABEL, PRODUCT, READER } from '../manifests/names.ts';
import { waitFor } from '../wait.ts';
import { Kube, unlessForbidden } from './client.ts';
import type { KubeconfigOptions } from './kubeconfig.ts';
import { CLUSTER_ROLES_PATH, NAMESPACES_PATH, objectPath, WEBHOOKS_PATH } from './paths.ts';
import { selects } from './selectors.ts';

export const installedWebhook = (kube: Kube) =>
  kube.find<V1MutatingWebhookConfiguration>(`${WEBHOOKS_PATH}/${PRODUCT}`);

export const installedUrl = (installed: V1MutatingWebhookConfiguration | undefined): string | undefined =>
  installed?.webhooks?.[0]?.clientConfig.url;

export const hasEntry = (installed: V1MutatingWebhookConfiguration | undefined, name: string): boolean =>
  Boolean(installed?.webhooks?.some((entry) => entry.name === name));

export const installedDelivery = (installed: V1MutatingWebhookConfiguration | undefined): Delivery | undefined =>
  parseAdmitPath(installedUrl(installed) ?? '')?.purpose.delivery;

export const ruleOfEntry = ({ clientConfig }: V1MutatingWebhook): string | undefined =>
  parseAdmitPath(clientConfig.url ?? '')?.purpose.rule;

export const installedRules = (installed: V1MutatingWebhookConfiguration | undefined): Set<string> =>
  new Set(installed?.webhooks?.flatMap((entry) => ruleOfEntry(entry) ?? []));

/** The ID under which the cluster calls the Worker, or with no webhook, the one that the rest was installed for. */
export async function installedId(
  kube: Kube,
  installed: V1MutatingWebhookConfiguration | undefined,
): Promise<string | undefined> {
  if (installed) return parseAdmitPath(installedUrl(installed) ?? '')?.clusterId;
  const role = await kube.find(`${CLUSTER_ROLES_PATH}/${READER}`).catch(unlessForbidden);
  return role?.metadata?.labels?.[CLUSTER_LABEL];
}

/** Opens the cluster's own context if there is one, and makes sure that it does not lead to another of ours. */
export async function connect(
  { id, context }: Pick<Cluster, 'id' | 'context'>,
  options: KubeconfigOptions & { force?: boolean },
) {
  const kube = new Kube({ ...options, likely: [context, id] });
  const installed = await installedWebhook(kube);
  const calledAs = (await installedId(kube, installed)) ?? id;
  if (calledAs !== id && !options.force)
    throw new UserError(`${kube.server} is installed as "${calledAs}", not "${id}": pass --context`);
  return { kube, installed };
}

/** Whether someone chose the context for this cluster. The one that happens to be current may be any other's. */
export const isNamedContext = (
  { config }: Kube,
  { id, context }: Pick<Cluster, 'id' | 'context'>,
  options: KubeconfigOptions,
): boolean => Boolean(options.kubeconfig) || [options.context, context, id].includes(config.currentContext);

export async function calledNamespaces(
  kube: Kube,
  { webhooks = [] }: V1MutatingWebhookConfiguration,
): Promise<Set<string>> {
  const names = new Set<string>();
  for await (const namespace of kube.list<V1Namespace>(NAMESPACES_PATH)) {
    const isCalled = webhooks.some(({ namespaceSelector }) => selects(namespaceSelector, namespace.metadata?.labels));
    if (isCalled && namespace.status?.phase !== 'Terminating') names.add(namespace.metadata?.name ?? '');
  }
  return names;
}

/** By name: why the webhook is not called for a namespace. */
export async function unservedNamespaces(kube: Kube, { webhooks = [] }: V1MutatingWebhookConfiguration) {
  const causes = new Map<string, string>();
  for await (const { metadata: { name = '', labels } = {} } of kube.list<V1Namespace>(NAMESPACES_PATH)) {
    const isCalled = (having = labels) => webhooks.some(({ namespaceSelector }) => selects(namespaceSelector, having));
    if (isCalled()) continue;
    const mode =
      labels?.[MODE_LABEL] === 'off' ? `it has the label ${MODE_LABEL}=off` : `it lacks the label ${MODE_LABEL}=on`;
    causes.set(name, isCalled({ ...labels, [MODE_LABEL]: 'on' }) ? mode : 'it is excluded');
  }
  return causes;
}

/** The stored credential of `tokenRequest`, once the cluster has put it into its Secret. */
export async function requesterToken(kube: Kube, signal?: AbortSignal): Promise<string> {
  const filled = async () => (await kube.call<V1Secret>(objectPath(requesterSecret()))).data?.token;
  return Buffer.from(
    await waitFor("the requester's token", filled, { signal, timeoutMs: 60_000 }),
    'base64',
  ).toString();
}
