import fs from 'node:fs';
import os from 'node:os';
import path from 'node:path';
import { KubeConfig } from '@kubernetes/client-node';
import { messageOf, UserError } from '../errors.ts';

export interface KubeconfigOptions {
  kubeconfig?: string | undefined;
  context?: string | undefined;
  /** Contexts to take before the current one, if the kubeconfig has them. */
  likely?: (string | undefined)[];
}

const IN_POD_TOKEN = '/var/run/secrets/kubernetes.io/serviceaccount/token';

function readOne(file: string): KubeConfig {
  const config = new KubeConfig();
  try {
    config.loadFromFile(file);
  } catch (error) {
    // The first line only: the parser goes on to quote the file, credentials and all.
    throw new UserError(`cannot read the kubeconfig ${file}: ${messageOf(error).split('\n')[0]}`);
  }
  return config;
}

/** As kubectl does it: files that are absent are skipped, and the first to define a name wins. */
export function loadKubeconfig({ kubeconfig, context, likely = [] }: KubeconfigOptions): KubeConfig {
  const listed = (process.env.KUBECONFIG || path.join(os.homedir(), '.kube', 'config')).split(path.delimiter);
  const parts = (kubeconfig ? [kubeconfig] : listed.filter((file) => fs.existsSync(file))).map(readOne);
  const config = new KubeConfig();
  if (parts.length > 0) {
    const contexts = parts.flatMap((part) => part.contexts);
    const found = likely.find((wanted) => contexts.some(({ name }) => name === wanted));
    config.loadFromOptions({
      clusters: parts.flatMap((part) => part.clusters),
      users: parts.flatMap((part) => part.users),
      contexts,
      currentContext: context ?? found ?? parts.find((part) => part.currentContext)?.currentContext,
    });
  } else if (!process.env.KUBECONFIG && fs.existsSync(IN_POD_TOKEN)) {
    config.loadFromCluster();
  } else {
    throw new UserError(`there is no kubeconfig at ${listed.join(' or ')}: pass --kubeconfig or set KUBECONFIG`);
  }
  if (config.getCurrentCluster()) return config;
  const known = config.contexts.map(({ name }) => name).join(', ') || 'none';
  const problem = config.currentContext ? `no usable context "${config.currentContext}"` : 'no current context';
  throw new UserError(`the kubeconfig has ${problem}: pass --context (it has: ${known})`);
}
