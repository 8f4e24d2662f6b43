// What a handler in the cluster adds to an install, which is also its deploy.

import fs from 'node:fs';
import path from 'node:path';
import type { InCluster } from '../../../functions/registry/install.ts';
import { admitPath } from '../../../functions/routes.ts';
import { callsInside, installedCa, installedRules } from '../../cluster/installed.ts';
import type { Snapshot } from '../../cluster/snapshot.ts';
import { messageOf, type Notify, UserError } from '../../errors.ts';
import { DEFAULT_WAIT_SECONDS, refuseUnserved, untilInForce } from '../../install/move.ts';
import { SINGLE_FILE } from '../../instructions.ts';
import { isOurs } from '../../kube/apply.ts';
import { unlessForbidden } from '../../kube/client.ts';
import { PACKAGE_ROOT } from '../../launcher/launch.js';
import type { ManifestOptions } from '../../manifests/cluster.ts';
import { HANDLER_DEPLOYMENT, HANDLER_SECRET, SCRIPT_KEY } from '../../manifests/handler.ts';
import { HANDLER_ORIGIN } from '../../manifests/webhook.ts';
import { waitFor } from '../../wait.ts';
import type { Host, InstallFlags, Target } from '../host.ts';
import { caIn, checkCertificate, newCertificate } from './certificate.ts';
import { isDraining, PODS_FIX, readinessOf } from './readiness.ts';
import { ownRegistry, registryInCluster, withOlderRules } from './registry.ts';

export const SCRIPT_FILE = path.join(PACKAGE_ROOT, 'infra/chart', SCRIPT_KEY);

async function certificateOptions({ certManager }: InCluster, snapshot: Snapshot | undefined) {
  if (!snapshot) return {};
  const secret = await snapshot.find(HANDLER_SECRET).catch((error) => unlessForbidden(error) ?? null);
  // Someone who may not read the Secret can still check the rest.
  if (secret === null) return { ca: installedCa(snapshot.webhook) };
  if (secret) return { ca: caIn(secret), tls: isOurs(secret) && !certManager ? secret.data : undefined };
  if (certManager) return {};
  const tls = await newCertificate();
  return { ca: caIn({ data: tls }), tls };
}

export async function handlerOptions(target: Target, snapshot?: Snapshot): ReturnType<Host['manifestOptions']> {
  const { id, install } = target.cluster;
  const { ca, tls } = await certificateOptions(install.inCluster ?? {}, snapshot);
  return {
    url: HANDLER_ORIGIN + admitPath(id),
    ca,
    credential: 'serviceAccount',
    hasUnprovenCaller: true,
    handler: {
      script: SINGLE_FILE?.handler ?? fs.readFileSync(SCRIPT_FILE, 'utf8'),
      registry: ownRegistry(target),
      issuer: ca,
      tls,
    },
  };
}

export async function checkHandlerInstall(
  _target: Target,
  snapshot: Snapshot,
  wanted: ManifestOptions,
  { force }: InstallFlags,
): Promise<void> {
  if (wanted.inCluster?.certManager && !(await snapshot.kube.servesGroupOf('/apis/cert-manager.io/v1')))
    throw new UserError(
      'nothing was installed, since the cluster has no cert-manager: install it, or pass --no-cert-manager',
    );
  const secret = await snapshot.find(HANDLER_SECRET);
  if (!secret || force) return;
  try {
    checkCertificate(secret, caIn(secret));
  } catch (error) {
    throw new UserError(
      `nothing was installed, since ${messageOf(error)}. Replace the Secret, or delete it to get a new one`,
    );
  }
}

/** Until the entries have changed, the pods keep the rules that those call. Until the pods have rolled, the entries trust both CAs. */
export async function bridge(
  wanted: ManifestOptions,
  snapshot: Snapshot,
  { dryRun }: InstallFlags,
): Promise<ManifestOptions> {
  const { webhook } = snapshot;
  if (!wanted.handler || !webhook || !callsInside(webhook)) return wanted;
  const registry = withOlderRules(wanted.handler.registry, await registryInCluster(snapshot), installedRules(webhook));
  const trusted = installedCa(webhook);
  if (wanted.ca && !trusted.includes(wanted.ca) && !dryRun) {
    const caBundle = btoa(`${trusted}\n${wanted.ca}`);
    const webhooks = webhook.webhooks?.map((entry) => ({
      ...entry,
      clientConfig: { ...entry.clientConfig, caBundle },
    }));
    await snapshot.patch(webhook, { webhooks });
  }
  const isNewCa = Boolean(wanted.ca) && trusted !== wanted.ca;
  return { ...wanted, ...(isNewCa && { ca: installedCa(snapshot.webhook) }), handler: { ...wanted.handler, registry } };
}

export async function untilReady(
  wanted: ManifestOptions,
  snapshot: Snapshot,
  { force, wait = DEFAULT_WAIT_SECONDS }: InstallFlags,
  notify: Notify,
): Promise<string | undefined> {
  if (force) {
    notify("warning: with --force, this does not wait for the handler's pods");
    return undefined;
  }
  const look = async () => readinessOf(snapshot.kube, (await snapshot.reread(HANDLER_DEPLOYMENT)) ?? {});
  let told = '';
  async function isRolledOut(): Promise<boolean> {
    const { isRolledOut, obstacle } = await look();
    const news = `Waiting for the handler's pods${obstacle ? `: ${obstacle.error.message}` : ''}`;
    if (!isRolledOut && news !== told) notify(news);
    told = news;
    return isRolledOut;
  }
  await waitFor('the pods', isRolledOut, { timeoutMs: wait * 1000, intervalMs: 250 }).catch(async () => {
    const { ready, wanted: replicas, obstacle } = await look();
    const { message = `${ready} of ${replicas} are ready`, fix = PODS_FIX } = obstacle?.error ?? {};
    throw new UserError(
      `the webhook was left as it was, since the handler's pods have not rolled out after ${wait} s: ${message}\n${fix}`,
    );
  });
  await waitFor("the handler's old pods to stop", async () => !(await isDraining(snapshot.kube)), { intervalMs: 250 });
  return wanted.inCluster?.certManager ? caIn(await snapshot.reread(HANDLER_SECRET)) : undefined;
}

export async function untilServing(
  target: Target,
  snapshot: Snapshot,
  notify: Notify,
  { force, webhook }: InstallFlags,
): Promise<void> {
  if (force || !webhook) return;
  const probes = await untilInForce(snapshot);
  await refuseUnserved(target, probes, 'the objects are installed, but a pod would not get its values');
  if (probes.some(({ end }) => end === 'read')) notify('Pods that ask get their values now');
  else
    notify(
      `warning: no dry run of a pod could show that pods get their values: ${probes[0]?.message ?? 'no namespace is served'}`,
    );
}
