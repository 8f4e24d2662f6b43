import fs from 'node:fs';
import path from 'node:path';
import { check } from '../../functions/issues.ts';
import type { Caller } from '../../functions/registry/callers.ts';
import { ClusterIdSchema } from '../../functions/registry/fields.ts';
import type { ClusterEntry } from '../../functions/registry/schema.ts';
import { plainUrl } from '../deployment/installation.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { clusterDir, writeClusterFiles } from '../deployment/secrets.ts';
import { saveDeployment } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { apiServerSteps } from '../joining/api-server-steps.ts';
import { type CallerOptions, nextCaller } from '../joining/caller.ts';
import { type ExistingFiles, hostFiles } from '../joining/host-files.ts';
import { KINDS, type Kind, type KindName } from '../joining/kinds.ts';
import {
  apiServerEntry,
  credentialEntry,
  type InstallOptions,
  installChanges,
  type RouteOptions,
} from '../joining/settings.ts';
import { joiningSteps } from '../joining/steps.ts';
import type { CredentialType } from '../manifests/names.ts';
import { checkedEntry } from './cluster.ts';
import type { DirOption, DryRunOption } from './options.ts';
import { progress } from './output.ts';
import { printSteps } from './steps.ts';

interface Options extends DirOption, DryRunOption, CallerOptions, RouteOptions, InstallOptions, ExistingFiles {
  kind: KindName;
  caller?: Caller['type'];
  credential?: CredentialType;
  restart: boolean;
  hostDir?: string;
  context?: string;
  force?: boolean;
}

function chooseProofs(options: Options): { caller: Caller['type']; credential: CredentialType } {
  const { callers, credentials }: Kind = KINDS[options.kind];
  const implied = options.certificate ? 'certificate' : options.jwtKeys && 'jwt';
  const caller = options.restart ? (options.caller ?? (implied || callers[0])) : 'urlSecret';
  const credential = options.restart ? (options.credential ?? credentials[0]) : 'tokenRequest';
  if (!callers.includes(caller)) throw new UserError(`on ${options.kind}, --caller must be ${callers.join(' or ')}`);
  if (!credentials.includes(credential))
    throw new UserError(`on ${options.kind}, --credential must be ${credentials.join(' or ')}`);
  if (caller === 'urlSecret' && (options.admissionConfig ?? options.webhookKubeconfig))
    throw new UserError('a urlSecret needs no admission file: leave those options out');
  if (credential !== 'oidc' && options.authenticationConfig)
    throw new UserError('tokenRequest needs no --authentication-config: leave it out');
  return { caller, credential };
}

function warn(
  { kind, admissionConfig, authenticationConfig }: Options,
  caller: Caller['type'],
  flags: Record<string, string>,
): void {
  const hasFiles = 'hostDir' in KINDS[kind];
  const warnings = [
    caller === 'urlSecret' &&
      "a urlSecret is weaker than a token: the webhook's URL shows in the API server's log and in errors",
    caller === 'certificate' &&
      "a certificate needs mTLS switched on for the Worker's hostname, which must be in a zone of yours",
    hasFiles &&
      flags['admission-control-config-file'] &&
      !admissionConfig &&
      'an API server has one admission file. If yours has one, such as for Pod Security, add the cluster again with --force --admission-config FILE',
    hasFiles &&
      flags['authentication-config'] &&
      !authenticationConfig &&
      'it has one authentication file too. If yours has one, give it as --authentication-config FILE',
    hasFiles &&
      flags['authentication-config'] &&
      '--authentication-config excludes every --oidc-* flag: with both, the API server will not start. Move those settings into the file',
  ];
  for (const text of warnings) if (text) progress(`warning: ${text}`);
  if (hasFiles && Object.keys(flags).length > 0)
    progress('To restart nothing, add the cluster with --no-restart instead: a urlSecret with tokenRequest.');
}

export async function addCluster(id: string, options: Options): Promise<void> {
  const { dir, kind, context } = options;
  const { problems } = check(ClusterIdSchema, id, "a cluster's ID");
  if (problems) throw new UserError(problems.join('; '));
  const registry = await RegistryFile.open(dir);
  const folder = path.join(dir, clusterDir(id));
  if (!options.force && (registry.has(id) || fs.existsSync(folder))) {
    const found = registry.has(id) ? `${registry.file} has ${id} already` : `${folder} exists already`;
    throw new UserError(
      `${found}. "cluster set" and "cluster rotate" change a cluster, and --force replaces it and its credential`,
    );
  }

  const proofs = chooseProofs(options);
  const { caller, files: credentialFiles } = await nextCaller(
    proofs.caller,
    { id, webhookUrl: plainUrl(registry, { id }) },
    [],
    options,
  );
  const { hostDir: usualDir = '' }: Kind = KINDS[kind];
  const wiring = {
    ...proofs,
    clusterId: id,
    workerUrl: registry.url,
    ca: registry.content.ca,
    hostDir: options.hostDir ?? usualDir,
  };
  const host = await hostFiles(wiring, options);
  const apiServer = apiServerEntry(id, options);
  const needsTunnel = apiServer.access || (apiServer.vpc && !apiServer.vpc.serviceId);
  const install = installChanges({ ...options, tunnel: options.tunnel ?? (needsTunnel ? true : undefined) });
  const entry: ClusterEntry = {
    callers: [caller],
    apiServer,
    credential: credentialEntry(id, proofs.credential),
    // What a cluster withholds must not come to light by its being added again.
    policy: registry.has(id) ? (registry.content.clusters[id] as ClusterEntry | null)?.policy : undefined,
    ...(Object.keys(install).length > 0 && { install }),
    context,
  };
  registry.set(['clusters', id], entry);
  const cluster = checkedEntry(registry, id);

  const files = { ...credentialFiles, ...host.files };
  if (!options.dryRun) await saveDeployment(registry, () => writeClusterFiles(dir, id, files));
  progress(
    `${options.dryRun ? 'Would add' : 'Added'} ${id} to ${registry.file}, with a ${proofs.caller} caller and the credential ${proofs.credential}`,
  );
  for (const name of Object.keys(files))
    progress(`${options.dryRun ? 'Would write' : 'Wrote'} ${path.join(folder, name)}`);
  warn(options, proofs.caller, host.flags);
  printSteps(
    `To join ${id}, in ${path.resolve(dir)} and with kubectl pointed at the cluster:`,
    joiningSteps(cluster, apiServerSteps(kind, wiring, host)),
  );
}
