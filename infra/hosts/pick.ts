// The one place that knows which hosts there are.

import type { ClusterEntry } from '../../functions/registry/schema.ts';
import { type InstallOptions, withFlags } from '../registry/install-options.ts';
import type { RegistryFile } from '../registry/registry-file.ts';
import { cloudflare } from './cloudflare/host.ts';
import { saveDeployment } from './cloudflare/wrangler-file.ts';
import type { Host, Target } from './host.ts';

/** Saves the registry, with the files that a host keeps in step with it. */
export const saveFolder = saveDeployment;

export const hostFor = (_install: ClusterEntry['install']): Host => cloudflare;

export function targetOf(registry: RegistryFile, id: string, flags: InstallOptions = {}): Target {
  const cluster = withFlags(registry.cluster(id), flags);
  return { registry, cluster, host: hostFor(cluster.install) };
}
