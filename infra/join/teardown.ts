// Undoes a join. What is left is found by its name, so a run can resume after the entry has gone.
import type { Cluster } from '../../functions/registry/schema.ts';
import * as access from '../cloudflare/access.ts';
import * as tunnels from '../cloudflare/tunnels.ts';
import * as vpc from '../cloudflare/vpc.ts';
import type { Watcher } from '../clusters/install.ts';
import { leaveHostSteps } from '../clusters/leaving.ts';
import { removeCluster } from '../clusters/remove.ts';
import { routeOf } from '../clusters/settings.ts';
import { withLock } from '../deployment/lock.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { neededSecrets, readWorkerSecrets, requesterSecretName, setWorkerSecret } from '../deployment/secrets.ts';
import type { Step } from '../deployment/steps.ts';
import { UserError } from '../errors.ts';
import { isInstalled, remove } from '../kube/apply.ts';
import { installedId } from '../kube/installed.ts';
import { TRIAL } from '../kube/trial.ts';
import { type Joining, joining } from './join.ts';
import { tunnelSecret } from './routes.ts';
import { inspectTasks, runTasks, type Task, untried } from './runner.ts';
import { secretPrefix } from './service-token.ts';
import { Site, type SiteOptions } from './site.ts';

/** A step that deletes all that `find` gives. */
const deleting = <Item>(
  step: string,
  what: string,
  find: () => Promise<Item[] | Item | undefined>,
  deleteOne: (item: Item) => Promise<void>,
): Task => {
  const all = async () => [(await find()) ?? []].flat() as Item[];
  return {
    step,
    detail: `${what} is deleted`,
    isDone: async () => (await all()).length === 0,
    async run() {
      for (const item of await all()) await deleteOne(item);
    },
  };
};

/** The application goes after the hostname, so that the API server is never published without Access. */
function accessTasks(site: Site, tunnel: Task, secrets: Task): Task[] {
  const { name, sharedName } = site;
  const applications = async () =>
    (await access.teamName(site.account)) ? access.listApplications(site.account) : undefined;
  const own = async () => (await applications())?.find((each) => each.name === name);
  async function hostname() {
    const found = await own();
    const wanted = found && { name: found.domain, owner: name };
    return wanted && (await tunnels.findRecord(site.account, wanted)).ours && wanted;
  }
  /** The policy and the token go with the last cluster that uses them. */
  async function unusedToken() {
    const all = await applications();
    if (!all || all.some((each) => each.name.startsWith(`${sharedName}-`))) return undefined;
    const token = await access.findServiceToken(site.account, sharedName);
    const { clusters } = (await site.registry()).checkClusters();
    return clusters.some(({ apiServer }) => apiServer.access?.clientId === token?.clientId) ? undefined : token;
  }
  return [
    deleting('hostname', "the tunnel's DNS record", hostname, (found) => tunnels.unpublish(site.account, found)),
    tunnel,
    secrets,
    deleting('access-application', `the Access application ${name}`, own, ({ id }) =>
      access.deleteApplication(site.account, id),
    ),
    deleting('service-token', 'the service token, unless another cluster uses it,', unusedToken, async (token) => {
      const [{ dir }, script] = [site.options, await site.scriptName()];
      const isIts = (secret: string) => secret.startsWith(secretPrefix(token.clientId));
      const policy = await access.findPolicy(site.account, sharedName);
      if (policy) await access.deletePolicy(site.account, policy.id);
      for (const secret of (await site.account.workerSecrets(script)).filter(isIts))
        await site.account.deleteWorkerSecret(script, secret);
      for (const secret of Object.keys(await readWorkerSecrets(dir)).filter(isIts))
        await setWorkerSecret(dir, secret, undefined);
      await access.deleteServiceToken(site.account, token.id);
    }),
  ];
}

function vpcTasks(site: Site): Task[] {
  const { name } = site;
  return [
    deleting(
      'vpc-service',
      `the VPC service ${name}`,
      () => vpc.findService(site.account, name),
      ({ id }) => vpc.deleteService(site.account, id),
    ),
    deleting(
      'ca',
      "the cluster's CA",
      () => vpc.listAuthorities(site.account, name),
      ({ id }) => vpc.deleteAuthority(site.account, id),
    ),
  ];
}

/** `route` is undefined once the entry has gone: both routes are then looked at. */
function cloudflareTasks(site: Site, route: string | undefined): Task[] {
  const find = () => tunnels.findTunnel(site.account, site.name);
  const tunnel = deleting('tunnel', `the tunnel ${site.name}`, find, (id) => tunnels.deleteTunnel(site.account, id));
  async function stored() {
    const [registry, secret] = [await site.registry(), requesterSecretName(site.id)];
    if (neededSecrets(undefined, registry.references()).includes(secret)) return undefined;
    return (await site.account.workerSecrets(await site.scriptName())).find((each) => each === secret);
  }
  const secrets = deleting('worker-secret', "the Worker's credential for the cluster", stored, async (secret) =>
    site.account.deleteWorkerSecret(await site.scriptName(), secret),
  );
  if (route === 'public') return [secrets];
  if (route === 'vpc') return [...vpcTasks(site), tunnel, secrets];
  return [...(route ? [] : vpcTasks(site)), ...accessTasks(site, tunnel, secrets)];
}

/** What a join puts into a cluster beside the install's objects. */
async function removeExtras(site: Site, { install }: Cluster): Promise<void> {
  const { kube, installed } = await site.connect();
  // Many kubeconfigs call their context "default", so the recorded name does not prove which cluster this is.
  if (!site.options.context && !(await installedId(kube, installed)))
    throw new UserError(
      `nothing of node-labels is installed in ${kube.server}, which may be another cluster: pass --context, or --no-uninstall if the webhook is gone`,
    );
  for (const object of [TRIAL, ...(install.tunnel ? [tunnelSecret(install.tunnel.secret)] : [])])
    if (await isInstalled(kube, object)) await remove(kube, object);
}

/** With no entry, only what is left at Cloudflare tells a teardown that resumes from a mistyped ID. */
async function refuseUnknown(site: Site, tasks: Task[], route: string | undefined): Promise<void> {
  const states = await inspectTasks(tasks);
  const unseen = states.find(({ state }) => state === 'unknown');
  if (unseen && !route) throw new UserError(`${unseen.detail}. If ${site.id} had another route, name it with --route`);
  if (states.every(({ state }) => state === 'done'))
    throw new UserError(
      `there is no cluster ${JSON.stringify(site.id)}, and nothing of that name at Cloudflare. If it has just been removed, only a deploy may be left`,
    );
}

export const teardown = (
  id: string,
  options: SiteOptions & { uninstall: boolean; route?: string },
  watcher: Watcher,
): Promise<Joining & { left: Step[] }> =>
  withLock(options, async () => {
    const registry = await RegistryFile.open(options.dir);
    const site = new Site(registry, id, options, watcher);
    const cluster = registry.checkClusters().clusters.find((each) => each.id === id);
    const removal: Task = {
      step: 'uninstall',
      detail: 'the objects are out of the cluster, and the entry out of clusters.json',
      isDone: async () => !(await site.registry()).has(id),
      async run() {
        // Without a token that works, the entry stays.
        await site.account.workerSecrets(await site.scriptName());
        if (cluster && options.uninstall) await removeExtras(site, cluster);
        await removeCluster(id, { ...site.options, uninstall: options.uninstall }, watcher);
      },
    };
    const route = cluster ? routeOf(cluster) : options.route;
    // The Worker lets go of a VPC service before that can be deleted.
    const rest = cloudflareTasks(site, route);
    if (!registry.has(id) && !options.dryRun) await refuseUnknown(site, rest, route);
    const tasks = [removal, site.deployTask(), ...rest];
    const steps = options.dryRun ? untried(tasks, 'todo') : await runTasks(tasks, watcher.notify);
    return { ...joining(id, steps), left: cluster ? leaveHostSteps(cluster) : [] };
  });
