import pMap from 'p-map';
import { isProven } from '../../functions/registry/callers.ts';
import type { Delivery } from '../../functions/routes.ts';
import { LiveWorker } from '../deployment/live.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { messageOf, UserError } from '../errors.ts';
import { unlessForbidden } from '../kube/client.ts';
import { FAIL_OPEN_FIX, findFailOpenProblem } from '../kube/fail-open.ts';
import { calledNamespaces, connect, installedDelivery, unservedNamespaces } from '../kube/installed.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { DEFAULT_PROBES, namespaceToProbe, type Probe, probe } from '../kube/probe.ts';
import { MODE_LABEL } from '../manifests/names.ts';
import { readResources } from '../manifests/rbac.ts';
import { readPod, registryFacts, surveyPods } from '../repair/survey.ts';
import { reinstall } from './fixes.ts';
import { Broken, checkCall, checkCaller, checkKeys, checkWayBack, lackingRights } from './links.ts';
import { findOwner, type OwnedCluster, type Owner } from './owner.ts';
import { byTrouble, type PodLists, type PodStory, tellPod } from './pod.ts';
import { namespaceWarnings, ruleWarnings } from './rules.ts';
import { clusterWarnings, expiresSoon, registryWarnings, webhookWarnings } from './warnings.ts';
import { checkWebhook } from './webhook.ts';

export interface ExamineOptions extends KubeconfigOptions {
  namespace?: string;
  pod?: string;
  probes?: number;
}

export type Link =
  'registry' | 'worker' | 'keys' | 'kubeconfig' | 'webhook' | 'call' | 'caller' | 'way-back' | 'rights';

export interface Diagnosis extends PodLists {
  id: string;
  /** Null if no webhook was found. */
  delivery: Delivery | null;
  /** The GitOps tool or Helm release that applies the objects, if one does. */
  owner?: Owner | undefined;
  /** The first link that is broken. Those after it are not tried. */
  broken: Link | null;
  /** `cure` is the fix, by the name that the JSON output has. */
  links: { link: Link; ok: boolean; detail: string; cure?: string }[];
  warnings: string[];
  /** Why something beside the loop could not be looked at. */
  errors: string[];
  pod?: PodStory;
}

/** What the walk along the loop has reached, for the checks that need no whole loop. */
interface Reached {
  cluster?: OwnedCluster;
  connection?: Awaited<ReturnType<typeof connect>>;
  called?: Set<string>;
}

async function followLoop(
  registry: RegistryFile,
  diagnosis: Diagnosis,
  reached: Reached,
  options: ExamineOptions,
): Promise<void> {
  /** `fix` is for an error that has none of its own. */
  async function link<Found>(
    name: Link,
    fix: string,
    check: () => Found | Promise<Found>,
    say: (found: Found) => string = String,
  ) {
    try {
      const found = await check();
      diagnosis.links.push({ link: name, ok: true, detail: say(found) });
      return found;
    } catch (error) {
      if (!(error instanceof UserError)) throw error;
      diagnosis.links.push({
        link: name,
        ok: false,
        detail: error.message,
        cure: 'fix' in error ? String(error.fix) : fix,
      });
      diagnosis.broken = name;
      throw error;
    }
  }

  const cluster: OwnedCluster = await link(
    'registry',
    registry.has(diagnosis.id) ? 'Correct the file.' : 'Check the ID and --dir, or add the cluster.',
    () => ({ ...registry.cluster(diagnosis.id) }),
    () => 'the entry is valid',
  );
  reached.cluster = cluster;
  diagnosis.warnings.push(...registryWarnings(registry, cluster));
  const live = new LiveWorker(registry.url, registry.content.ca);
  const publicly =
    'Deploy, and check that the hostname leads to the Worker, with Bot Fight Mode and Browser Integrity Check off.';
  const isDeployed = await link(
    'worker',
    publicly,
    () => live.runs(registry),
    () => `${live.url} answers`,
  );
  if (!isDeployed)
    diagnosis.warnings.push(
      'the deployed clusters.json differs from this one. If you changed it, run "node-labels deploy". If someone else did, run "git pull"',
    );
  diagnosis.warnings.push(
    ...expiresSoon("the Worker's certificate", live.certificateExpiry, 'check that it is being renewed'),
  );
  if (cluster.credential.type === 'oidc') await link('keys', publicly, () => checkKeys(live, registry));

  const context = `Pass --kubeconfig or --context, or record the context with "node-labels cluster set ${cluster.id} --context NAME".`;
  const { kube, installed } = await link(
    'kubeconfig',
    context,
    () => connect(cluster, options),
    (found) => `${found.kube.server} answers`,
  );
  reached.connection = { kube, installed };
  cluster.owner = await findOwner(kube, installed);
  const needs = {
    delivery: installedDelivery(installed) ?? cluster.install.delivery,
    hasUnprovenCaller: !cluster.callers.every(isProven),
  };
  const rights = 'Use a kubeconfig that may list namespaces, create pods and review access.';
  const namespace = await link(
    'webhook',
    rights,
    async () => {
      const webhook = checkWebhook(registry, cluster, installed);
      reached.called = await calledNamespaces(kube, webhook);
      const tooSlow = await findFailOpenProblem(kube, webhook);
      if (tooSlow) throw new Broken(tooSlow, FAIL_OPEN_FIX);
      if (options.namespace && !reached.called.has(options.namespace)) {
        throw new Broken(
          `the namespace ${options.namespace} does not exist, or the webhook does not serve it`,
          `Check its name, its label ${MODE_LABEL}, and the install's --opt-in and --exclude.`,
        );
      }
      const found = namespaceToProbe(reached.called, options.namespace);
      if (found) return found;
      throw new Broken('it serves no namespace', `Label one with ${MODE_LABEL}=on.`);
    },
    () => `it is installed, and serves ${reached.called?.size} of the cluster's namespaces`,
  );

  let probes: Probe[] = [];
  await link('call', context, async () => {
    probes = await probe(kube, namespace, options.probes ?? DEFAULT_PROBES);
    return checkCall(cluster, probes, namespace);
  });
  await link('caller', '', () => checkCaller(cluster, probes, isDeployed));
  const isForbidden = probes.some((each) => each.end === 'read-failed' && each.reason === 'read-forbidden');
  let lacking: string[] | undefined;
  await link('way-back', rights, async () => {
    if (isForbidden) lacking = await lackingRights(kube, cluster, needs);
    return checkWayBack(cluster, probes, Boolean(lacking?.length));
  });
  await link('rights', rights, async () => {
    lacking ??= await lackingRights(kube, cluster, needs);
    if (lacking.length > 0) throw new Broken(lacking.join(', '), reinstall(cluster));
    return `the reader may get ${readResources(needs).join(' and ')}`;
  });
}

/** An outage of the Worker is just when pods go without their values, so they are looked at even then. */
async function lookAround(
  registry: RegistryFile,
  diagnosis: Diagnosis,
  reached: Reached,
  options: ExamineOptions,
): Promise<void> {
  const { cluster } = reached;
  if (!cluster || diagnosis.broken === 'kubeconfig') return;
  const { kube, installed } = reached.connection ?? (await connect(cluster, options));
  if (!reached.connection) cluster.owner = await findOwner(kube, installed);
  diagnosis.owner = cluster.owner;
  const { warnings } = diagnosis;
  diagnosis.delivery = installedDelivery(installed) ?? null;
  if (installed) warnings.push(...webhookWarnings(cluster, installed), ...ruleWarnings(registry, cluster, installed));
  warnings.push(...((await namespaceWarnings(kube).catch(unlessForbidden)) ?? []));
  warnings.push(...((await clusterWarnings(kube, cluster).catch(unlessForbidden)) ?? []));
  const settings = {
    ...registryFacts(registry, cluster),
    unserved: installed && (await unservedNamespaces(kube, installed).catch(unlessForbidden)),
  };
  if (options.pod) {
    const pod = await readPod(kube, options.pod, options.namespace);
    diagnosis.pod = await tellPod(kube, pod, settings);
    return;
  }
  const pods = await surveyPods(kube, settings, options.namespace).catch(unlessForbidden);
  if (!pods) warnings.push('the pods were not checked, since this kubeconfig may not list them');
  Object.assign(diagnosis, byTrouble(pods ?? []));
}

/** It does not throw, so that an error costs neither what has been found nor another cluster's diagnosis. */
export async function examine(registry: RegistryFile, id: string, options: ExamineOptions): Promise<Diagnosis> {
  const diagnosis: Diagnosis = {
    id,
    delivery: null,
    broken: null,
    links: [],
    warnings: [],
    errors: [],
    ...byTrouble([]),
  };
  const reached: Reached = {};
  const note = (error: unknown) => diagnosis.errors.push(error instanceof UserError ? error.message : messageOf(error));
  await followLoop(registry, diagnosis, reached, options).catch((error) => diagnosis.broken ?? note(error));
  await lookAround(registry, diagnosis, reached, options).catch(note);
  return diagnosis;
}

const PARALLEL_CLUSTERS = 4;

/** With no ID, every cluster in the registry. */
export async function examineClusters(
  dir: string,
  id: string | undefined,
  options: ExamineOptions,
): Promise<Diagnosis[]> {
  const registry = await RegistryFile.open(dir);
  if (!id && registry.ids.length === 0) throw new UserError(`${registry.file} has no cluster yet`);
  return pMap(id ? [id] : registry.ids, (each) => examine(registry, each, options), { concurrency: PARALLEL_CLUSTERS });
}
