// Every step from a kubeconfig and an API token to a cluster whose pods get their values.
import type { Cluster } from '../../functions/registry/schema.ts';
import { findServiceToken, listApplications, teamName } from '../cloudflare/access.ts';
import { findRecord, findTunnel } from '../cloudflare/tunnels.ts';
import { findService, hasService, listAuthorities } from '../cloudflare/vpc.ts';
import { setCluster } from '../clusters/entries.ts';
import { install, type Watcher } from '../clusters/install.ts';
import { type Route, routeOf } from '../clusters/settings.ts';
import { routeSteps } from '../clusters/steps.ts';
import { installChanges } from '../deployment/installation.ts';
import { withLock } from '../deployment/lock.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { readWorkerSecrets } from '../deployment/secrets.ts';
import { examine } from '../doctor/examine.ts';
import { Broken } from '../doctor/links.ts';
import { UserError } from '../errors.ts';
import { connect, requesterToken } from '../kube/installed.ts';
import { waitFor } from '../wait.ts';
import { askedRoute, checkFlags, hostLabel, type JoinOptions, recordTask } from './record.ts';
import { accessTasks, organizationTask, tunnelTasks, vpcTasks } from './routes.ts';
import { inspectTasks, Manual, persistently, runTasks, type StepState, stopped, type Task, untried } from './runner.ts';
import { serviceTokenTask } from './service-token.ts';
import { Site, type SiteOptions } from './site.ts';
import { trialTask } from './trial.ts';

export interface Joining {
  id: string;
  done: boolean;
  steps: StepState[];
}

/** `isOurs` is false for a route that someone else makes, as with Terraform. */
interface Plan {
  route: Route;
  isOurs: boolean;
}

const QUIET: Watcher = { notify() {}, onChange() {} };
/** An API server takes a moment to notice a new webhook. */
const NOTICE_MS = 15_000;

export const joining = (id: string, steps: StepState[]): Joining => ({
  id,
  done: steps.every(({ state }) => state === 'done'),
  steps,
});

function installTask(site: Site, webhook: boolean): Task {
  return {
    step: webhook ? 'webhook' : 'objects',
    detail: webhook ? 'the webhook is installed' : 'everything except the webhook is installed',
    async isDone() {
      let isSame = true;
      const onChange: Watcher['onChange'] = ({ result }) => {
        isSame &&= result === 'unchanged';
      };
      await install(site.id, { ...site.options, webhook, dryRun: true, skipsWorker: true }, { ...QUIET, onChange });
      const { credential } = await site.cluster();
      if (!isSame || credential.type !== 'tokenRequest') return isSame;
      const local = (await readWorkerSecrets(site.options.dir))[credential.secret];
      return local ? local === (await requesterToken((await site.connect()).kube)) : site.isLive();
    },
    run: async () => void (await install(site.id, { ...site.options, webhook }, site.watcher)),
  };
}

function doctorTask(site: Site): Task {
  async function diagnose(): Promise<string[]> {
    const { links, errors, warnings } = await examine(await site.registry(), site.id, site.options);
    const broken = links.find(({ ok }) => !ok);
    if (broken || errors[0]) throw new Broken(broken?.detail ?? errors.join('; '), broken?.cure ?? '');
    return warnings;
  }
  return {
    step: 'doctor',
    detail: 'all checks pass',
    isDone: () => diagnose().then(Boolean, () => false),
    async run() {
      const warnings = await waitFor('the loop', diagnose, { timeoutMs: NOTICE_MS, intervalMs: 500 }).catch(diagnose);
      for (const text of warnings) site.watcher.notify(`warning: ${text}`);
    },
  };
}

/** For a route that someone else makes, we can only see whether we have what it needs. */
const foreignRouteTask = (site: Site): Task => ({
  step: 'route',
  detail: 'the route, which you create yourself',
  async isDone() {
    const cluster = await site.cluster();
    const secret = cluster.apiServer.access?.secret;
    if (!secret || (await readWorkerSecrets(site.options.dir))[secret] || (await site.isLive())) return true;
    throw new Manual(routeSteps(cluster).slice(-1));
  },
  run: async () => {},
});

function tasksFor(site: Site, { route, isOurs }: Plan, options: JoinOptions | undefined): Task[] {
  const isAccess = isOurs && route === 'access';
  const opening = isAccess ? accessTasks(site) : vpcTasks(site, options?.dnsDomain);
  return [
    ...(isAccess ? [organizationTask(site), serviceTokenTask(site)] : []),
    recordTask(site, route, options ?? { ...site.options, kind: 'other', restart: true }),
    installTask(site, false),
    ...(route === 'public' ? [] : isOurs ? [...tunnelTasks(site), ...opening] : [foreignRouteTask(site)]),
    site.deployTask(),
    trialTask(site, options !== undefined),
    installTask(site, true),
    doctorTask(site),
  ];
}

async function recordedPlan(site: Site, registry: RegistryFile, isOffline: boolean): Promise<Plan> {
  const cluster = registry.cluster(site.id);
  const { url, vpc } = cluster.apiServer;
  const route = routeOf(cluster);
  if (route === 'access') return { route, isOurs: url.startsWith(`https://${hostLabel(registry.url, site.id)}.`) };
  if (!vpc?.serviceId || !cluster.install.tunnel) return { route, isOurs: route === 'vpc' && !vpc?.serviceId };
  if (isOffline || (await findService(site.account, site.name))?.id === vpc.serviceId) return { route, isOurs: true };
  // A service that has been deleted is made anew.
  return { route, isOurs: !(await hasService(site.account, vpc.serviceId)) };
}

async function newPlan(site: Site, registry: RegistryFile, options: JoinOptions): Promise<Plan> {
  const asked = askedRoute(options) ?? (options.kind === 'gke' ? 'public' : undefined);
  if (options.apiServer || options.vpcService || (asked && asked !== 'access'))
    return { route: asked ?? 'public', isOurs: asked === 'vpc' && !options.vpcService };
  const host = options.zone ?? new URL(registry.url).hostname;
  if (options.dryRun ? !host.endsWith('.workers.dev') : await site.account.zoneOf(host))
    return { route: 'access', isOurs: true };
  if (!asked) return { route: 'vpc', isOurs: true };
  throw new UserError(`the token sees no zone that holds ${host}: name one with --zone, or give it "Zone: Read"`);
}

/** A read of each kind of thing that the steps will write. Cloudflare tells of a missing right to write only on a write. */
async function checkToken(site: Site, { route, isOurs }: Plan, zone: string): Promise<void> {
  const { name, sharedName } = site;
  if (site.options.deploy) await site.account.workerSecrets(await site.scriptName());
  if (!isOurs) return;
  await findTunnel(site.account, name);
  if (route === 'vpc') await Promise.all([listAuthorities(site.account, name), findService(site.account, name)]);
  else if (await teamName(site.account)) {
    await Promise.all([findServiceToken(site.account, sharedName), listApplications(site.account)]);
    await findRecord(site.account, { name: zone, owner: name });
  }
}

/** A run that resumes may repeat the first one's flags, but must not pass over one that asks for something else. */
function refuseChanges(cluster: Cluster, options: JoinOptions): void {
  const { tunnel: _tunnel, ...asked } = installChanges(options);
  const pairs = [
    ['route', askedRoute(options), routeOf(cluster)],
    ['caller', options.restart ? options.caller : 'urlSecret', cluster.callers.at(-1)?.type],
    ['credential', options.restart ? options.credential : 'tokenRequest', cluster.credential.type],
    ['VPC service', options.vpcService?.toLowerCase(), cluster.apiServer.vpc?.serviceId],
    ['API server', options.apiServer?.replace(/\/+$/, ''), cluster.apiServer.url],
    ...Object.entries(asked).map(([field, value]) => [field, value, Reflect.get(cluster.install, field)]),
  ];
  for (const [what, wanted, recorded] of pairs) {
    if (wanted !== undefined && String(wanted) !== String(recorded ?? false))
      throw new UserError(
        `${cluster.id} is recorded with another ${what} (${recorded}): change that with "cluster set" or "cluster rotate", or leave the flag out`,
      );
  }
}

const PREFLIGHT = { step: 'credentials', detail: 'the kubeconfig and the API token work' };

export const join = (id: string, options: JoinOptions, watcher: Watcher): Promise<Joining> =>
  withLock(options, async () => {
    const registry = await RegistryFile.open(options.dir);
    const site = new Site(registry, id, options, watcher);
    const cluster = registry.has(id) ? registry.cluster(id) : undefined;
    if (cluster) refuseChanges(cluster, options);
    else await checkFlags(id, options);
    const choose = () =>
      cluster ? recordedPlan(site, registry, Boolean(options.dryRun)) : newPlan(site, registry, options);
    if (options.dryRun) {
      const tasks = tasksFor(site, await choose(), options);
      return joining(id, [{ ...PREFLIGHT, state: 'unknown' }, ...untried(tasks, cluster ? 'unknown' : 'todo')]);
    }
    const { dir, admissionConfig, authenticationConfig, webhookKubeconfig, hostDir } = options;
    if (cluster && (admissionConfig ?? authenticationConfig ?? webhookKubeconfig ?? hostDir)) {
      const merged = await setCluster(id, { dir, admissionConfig, authenticationConfig, webhookKubeconfig, hostDir });
      for (const text of [...merged.files.map((file) => `Wrote ${file}`), ...merged.warnings]) watcher.notify(text);
    }
    let plan: Plan;
    try {
      plan = await persistently(async () => {
        const chosen = await choose();
        await checkToken(site, chosen, options.zone ?? new URL(cluster?.apiServer.url ?? registry.url).hostname);
        return chosen;
      }, watcher.notify);
      await connect(cluster ?? { id }, site.options);
    } catch (error) {
      return joining(id, [stopped(PREFLIGHT, error, 'failed')]);
    }
    const states = await runTasks(tasksFor(site, plan, options), watcher.notify);
    return joining(id, [{ ...PREFLIGHT, state: 'done' }, ...states]);
  });

/** It changes nothing. What it cannot look at is `unknown`. */
export async function joinSteps(id: string, options: Omit<SiteOptions, 'deploy' | 'wait'>): Promise<Joining> {
  const registry = await RegistryFile.open(options.dir);
  const site = new Site(registry, id, { ...options, deploy: false, wait: 0 }, QUIET);
  const plan = await recordedPlan(site, registry, false).catch(() => recordedPlan(site, registry, true));
  return joining(id, await inspectTasks(tasksFor(site, plan, undefined)));
}
