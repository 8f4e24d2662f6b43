// A cluster's own part of the registry, which its ConfigMap holds. The chart writes the same bytes.

import { isDeepStrictEqual } from 'node:util';
import { mergedPolicy } from '../../../functions/registry/defaults.ts';
import { isForCluster } from '../../../functions/registry/rules.ts';
import { REGISTRY_VERSION } from '../../../functions/registry/schema.ts';
import { callsInside } from '../../cluster/installed.ts';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { dig, isRecord } from '../../files.ts';
import { HANDLER_CONFIG, IN_CLUSTER_DEFAULTS, INSTALL_DEFAULTS, REGISTRY_KEY } from '../../manifests/handler.ts';
import { HANDLER, NAMESPACE } from '../../manifests/names.ts';
import { checkNewId } from '../../registry/entry.ts';
import { DEFAULT_DIR, RegistryFile } from '../../registry/registry-file.ts';
import type { Target } from '../host.ts';

const DEFAULT_ID = 'local';
const WHERE = `the ConfigMap ${NAMESPACE}/${HANDLER}`;

/** As Helm writes JSON: with sorted keys, and the two line separators of Unicode escaped. */
function helmJson(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(helmJson).join(',')}]`;
  if (!isRecord(value))
    return JSON.stringify(value).replace(
      /[\u2028\u2029]/g,
      (separator) => `\\u${separator.charCodeAt(0).toString(16)}`,
    );
  const keys = Object.keys(value).filter((key) => value[key] !== undefined);
  return `{${keys
    .sort()
    .map((key) => `${helmJson(key)}:${helmJson(value[key])}`)
    .join(',')}}`;
}

/** An option that was never chosen is not stored, so that it follows the default of a later release. */
const without = (defaults: object, options: object) =>
  Object.fromEntries(Object.entries(options).filter(([key, value]) => !isDeepStrictEqual(value, dig(defaults, key))));

/** The entry as it is written, with the defaults merged in, and its rules. It names no other cluster. */
export function ownRegistry({ registry, cluster: { id, kind, install } }: Target): string {
  const { tunnel: _, inCluster = {}, ...options } = install;
  const { defaults, rules = {} } = registry.content;
  const policy = mergedPolicy(defaults?.policy, dig(registry.uncheckedEntry(id), 'policy'));
  const entry = {
    kind: kind === 'aks' ? kind : undefined,
    policy: without({ deny: [] }, isRecord(policy) ? policy : {}),
    install: { ...without(INSTALL_DEFAULTS, options), inCluster: without(IN_CLUSTER_DEFAULTS, inCluster) },
  };
  const own = Object.entries(rules)
    .filter(([, rule]) => isForCluster(rule, id))
    .map(([name, rule]) => [name, isRecord(rule) ? { ...rule, clusters: undefined } : rule]);
  return helmJson({ version: REGISTRY_VERSION, clusters: { [id]: entry }, rules: Object.fromEntries(own) });
}

/** The same, with the rules of an older one that it lacks. */
export function withOlderRules(text: string, older: RegistryFile | undefined, names: Set<string>): string {
  const content = JSON.parse(text);
  const kept = Object.entries(older?.content.rules ?? {}).filter(([name]) => names.has(name));
  return helmJson({ ...content, rules: { ...Object.fromEntries(kept), ...content.rules } });
}

/** Undefined if the cluster has no handler, or if its webhook has left that for a Worker. */
export async function registryInCluster(snapshot: Snapshot): Promise<RegistryFile | undefined> {
  if (snapshot.webhook && !callsInside(snapshot.webhook)) return undefined;
  const text = (await snapshot.find(HANDLER_CONFIG))?.data?.[REGISTRY_KEY];
  return text === undefined ? undefined : new RegistryFile(DEFAULT_DIR, text, WHERE);
}

/** For a first install with no folder. */
export function newRegistry(id = DEFAULT_ID): RegistryFile {
  checkNewId(id);
  const content = { version: REGISTRY_VERSION, clusters: { [id]: { install: { inCluster: {} } } } };
  return new RegistryFile(DEFAULT_DIR, JSON.stringify(content), WHERE);
}
