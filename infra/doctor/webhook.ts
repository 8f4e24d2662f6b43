// Whether the installed webhook is one that works.
import { isDeepStrictEqual } from 'node:util';
import type { V1MutatingWebhook, V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import { plainUrl, secretIn, URL_SECRET_VARIABLE, usesUrlSecret } from '../deployment/installation.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { hasEntry, installedDelivery, installedUrl } from '../kube/installed.ts';
import { entryName } from '../manifests/entries.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { reinstall, urlSecretFix } from './fixes.ts';
import { Broken } from './links.ts';
import type { OwnedCluster } from './owner.ts';

/** What no install option changes. */
const FIXED: (keyof V1MutatingWebhook)[] = [
  'rules',
  'matchConditions',
  'failurePolicy',
  'sideEffects',
  'reinvocationPolicy',
];

/** It goes by the installed delivery, which a flag of `install` may have chosen. */
export function checkWebhook(
  registry: RegistryFile,
  cluster: OwnedCluster,
  installed: V1MutatingWebhookConfiguration | undefined,
): V1MutatingWebhookConfiguration {
  const broken = (found: string) => new Broken(found, reinstall(cluster));
  if (!installed) throw broken('it is not installed');
  const url = plainUrl(registry, cluster);
  const secret = secretIn(installedUrl(installed));
  const options = { ...cluster.install, url, delivery: installedDelivery(installed) ?? cluster.install.delivery };
  for (const wanted of webhookConfiguration(options).webhooks ?? []) {
    const entry = installed.webhooks?.find(({ name }) => name === wanted.name);
    if (!entry) throw broken(`it lacks the entry ${wanted.name}`);
    const wantedUrl = wanted.clientConfig.url;
    const own = secretIn(entry.clientConfig.url);
    if (entry.clientConfig.url !== (own ? `${wantedUrl}/${own}` : wantedUrl))
      throw broken(`${entry.name} does not call ${wantedUrl}`);
    if (usesUrlSecret(cluster) && own?.includes(URL_SECRET_VARIABLE))
      throw new Broken('its URL has the placeholder instead of the urlSecret', urlSecretFix(cluster));
    if (own !== secret) throw broken('its entries have different secrets in their URLs');
    const field = FIXED.find((name) => !isDeepStrictEqual(entry[name], wanted[name]));
    if (field) throw broken(`${field} of ${entry.name} is not what this release installs`);
    if (!isDeepStrictEqual(entry.objectSelector ?? {}, wanted.objectSelector ?? {}))
      throw broken(`the objectSelector of ${entry.name} is not what this release installs`);
  }
  if (options.delivery === 'kubelet' && hasEntry(installed, entryName('bindings')))
    throw broken('it has entries for bindings, which the delivery "kubelet" cannot serve');
  return installed;
}
