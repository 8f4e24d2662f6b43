// What a handler in the cluster adds to an install, which is also its deploy.

import { mergedPolicy } from '../../../functions/registry/defaults.ts';
import type { Installation, Target } from '../../cluster/host.ts';
import { installedCa, type Webhook } from '../../cluster/installed.ts';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { messageOf, UserError, unlessUserError } from '../../errors.ts';
import { dig, isRecord } from '../../files.ts';
import { DEFAULT_WAIT_SECONDS, refuseUnserved, untilInForce } from '../../install/probing.ts';
import { unlessForbidden } from '../../kube/client.ts';
import { HANDLER_DEPLOYMENT, HANDLER_SECRET } from '../../manifests/names.ts';
import { mergeValues, type Values } from '../../manifests/values.ts';
import { waitFor } from '../../wait.ts';
import { caIn, checkCertificate } from './certificate.ts';
import { hasDeadTokens, isDraining, PODS_FIX, readinessOf } from './readiness.ts';

/** cert-manager puts its CA into the entries, and an install that left it out would take it away again. */
async function injectedCa(snapshot: Snapshot): Promise<Values> {
  const caBundle = await snapshot
    .find(HANDLER_SECRET)
    .then(caIn, (error) => unlessForbidden(error) ?? installedCa(snapshot.webhook));
  return { transition: { caBundle } };
}

/** The policy and the rules as they are written, with the registry's defaults merged in. They name no other cluster. */
export async function handlerValues({ registry, cluster }: Target, snapshot?: Snapshot): Promise<Values> {
  const { defaults, rules: written } = registry.content;
  const policy = mergedPolicy(defaults?.policy, dig(registry.uncheckedEntry(cluster.id), 'policy'));
  const { deny, ...others } = isRecord(policy) ? policy : {};
  const rules = registry.checkRules(cluster.id).rules.map(({ name, onOutage }) => {
    const { clusters: _, ...rule } = { clusters: undefined, ...(dig(written, name) ?? {}), onOutage };
    return [name, rule];
  });
  return mergeValues(
    { policy: { ...others, deny: dig(deny, '0') ? deny : undefined }, rules: Object.fromEntries(rules) },
    snapshot && cluster.install.inCluster?.certManager ? await injectedCa(snapshot) : {},
  );
}

export async function checkHandlerInstall(
  { snapshot, flags }: Installation,
  _wanted: Webhook,
  values: Values,
): Promise<void> {
  if (values.inCluster?.certManager && !(await snapshot.kube.servesGroupOf('/apis/cert-manager.io/v1')))
    throw new UserError(
      'nothing was installed, since the cluster has no cert-manager: install it, or pass --no-cert-manager',
    );
  const secret = await snapshot.find(HANDLER_SECRET);
  if (!secret || flags.force) return;
  try {
    checkCertificate(secret, caIn(secret));
  } catch (error) {
    throw new UserError(
      `nothing was installed, since ${messageOf(error)}. Replace the Secret, or delete it to get a new one`,
    );
  }
}

async function untilRolledOut({
  snapshot,
  flags: { wait = DEFAULT_WAIT_SECONDS },
  notify,
}: Installation): Promise<void> {
  const look = async () => readinessOf(snapshot.kube, (await snapshot.reread(HANDLER_DEPLOYMENT)) ?? {});
  let told = '';
  async function isRolledOut(): Promise<boolean> {
    const { isRolledOut, obstacle } = await look();
    const news = `Waiting for the handler's pods${obstacle ? `: ${obstacle.error.message}` : ''}`;
    if (!isRolledOut && news !== told) notify(news);
    told = news;
    return isRolledOut;
  }
  if (await waitFor('the pods', isRolledOut, { timeoutMs: wait * 1000, intervalMs: 250 }).catch(unlessUserError))
    return;
  const { ready, wanted, obstacle } = await look();
  const { message = `${ready} of ${wanted} are ready`, fix = PODS_FIX } = obstacle?.error ?? {};
  throw new UserError(
    `the webhook was left as it was, since the handler's pods have not rolled out after ${wait} s: ${message}\n${fix}`,
  );
}

export async function untilReady(installation: Installation, values: Values): Promise<Values> {
  const { snapshot, flags, notify } = installation;
  if (await hasDeadTokens(snapshot)) {
    notify("Restarting the handler's pods, since their tokens are for a service account that was deleted");
    const annotations = { 'kubectl.kubernetes.io/restartedAt': new Date().toISOString() };
    await snapshot.patch(HANDLER_DEPLOYMENT, { spec: { template: { metadata: { annotations } } } });
  }
  if (flags.force) {
    notify("warning: with --force, this does not wait for the handler's pods");
    return {};
  }
  await untilRolledOut(installation);
  await waitFor("the handler's old pods to stop", async () => !(await isDraining(snapshot.kube)), { intervalMs: 250 });
  if (!values.inCluster?.certManager) return {};
  const issued = caIn(await snapshot.reread(HANDLER_SECRET));
  return values.transition?.caBundle?.includes(issued) ? {} : { transition: { caBundle: issued } };
}

export async function untilServing(installation: Installation): Promise<void> {
  const { target, snapshot, flags, notify } = installation;
  if (flags.force || !flags.webhook || !snapshot.webhook) return;
  const { probes } = await untilInForce(installation);
  await refuseUnserved(target, probes, 'the objects are installed, but a pod would not get its values');
  if (probes.some(({ end }) => end === 'read')) notify('Pods that ask get their values now');
  else
    notify(
      `warning: no dry run of a pod could show that pods get their values: ${probes[0]?.message ?? 'no namespace is served'}`,
    );
}
