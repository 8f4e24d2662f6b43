// What the Worker adds to an install.

import type { V1Secret } from '@kubernetes/client-node';
import { isProven } from '../../../functions/registry/callers.ts';
import { ruleDigest } from '../../../functions/registry/registry.ts';
import { admitPath } from '../../../functions/routes.ts';
import { installedRoute } from '../../cluster/installed.ts';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { tryUrl } from '../../cluster/trial.ts';
import { messageOf, type Notify, UserError } from '../../errors.ts';
import { checkHasSecret } from '../../install/wanted.ts';
import { COMMAND } from '../../instructions.ts';
import type { Kube } from '../../kube/client.ts';
import { objectPath } from '../../kube/paths.ts';
import { requesterSecret } from '../../manifests/accounts.ts';
import type { ManifestOptions } from '../../manifests/cluster.ts';
import {
  secretIn,
  URL_SECRET_FILE,
  URL_SECRET_PLACEHOLDER,
  usesUrlSecret,
  withSecret,
} from '../../registry/callers.ts';
import { sha256Hex } from '../../registry/credentials.ts';
import type { RegistryFile } from '../../registry/registry-file.ts';
import {
  clusterDir,
  readSecretFile,
  readWorkerSecrets,
  setWorkerSecret,
  UNSENT_FILE,
  WORKER_SECRETS_FILE,
  writeClusterFiles,
} from '../../registry/secrets.ts';
import { waitFor } from '../../wait.ts';
import type { Host, InstallFlags, Target } from '../host.ts';
import { LiveWorker } from './live.ts';

/** With the newest urlSecret that is on this machine or in the installed webhook, or else with the placeholder. */
async function webhookUrl({ registry, cluster }: Target, snapshot?: Snapshot): Promise<string> {
  const url = registry.url + admitPath(cluster.id);
  if (!usesUrlSecret(cluster)) return url;
  const local = await readSecretFile(registry.dir, `${clusterDir(cluster.id)}/${URL_SECRET_FILE}`);
  const atHand = [local, installedRoute(snapshot?.webhook)?.urlSecret];
  const secrets = cluster.callers.map((caller) =>
    atHand.find((text) => text && caller.type === 'urlSecret' && sha256Hex(text) === caller.sha256),
  );
  return withSecret(url, secrets.findLast(Boolean) ?? URL_SECRET_PLACEHOLDER);
}

export async function manifestOptions(target: Target, snapshot?: Snapshot): ReturnType<Host['manifestOptions']> {
  const { registry, cluster } = target;
  return {
    url: await webhookUrl(target, snapshot),
    ca: registry.content.ca,
    credential: cluster.credential.type,
    nextCredential: cluster.nextCredential?.type,
    hasUnprovenCaller: !cluster.callers.every(isProven),
    tunnelProtocol: cluster.apiServer.vpc ? 'quic' : undefined,
  };
}

/** Entries that the Worker does not know would fail every call, and some of them fail closed. */
async function checkRoutes(registry: RegistryFile, { id, rules = [] }: ManifestOptions): Promise<void> {
  const routes = await LiveWorker.of(registry)
    .routes(id)
    .catch((error) => {
      throw new UserError(
        `the Worker must answer before the webhook is installed, but ${messageOf(error)}. Deploy first, or pass --force`,
      );
    });
  for (const { name } of rules) {
    if (!routes.rules.includes(await ruleDigest(name, registry.content.rules?.[name])))
      throw new UserError(
        `the Worker does not have the rule ${name} as it is in ${registry.file}: deploy first, or pass --force`,
      );
  }
}

export async function checkInstall(
  { registry }: Target,
  snapshot: Snapshot,
  wanted: ManifestOptions,
  flags: InstallFlags,
): Promise<void> {
  if (!flags.webhook) return;
  checkHasSecret(wanted);
  if (flags.force) return;
  await checkRoutes(registry, wanted);
  const before = installedRoute(snapshot.webhook)?.urlSecret;
  const secret = secretIn(wanted.url);
  if (snapshot.webhook && secret && secret !== before && !(await LiveWorker.of(registry).accepts(wanted.url)))
    throw new UserError('the Worker does not accept the new urlSecret yet: deploy first, or pass --force');
  if (!before || secret || flags.dryRun) return;
  const probes = await tryUrl(snapshot, wanted, 15_000, (found) => found.every(({ end }) => end !== 'not-called'));
  if (probes.some(({ caller }) => !caller))
    throw new UserError(
      'without the urlSecret, not every API server gets through to the Worker yet: deploy, and give each its files, or pass --force',
    );
}

/** The stored credential of `tokenRequest`, once the cluster has put it into its Secret. */
export async function requesterToken(kube: Kube, signal?: AbortSignal): Promise<string> {
  const filled = async () => (await kube.call<V1Secret>(objectPath(requesterSecret()))).data?.token;
  return atob(await waitFor("the requester's token", filled, { signal, timeoutMs: 60_000 }));
}

export async function saveRequesterToken(
  { registry: { dir }, cluster }: Target,
  { kube }: Snapshot,
  notify: Notify,
): Promise<void> {
  const credential = [cluster.nextCredential, cluster.credential].find((each) => each?.type === 'tokenRequest');
  if (!credential) return;
  const token = await requesterToken(kube);
  if ((await readWorkerSecrets(dir))[credential.secret] === token) return;
  writeClusterFiles(dir, cluster.id, { [UNSENT_FILE]: '' });
  await setWorkerSecret(dir, credential.secret, token);
  notify(
    `Saved ${credential.secret} in ${WORKER_SECRETS_FILE}. A join sends it to the Worker, and so does: ${COMMAND} deploy --with-secrets`,
  );
}
