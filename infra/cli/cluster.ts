// The commands on the registry that need no cluster.
import path from 'node:path';
import type { Cluster } from '../../functions/registry/schema.ts';
import { routeProblem } from '../deployment/checks.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { saveDeployment, WRANGLER_FILE } from '../deployment/wrangler-file.ts';
import { writeWhole } from '../deployment/write.ts';
import { UserError } from '../errors.ts';
import { apiServerEntry, type InstallOptions, installChanges, type RouteOptions } from '../joining/settings.ts';
import type { DirOption, OutputOption } from './options.ts';
import { print, printJson, progress, table } from './output.ts';
import { COMMAND } from './steps.ts';

/** An entry that was just changed, if it would work. */
export function checkedEntry(registry: RegistryFile, id: string): Cluster {
  const cluster = registry.cluster(id);
  const { vpc, access } = cluster.apiServer;
  const problem =
    vpc && access
      ? "--access-client-id is for a tunnel's public hostname: give that as --api-server"
      : routeProblem(cluster);
  if (problem) throw new UserError(problem);
  return cluster;
}

export async function listClusters({ dir, output }: DirOption & OutputOption): Promise<void> {
  const clusters = (await RegistryFile.open(dir)).clusters().map(({ id, callers, credential, apiServer }) => ({
    id,
    callers: callers.map(({ name, type }) => ({ name, type })),
    credential: credential.type,
    route: apiServer.vpc ? 'vpc' : apiServer.access ? 'access' : 'public',
    apiServer: apiServer.url,
  }));
  if (output === 'json') return printJson({ clusters });
  const rows = clusters.map(({ id, callers, ...rest }) => [
    id,
    callers.map(({ name, type }) => `${type} (${name})`).join(', '),
    ...Object.values(rest),
  ]);
  print(table(['ID', 'CALLERS', 'CREDENTIAL', 'ROUTE', 'API SERVER'], rows));
}

export async function setCluster(
  id: string,
  options: DirOption & RouteOptions & InstallOptions & { context?: string },
): Promise<void> {
  const registry = await RegistryFile.open(options.dir);
  const before = registry.cluster(id);
  const changesRoute = (options.apiServer ?? options.vpcService ?? options.accessClientId) !== undefined;
  const install = Object.entries(installChanges(options, before.install));
  if (!changesRoute && install.length === 0 && !options.context) throw new UserError('say what to set: see --help');
  if (changesRoute) registry.set(['clusters', id, 'apiServer'], apiServerEntry(id, options, before.apiServer));
  for (const [field, value] of install)
    if (value !== undefined || before.install.tunnel) registry.set(['clusters', id, 'install', field], value);
  if (options.context) registry.set(['clusters', id, 'context'], options.context);
  checkedEntry(registry, id);
  await saveDeployment(registry);
  const next = [changesRoute && 'deploy', install.length > 0 && `run "${COMMAND} install ${id}"`].filter(Boolean);
  progress(`Changed ${id} in ${registry.file}.${next.length > 0 ? ` Now ${next.join(', and ')}.` : ''}`);
}

export async function syncClusters({ dir }: DirOption): Promise<void> {
  const { registryJsonSchema, SCHEMA_FILE } = await import('../deployment/json-schema.ts');
  await saveDeployment(await RegistryFile.open(dir), () =>
    writeWhole(path.join(dir, SCHEMA_FILE), registryJsonSchema()),
  );
  progress(`${WRANGLER_FILE} and ${SCHEMA_FILE} are in step with the registry.`);
}
