import { setTimeout as sleep } from 'node:timers/promises';
import { isDeepStrictEqual } from 'node:util';
import type { V1Pod } from '@kubernetes/client-node';
import { type Comparison, compareObjects } from '../cluster/compare.ts';
import { FAIL_OPEN_FIX, failOpenJudge } from '../cluster/fail-open.ts';
import { installedRules, type Webhook } from '../cluster/installed.ts';
import { ownerOf, updateAdvice } from '../cluster/owner.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import { type Notify, UserError, type Watcher } from '../errors.ts';
import type { InstallFlags, Target } from '../hosts/host.ts';
import { ownsEntries } from '../kube/apply.ts';
import { podsPath } from '../kube/paths.ts';
import { clusterManifests, type ManifestOptions } from '../manifests/cluster.ts';
import { TRIAL, webhookConfiguration } from '../manifests/webhook.ts';
import { freeStranded } from '../pods/stranded.ts';
import { podFacts } from '../pods/survey.ts';
import { exclusionWarnings } from '../registry/install-options.ts';
import { checkDelivery, crossDeliveries, withBothDeliveries } from './delivery.ts';
import { tryNewHost, untilInForce, withBothHosts } from './move.ts';
import { checkRules, wantedOptions } from './wanted.ts';

/** A GitOps tool would undo an install, and Helm would at its next upgrade. */
function respectOwner(id: string, compared: Comparison[], { dryRun, force }: InstallFlags, notify: Notify): void {
  const installed = compared.filter(({ object, state }) => object.kind !== 'Namespace' && state !== 'left over');
  const owner = installed.map(({ found }) => ownerOf(found)).findLast(Boolean);
  if (!owner || force) return;
  const advice = `${updateAdvice(id, owner)}. --force installs over them`;
  if (!dryRun) throw new UserError(`nothing was installed: ${advice}`);
  notify(`warning: without --dry-run, this would refuse: ${advice}`);
}

async function checkFailOpen(snapshot: Snapshot, webhook: Webhook): Promise<void> {
  const judge = await failOpenJudge(snapshot, webhook);
  if (!judge) return;
  let problem = judge();
  for await (const pod of snapshot.kube.list<V1Pod>(podsPath())) problem ??= judge(pod);
  if (problem) throw new UserError(`nothing was installed, since ${problem}. ${FAIL_OPEN_FIX}`);
}

const RESULTS = { missing: 'created', different: 'configured', same: 'unchanged', 'left over': 'deleted' } as const;

async function carryOut(
  snapshot: Snapshot,
  compared: Comparison[],
  { dryRun }: InstallFlags,
  { onChange }: Watcher,
): Promise<void> {
  // A dry run makes no namespace, and the API server would refuse what belongs in it.
  const lacksNamespace = dryRun && compared.some(({ object, found }) => object.kind === 'Namespace' && !found);
  for (const { object, found, state } of compared) {
    if (state === 'left over') {
      if (!dryRun) await snapshot.remove(object);
    } else if ((state !== 'same' || ownsEntries(found ?? {})) && !(lacksNamespace && object.metadata?.namespace)) {
      await snapshot.apply(object, { dryRun });
    }
    onChange({ object, result: RESULTS[state] });
  }
}

export async function install(
  target: Target,
  snapshot: Snapshot,
  flags: InstallFlags,
  watcher: Watcher,
): Promise<void> {
  const { cluster, host } = target;
  const { id } = cluster;
  const { notify } = watcher;
  const { dryRun, force } = flags;
  const before = snapshot.webhook;
  checkRules(target);
  const wanted = { ...(await wantedOptions(target, snapshot)), webhook: flags.webhook };
  const webhook = flags.webhook ? webhookConfiguration(wanted) : undefined;
  const objects = clusterManifests(wanted);
  for (const text of exclusionWarnings(wanted)) notify(`warning: ${text}`);
  respectOwner(id, await compareObjects(snapshot, objects), flags, notify);
  await host.checkInstall(target, snapshot, wanted, flags);
  if (webhook && !force) await checkFailOpen(snapshot, webhook);
  const leftOut = before && webhook && (await snapshot.served()).difference(await snapshot.served(webhook));
  if (before) await checkDelivery(snapshot, wanted, flags, notify);
  const both = withBothHosts(withBothDeliveries(wanted, snapshot), snapshot);
  const bridge = (await host.bridge?.(both, snapshot, flags)) ?? both;
  const isBridged = !isDeepStrictEqual(bridge, wanted);

  // Left-overs go only when asked to: a flag that was left out this time must not take the tunnel away.
  const isKept = ({ object, state }: Comparison, prune = flags.prune) =>
    state === 'left over' && !prune && object !== TRIAL;
  const isWebhook = ({ object }: Comparison) => 'webhooks' in object;

  /** The webhook is applied once the rest can serve it, and what is left over goes after that. */
  async function applyAll(options: ManifestOptions, prune: boolean | undefined, seen: Watcher): Promise<Comparison[]> {
    const compared = await compareObjects(snapshot, clusterManifests(options));
    const first = compared.filter((each) => !isWebhook(each) && each.state !== 'left over');
    await carryOut(snapshot, first, flags, seen);
    const ready = {
      ...options,
      ca: (!dryRun && (await host.untilReady?.(options, snapshot, flags, notify))) || options.ca,
    };
    if (webhook && !dryRun) await tryNewHost(target, snapshot, ready, flags);
    if (snapshot.webhook && webhook) await crossDeliveries(snapshot, ready, flags, notify);
    const rest = await compareObjects(snapshot, clusterManifests(ready));
    const last = rest.filter(
      (each) => (isWebhook(each) || each.state === 'left over') && !isKept(each, prune ?? false),
    );
    await carryOut(snapshot, last, flags, seen);
    return rest;
  }

  notify(`Installing in ${snapshot.kube.server}, under the ID ${id}`);
  const isTwice = isBridged && webhook && !dryRun;
  let compared = await applyAll(dryRun ? wanted : bridge, flags.prune && !isTwice, watcher);
  if (isTwice) {
    if (!force) await untilInForce(snapshot);
    // A call that began under the old entries ends within their timeout.
    await sleep(wanted.timeoutSeconds * 1000);
    const onChange: Watcher['onChange'] = (change) => change.result !== 'unchanged' && watcher.onChange(change);
    compared = await applyAll(wanted, flags.prune, { notify, onChange });
  }
  if (leftOut?.size)
    await freeStranded(
      snapshot.kube,
      { id, namespaces: leftOut, facts: await podFacts(snapshot, target), dryRun },
      notify,
    );
  if (webhook) {
    for (const name of installedRules(before).difference(installedRules(webhook)))
      notify(
        `The rule ${name} is no longer for this cluster, so the webhook ${dryRun ? 'would lose' : 'has lost'} its entries`,
      );
    for (const { object } of compared.filter((each) => isKept(each)))
      notify(
        `warning: the ${object.kind} ${object.metadata?.name} is left over from other options: --prune deletes it`,
      );
  }
  if (!dryRun) await host.finishInstall(target, snapshot, notify, flags);
}
