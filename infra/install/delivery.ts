// The way between deliveries on which no pod loses its values.

import type { V1Pod } from '@kubernetes/client-node';
import { GUARDED_LABEL } from '../../functions/pod/annotations.ts';
import { hasEntry, installedDelivery, type Webhook } from '../cluster/installed.ts';
import { probeInstalled } from '../cluster/probe.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import { type Notify, UserError } from '../errors.ts';
import type { InstallFlags } from '../hosts/host.ts';
import type { Kube } from '../kube/client.ts';
import { podsPath } from '../kube/paths.ts';
import type { ManifestOptions } from '../manifests/cluster.ts';
import { BRIDGE_ENTRY, entryName } from '../manifests/entries.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { hasEnded, wiringOfPod } from '../pods/state.ts';
import { nameOf, nameSome, type PodName } from '../pods/survey.ts';
import { waitFor } from '../wait.ts';

const BRIDGE_WAIT = { timeoutMs: 15_000, intervalMs: 250 };

async function refuseUnbound(kube: Kube): Promise<true> {
  const pods: PodName[] = [];
  for await (const pod of kube.list<V1Pod>(podsPath(), { fieldSelector: 'spec.nodeName=' })) {
    const { isWired, isGuarded } = wiringOfPod(pod);
    // Reports are picked by the label, so a guard without it is never opened.
    const getsReports = isGuarded && pod.metadata?.labels?.[GUARDED_LABEL] === 'true';
    if (isWired && !getsReports && !hasEnded(pod)) pods.push(nameOf(pod));
  }
  if (pods.length === 0) return true;
  throw new UserError(
    `under "kubelet" no binding is sent, and these pods have no node yet and get their values only that way: ${nameSome(pods)}. ` +
      'Wait until they are scheduled or delete them, and run this again',
  );
}

function changeOf(installed: Webhook | undefined, wanted: ManifestOptions) {
  const toKubelet = wanted.delivery === 'kubelet';
  const dropsBindings = toKubelet && hasEntry(installed, entryName('bindings'));
  const addsBindings =
    !toKubelet && (!hasEntry(installed, entryName('pods')) || !hasEntry(installed, entryName('bindings')));
  return { dropsBindings, addsBindings };
}

/** The binding's entry reads pods, so that right stays until the entry has gone. */
export const withBothDeliveries = (wanted: ManifestOptions, { webhook }: Snapshot): ManifestOptions =>
  changeOf(webhook, wanted).dropsBindings ? { ...wanted, hasUnprovenCaller: true } : wanted;

/** Refuses a change of delivery that would cost a pod its values. */
export async function checkDelivery(
  { kube, webhook: installed }: Snapshot,
  wanted: ManifestOptions,
  { dryRun, force }: InstallFlags,
  notify: Notify,
): Promise<void> {
  const { dropsBindings } = changeOf(installed, wanted);
  if (dropsBindings && !wanted.webhook && !wanted.hasUnprovenCaller)
    throw new UserError(
      'the installed webhook still needs the right to get pods, which "kubelet" takes away: leave out --no-webhook',
    );
  if (dropsBindings && !force) await refuseUnbound(kube);
  const before = installedDelivery(installed);
  if (wanted.webhook && before !== wanted.delivery)
    notify(`${dryRun ? 'Would change' : 'Changing'} the delivery of ${wanted.id} from ${before} to ${wanted.delivery}`);
}

/** A pod's creation and its binding may meet different entries, so a change that adds or drops the bindings' takes a step between. */
export async function crossDeliveries(
  snapshot: Snapshot,
  wanted: ManifestOptions,
  { dryRun, force }: InstallFlags,
  notify: Notify,
): Promise<void> {
  const { kube } = snapshot;
  const { dropsBindings, addsBindings } = changeOf(snapshot.webhook, wanted);
  if (dryRun || !(dropsBindings || addsBindings)) return;

  notify('For a moment, every new pod that asks waits for its values');
  await snapshot.apply(webhookConfiguration(wanted, { between: true }));
  const isInForce = async () => (await probeInstalled(snapshot)).every(({ entry }) => entry === BRIDGE_ENTRY);
  await waitFor('the API servers', isInForce, BRIDGE_WAIT).catch(() =>
    notify(
      'warning: no dry run of a pod could show that every API server has seen the change. Afterwards, run "node-labels repair --all"',
    ),
  );
  // If this gives up, the bridge stays, and serves every pod.
  if (dropsBindings && !force) await waitFor('the last pods to be scheduled', () => refuseUnbound(kube), BRIDGE_WAIT);
}
