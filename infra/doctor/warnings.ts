// What works today and needs an operator's eye all the same.
import { X509Certificate } from 'node:crypto';
import type { V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import type { Cluster } from '../../functions/registry/schema.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import type { Kube } from '../kube/client.ts';
import { installedDelivery } from '../kube/installed.ts';
import { objectPath, WEBHOOKS_PATH } from '../kube/paths.ts';
import { readerPriority } from '../manifests/priority.ts';
import { type OwnedCluster, updateAdvice } from './owner.ts';

const NOTICE_DAYS = 30;

export function expiresSoon(what: string, end: Date | undefined, fix: string): string[] {
  const days = end ? (end.getTime() - Date.now()) / 86_400_000 : Number.POSITIVE_INFINITY;
  return days < NOTICE_DAYS
    ? [`${what} ${days < 0 ? 'expired' : 'expires'} on ${end?.toISOString().slice(0, 10)}: ${fix}`]
    : [];
}

export function registryWarnings(
  { content: { signing, ca } }: RegistryFile,
  { id, callers, credential }: Cluster,
): string[] {
  const rotate = `run "node-labels cluster rotate ${id}"`;
  return [
    ...callers.flatMap((caller) =>
      caller.type === 'certificate' && caller.notAfter
        ? expiresSoon(`the certificate of the caller ${caller.name}`, new Date(caller.notAfter), rotate)
        : [],
    ),
    ...(ca?.includes('BEGIN CERTIFICATE')
      ? expiresSoon("the Worker's CA", new X509Certificate(ca).validToDate, 'replace "ca" in the registry')
      : []),
    ...(callers.length > 1
      ? [`it has ${callers.length} callers: finish the rotation with "node-labels cluster rotate ${id} --finish"`]
      : []),
    ...(credential.type === 'oidc' && signing && signing.keys.length > 1
      ? ['several signing keys are published: finish the rotation with "node-labels keys rotate"']
      : []),
  ];
}

export function webhookWarnings(
  { id, install, owner }: OwnedCluster,
  installed: V1MutatingWebhookConfiguration,
): string[] {
  const [wanted, found] = [install.delivery, installedDelivery(installed)];
  const reinstall = updateAdvice({ id, owner });
  return wanted === found
    ? []
    : [
        `the installed delivery is ${found}, and the registry's is ${wanted}: ${reinstall}, or "node-labels cluster set ${id} --delivery ${found}"`,
      ];
}

export async function clusterWarnings(kube: Kube, { id, credential, owner }: OwnedCluster): Promise<string[]> {
  const warnings: string[] = [];
  for await (const { metadata, webhooks } of kube.list<V1MutatingWebhookConfiguration>(WEBHOOKS_PATH)) {
    if (webhooks?.some(({ name }) => name.endsWith('node-labels-exporter.sinextra.dev'))) {
      warnings.push(
        `node-labels-exporter is still installed, as ${metadata?.name}: remove it once none of its pods is pending`,
      );
    }
  }
  for (const object of readerPriority(credential.type)) {
    if (await kube.find(objectPath(object))) continue;
    warnings.push(
      `the ${object.kind} is missing, so under load the Worker's reads can be queued behind the requests that are waiting for them: ${updateAdvice({ id, owner })}`,
    );
  }
  return warnings;
}
