// What must hold before the webhook is installed, and the way between deliveries on which no pod loses its values.
import type { V1MutatingWebhookConfiguration } from '@kubernetes/client-node';
import { ruleDigest } from '../../functions/registry/registry.ts';
import type { LiveWorker } from '../deployment/live.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { messageOf, type Notify, UserError } from '../errors.ts';
import { apply } from '../kube/apply.ts';
import type { Kube } from '../kube/client.ts';
import { calledNamespaces, hasEntry, installedDelivery } from '../kube/installed.ts';
import { DEFAULT_PROBES, namespaceToProbe, probe } from '../kube/probe.ts';
import { credentialsOf, type ManifestOptions } from '../manifests/cluster.ts';
import { BRIDGE_ENTRY, entryName } from '../manifests/entries.ts';
import { withLabels } from '../manifests/names.ts';
import { readerRights } from '../manifests/rbac.ts';
import { webhookConfiguration } from '../manifests/webhook.ts';
import { nameSome, unboundAndUnguarded } from '../repair/pending.ts';
import { waitFor } from '../wait.ts';

const BRIDGE_WAIT = { timeoutMs: 15_000, intervalMs: 500 };

/** Entries that the Worker does not know would fail every call, and some of them fail closed. */
export async function checkRoutes(
  live: LiveWorker,
  registry: RegistryFile,
  { id, rules = [] }: ManifestOptions,
): Promise<void> {
  const routes = await live.routes(id).catch((error) => {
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

async function refuseUnbound(kube: Kube): Promise<true> {
  const pods = await unboundAndUnguarded(kube);
  if (pods.length === 0) return true;
  throw new UserError(
    `under "kubelet" no binding is sent, and these pods have no node yet and get their values only that way: ${nameSome(pods)}. ` +
      'Wait until they are scheduled or delete them, and run this again',
  );
}

/** A pod's creation and its binding may meet different entries, so a change that adds or drops the bindings' takes a step between. */
export async function prepareChange(
  kube: Kube,
  installed: V1MutatingWebhookConfiguration,
  wanted: ManifestOptions,
  { dryRun, force }: { dryRun?: boolean; force?: boolean },
  notify: Notify,
): Promise<void> {
  const toKubelet = wanted.delivery === 'kubelet';
  const dropsBindings = toKubelet && hasEntry(installed, entryName('bindings'));
  const addsBindings =
    !toKubelet && (!hasEntry(installed, entryName('pods')) || !hasEntry(installed, entryName('bindings')));
  if (dropsBindings && !wanted.webhook && !wanted.hasUnprovenCaller)
    throw new UserError(
      'the installed webhook still needs the right to get pods, which "kubelet" takes away: leave out --no-webhook',
    );
  if (dropsBindings && !force) await refuseUnbound(kube);
  const before = installedDelivery(installed);
  if (wanted.webhook && before !== wanted.delivery)
    notify(`${dryRun ? 'Would change' : 'Changing'} the delivery of ${wanted.id} from ${before} to ${wanted.delivery}`);
  if (dryRun || !wanted.webhook || !(dropsBindings || addsBindings)) return;

  notify('For a moment, every new pod that asks waits for its values');
  for (const object of readerRights(wanted.id, credentialsOf(wanted), { delivery: 'guaranteed' }))
    await apply(kube, withLabels(object, wanted.commonLabels));
  const bridge = webhookConfiguration(wanted, { between: true });
  await apply(kube, bridge);
  const namespace = namespaceToProbe(await calledNamespaces(kube, bridge));
  const isInForce = async () =>
    !namespace || (await probe(kube, namespace, DEFAULT_PROBES)).every(({ entry }) => entry === BRIDGE_ENTRY);
  await waitFor('the API servers', isInForce, BRIDGE_WAIT).catch(() =>
    notify(
      'warning: no dry run of a pod could show that every API server has seen the change. Afterwards, run "node-labels repair --all"',
    ),
  );
  // If this gives up, the bridge stays, and serves every pod.
  if (dropsBindings && !force) await waitFor('the last pods to be scheduled', () => refuseUnbound(kube), BRIDGE_WAIT);
}
