import { check } from '../../functions/kubernetes/validation.ts';
import { isProven } from '../../functions/registry/callers.ts';
import { type Cluster, type ClusterEntry, type Install, InstallSchema } from '../../functions/registry/schema.ts';
import { admitPath, type Delivery, parseAdmitPath } from '../../functions/routes.ts';
import { problemsIn, UserError } from '../errors.ts';
import { clusterManifests, helmValues, type ManifestOptions } from '../manifests/cluster.ts';
import { NAMESPACE } from '../manifests/names.ts';
import { DEFAULT_EXCLUDED } from '../manifests/webhook.ts';
import { URL_SECRET_FILE } from './callers.ts';
import { deliveryProblem, onOutageProblems } from './checks.ts';
import { sha256Hex } from './credentials.ts';
import { RegistryFile } from './registry-file.ts';
import { clusterDir, readSecretFile } from './secrets.ts';

/** Stands for a urlSecret in manifests, for envsubst and Flux to fill in. */
export const URL_SECRET_VARIABLE = 'NODE_LABELS_URL_SECRET';

export const usesUrlSecret = ({ callers }: Cluster): boolean => callers.at(-1)?.type === 'urlSecret';

export const plainUrl = (registry: RegistryFile, { id }: Pick<Cluster, 'id'>): string => registry.url + admitPath(id);

/** The secret in a webhook's URL, if it has one. */
export const secretIn = (url: string | undefined): string | undefined => parseAdmitPath(url ?? '')?.urlSecret;

/** Of the secret on this machine and the one in the installed webhook, the newer that the registry lists. */
export async function webhookUrl(registry: RegistryFile, cluster: Cluster, installedUrl?: string): Promise<string> {
  if (!usesUrlSecret(cluster)) return plainUrl(registry, cluster);
  const file = `${clusterDir(cluster.id)}/${URL_SECRET_FILE}`;
  const atHand = [await readSecretFile(registry.dir, file), secretIn(installedUrl)];
  for (const caller of cluster.callers.toReversed()) {
    const secret = atHand.find((text) => text && caller.type === 'urlSecret' && sha256Hex(text) === caller.sha256);
    if (secret) return `${plainUrl(registry, cluster)}/${secret}`;
  }
  throw new UserError(
    `${file} does not hold the urlSecret of ${cluster.id}: restore it, or make a new one with "node-labels cluster rotate ${cluster.id}"`,
  );
}

export interface InstallOptions {
  delivery?: Delivery;
  optIn?: boolean;
  exclude?: string[];
  timeout?: number;
  paceBindings?: boolean;
  tunnel?: boolean | string;
}

/** The fields that the flags set. A tunnel that is turned off is there, as undefined. */
export function installChanges(
  { delivery, optIn, exclude, timeout, paceBindings, tunnel }: InstallOptions,
  before: Partial<Install> = {},
): NonNullable<ClusterEntry['install']> {
  return {
    ...(delivery && { delivery }),
    ...(optIn !== undefined && { optIn }),
    ...(exclude && { exclude }),
    ...(timeout && { timeoutSeconds: timeout }),
    ...(paceBindings !== undefined && { paceBindings }),
    ...(tunnel !== undefined && {
      tunnel: tunnel ? { ...before.tunnel, ...(tunnel !== true && { secret: tunnel }) } : undefined,
    }),
  };
}

/** A list of one's own replaces the default one, which is easily forgotten. */
export function exclusionWarnings({ exclude = DEFAULT_EXCLUDED }: Pick<Install, 'exclude'>): string[] {
  const lacking = ['kube-system', NAMESPACE].filter((name) => !exclude.includes(name));
  if (lacking.length === 0) return [];
  return [
    `the excluded namespaces lack ${lacking.join(' and ')}. The Worker needs DNS, the network plugin and the tunnel to reach the cluster, and they could then wait for the Worker: add ${lacking.length > 1 ? 'them' : 'it'} to --exclude`,
  ];
}

/** The cluster's entry, with the flags of this run on top. */
export function manifestOptions(
  registry: RegistryFile,
  cluster: Cluster,
  url: string,
  flags: InstallOptions & { webhook?: boolean } = {},
): ManifestOptions {
  const { value, problems } = check(
    InstallSchema,
    { ...cluster.install, ...installChanges(flags, cluster.install) },
    '',
  );
  if (problems) throw problemsIn('the options', problems);
  const rules = registry.rules(cluster.id);
  const conflict = onOutageProblems(rules)[0] ?? deliveryProblem({ ...cluster, install: value }, rules);
  if (conflict) throw new UserError(conflict);
  return {
    ...value,
    id: cluster.id,
    url,
    nextCredential: cluster.nextCredential?.type,
    ca: registry.content.ca,
    credential: cluster.credential.type,
    hasUnprovenCaller: !cluster.callers.every(isProven),
    aks: cluster.kind === 'aks',
    tunnelProtocol: cluster.apiServer.vpc ? 'quic' : undefined,
    webhook: flags.webhook,
    rules,
  };
}

/** A cluster's objects for printing. `placeholder` is set if it stands in the URL in place of the secret. */
export async function renderManifests(
  dir: string,
  id: string,
  options: InstallOptions & { webhook: boolean; includeSecret?: boolean },
) {
  const registry = await RegistryFile.open(dir);
  const cluster = registry.cluster(id);
  const hides = usesUrlSecret(cluster) && !(options.includeSecret && options.webhook);
  const placeholder = hides ? `\${${URL_SECRET_VARIABLE}}` : undefined;
  const url = placeholder ? `${plainUrl(registry, cluster)}/${placeholder}` : await webhookUrl(registry, cluster);
  const wanted = manifestOptions(registry, cluster, url, options);
  return {
    items: clusterManifests(wanted),
    helmValues: helmValues(wanted),
    placeholder,
    warnings: exclusionWarnings(wanted),
  };
}
