// Work on the registry that needs no cluster.

import path from 'node:path';
import type { Cluster } from '../../functions/registry/schema.ts';
import { deliveryProblem, routeProblem } from '../deployment/checks.ts';
import { exclusionWarnings, type InstallOptions, installChanges } from '../deployment/installation.ts';
import { withLock } from '../deployment/lock.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { clusterDir, writeClusterFiles } from '../deployment/secrets.ts';
import { saveDeployment, WRANGLER_FILE } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { writeWhole } from '../files.ts';
import { apiServerSteps } from './api-server-steps.ts';
import { type ExistingFiles, filesIn, hostFiles, type Wiring } from './host-files.ts';
import { KINDS, type Kind, type KindName } from './kinds.ts';
import { apiServerEntry, type RouteOptions, routeOf } from './settings.ts';

/** An entry that was just changed, if it would work. */
export function checkedEntry(registry: RegistryFile, id: string): Cluster {
  const cluster = registry.cluster(id);
  const { vpc, access } = cluster.apiServer;
  const problem =
    vpc && access
      ? "--access-client-id is for a tunnel's public hostname: give that as --api-server"
      : (routeProblem(cluster) ?? deliveryProblem(cluster, registry.checkRules(id).rules));
  if (problem) throw new UserError(problem);
  return cluster;
}

/** `problems` are those of the entries that are left out. */
export async function listClusters(dir: string) {
  const { clusters, problems } = (await RegistryFile.open(dir)).checkClusters();
  const rows = clusters.map((cluster) => ({
    id: cluster.id,
    callers: cluster.callers.map(({ name, type }) => ({ name, type })),
    credential: cluster.credential.type,
    route: routeOf(cluster),
    apiServer: cluster.apiServer.url,
  }));
  return { clusters: rows, problems };
}

export interface SetOptions extends RouteOptions, InstallOptions, ExistingFiles {
  dir: string;
  context?: string;
  kind?: KindName;
  hostDir?: string;
}

/** What the API server's files are made from. */
export function wiringOf(registry: RegistryFile, cluster: Cluster): Wiring {
  const { id, kind, hostDir, callers, credential, nextCredential } = cluster;
  const { hostDir: usualDir = '' }: Kind = KINDS[kind ?? 'other'];
  const caller = callers.at(-1)?.type ?? 'token';
  return {
    caller,
    credential: nextCredential?.type === 'oidc' ? 'oidc' : credential.type,
    clusterId: id,
    workerUrl: registry.url,
    ca: registry.content.ca,
    hostDir: hostDir ?? usualDir,
  };
}

/** The API server's files anew, with its credential as it is. */
export async function mergeFiles(registry: RegistryFile, cluster: Cluster, options: ExistingFiles) {
  if (!cluster.kind && !cluster.hostDir)
    throw new UserError(
      `the entry of ${cluster.id} does not say where its API server's files go: pass --kind or --host-dir too`,
    );
  const wiring = wiringOf(registry, cluster);
  const host = await hostFiles(wiring, options, filesIn(path.join(registry.dir, clusterDir(cluster.id))));
  return { ...host, steps: apiServerSteps(cluster.kind ?? 'other', wiring, host) };
}

export function setCluster(id: string, options: SetOptions) {
  return withLock(options, async () => {
    const registry = await RegistryFile.open(options.dir);
    const before = registry.cluster(id);
    const changesRoute = (options.apiServer ?? options.vpcService ?? options.accessClientId) !== undefined;
    const changesFiles =
      (options.admissionConfig ?? options.authenticationConfig ?? options.webhookKubeconfig ?? options.hostDir) !==
      undefined;
    const install = Object.entries(installChanges(options, before.install));
    const fields = (['context', 'kind', 'hostDir'] as const).filter((field) => options[field]);
    if (!changesRoute && !changesFiles && install.length + fields.length === 0)
      throw new UserError('give at least one option to change: see --help');
    if (changesRoute) registry.set(['clusters', id, 'apiServer'], apiServerEntry(id, options, before.apiServer));
    for (const [field, value] of install)
      if (value !== undefined || before.install.tunnel) registry.set(['clusters', id, 'install', field], value);
    for (const field of fields) registry.set(['clusters', id, field], options[field]);
    const cluster = checkedEntry(registry, id);
    const { files = {}, warnings = [], steps = [] } = changesFiles ? await mergeFiles(registry, cluster, options) : {};
    await saveDeployment(registry, () => writeClusterFiles(registry.dir, id, files));
    return {
      registryFile: registry.file,
      files: Object.keys(files).map((name) => path.join(registry.dir, clusterDir(id), name)),
      warnings: [...warnings, ...(options.exclude ? exclusionWarnings(cluster.install) : [])],
      steps,
      needsInstall: install.length > 0,
    };
  });
}

/** Gives the names of the files that follow the registry, and of the rules that it had to give an `onOutage`. */
export async function syncClusters(dir: string) {
  return withLock({ dir }, async () => {
    const { registryJsonSchema, SCHEMA_FILE } = await import('../deployment/scaffold.ts');
    const registry = await RegistryFile.open(dir);
    const rules = registry.checkRules().rules.flatMap(({ name, lacksOnOutage }) => (lacksOnOutage ? name : []));
    for (const name of rules) registry.set(['rules', name, 'onOutage'], 'start');
    await saveDeployment(registry, () => writeWhole(path.join(dir, SCHEMA_FILE), registryJsonSchema()));
    return { files: [WRANGLER_FILE, SCHEMA_FILE], rules };
  });
}
