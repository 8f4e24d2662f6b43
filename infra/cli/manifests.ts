import { stringify } from 'yaml';
import {
  manifestOptions,
  plainUrl,
  URL_SECRET_VARIABLE,
  usesUrlSecret,
  webhookUrl,
} from '../deployment/installation.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import type { InstallOptions } from '../joining/settings.ts';
import { clusterManifests } from '../manifests/cluster.ts';
import type { DirOption } from './options.ts';
import { print, printJson, progress } from './output.ts';

const PLACEHOLDER = `\${${URL_SECRET_VARIABLE}}`;

interface Options extends DirOption, InstallOptions {
  output: 'yaml' | 'json';
  webhook: boolean;
  includeSecret?: boolean;
}

export async function manifests(id: string, options: Options): Promise<void> {
  const registry = await RegistryFile.open(options.dir);
  const cluster = registry.cluster(id);
  const hides = usesUrlSecret(cluster) && !(options.includeSecret && options.webhook);
  const url = hides ? `${plainUrl(registry, cluster)}/${PLACEHOLDER}` : await webhookUrl(registry, cluster);
  const items = clusterManifests(manifestOptions(registry, cluster, url, options));
  if (hides && options.webhook)
    progress(`warning: the URL ends in ${PLACEHOLDER}. Fill that in before you apply it, or pass --include-secret`);
  if (options.output === 'json') return printJson({ apiVersion: 'v1', kind: 'List', items });
  // Kubernetes reads YAML 1.1, where "on" and "off" need their quotes.
  print(
    items
      .map((item) => stringify(item, { version: '1.1', aliasDuplicateObjects: false, lineWidth: 0 }))
      .join('---\n')
      .trimEnd(),
  );
}
