import { findServiceToken } from '../cloudflare/access.ts';
import { given, shortHash } from '../cloudflare/account.ts';
import { type AddOptions, addCluster } from '../clusters/add.ts';
import { AKS_WARNING, GKE_DNS_STEP } from '../clusters/kinds.ts';
import type { Route } from '../clusters/settings.ts';
import type { RegistryFile } from '../deployment/registry-file.ts';
import { UserError } from '../errors.ts';
import { connect } from '../kube/installed.ts';
import { Manual, type Task } from './runner.ts';
import { secretNameOf } from './service-token.ts';
import type { Site, SiteOptions } from './site.ts';

export interface JoinOptions extends SiteOptions, AddOptions {
  route?: Route;
  zone?: string;
  dnsDomain?: string;
}

/** One level under the zone, which is all that its free certificate covers. */
export const hostLabel = (workerUrl: string, id: string): string => `${id}-api-${shortHash(workerUrl)}`;

/** The route that the flags ask for, if they do. */
export function askedRoute({ route, zone, apiServer, vpcService, accessClientId }: JoinOptions): Route | undefined {
  const implied = vpcService ? 'vpc' : accessClientId || zone ? 'access' : apiServer ? 'public' : undefined;
  if (route && implied && route !== implied)
    throw new UserError(`--route is ${route}, but the other flags are for the route ${implied}`);
  return route ?? implied;
}

/** Refuses wrong flags before anything is made. */
export async function checkFlags(id: string, options: JoinOptions): Promise<void> {
  if (options.kind === 'aks' && !options.force) throw new UserError(`${AKS_WARNING}. To try anyway, pass --force`);
  if (options.tunnel === false && !options.apiServer && !options.vpcService && askedRoute(options) !== 'public')
    throw new UserError('--no-tunnel needs a route that exists: pass --api-server or --vpc-service');
  await addCluster(id, { ...options, force: false, dryRun: true });
}

export function recordTask(site: Site, route: Route, options: JoinOptions): Task {
  async function routeFlags(registry: RegistryFile, server: string): Promise<Partial<AddOptions>> {
    if (options.apiServer || route === 'vpc') return {};
    if (route === 'public') {
      if (options.kind === 'gke' && !new URL(server).hostname.endsWith('.gke.goog')) throw new Manual([GKE_DNS_STEP]);
      return { apiServer: server };
    }
    const within = options.zone ?? new URL(registry.url).hostname;
    const zone = given(await site.account.zoneOf(within), `a zone for ${within}`);
    const token = given(await findServiceToken(site.account, site.sharedName), 'the service token');
    return {
      apiServer: `https://${hostLabel(registry.url, site.id)}.${zone.name}`,
      accessClientId: token.clientId,
      accessSecret: await secretNameOf(site, token),
    };
  }
  return {
    step: 'record',
    detail: `the entry in clusters.json, with the route ${route}`,
    isDone: async () => (await site.registry()).has(site.id),
    async run() {
      const registry = await site.registry();
      const { kube } = await connect({ id: site.id }, site.options);
      const flags = { ...options, force: false, ...(await routeFlags(registry, kube.server)) };
      // A later run must find this cluster again, whichever context is current by then.
      const { warnings } = await addCluster(site.id, { ...flags, context: kube.config.currentContext });
      for (const text of warnings) site.watcher.notify(`warning: ${text}`);
    },
  };
}
