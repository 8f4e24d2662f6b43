import { plainUrl } from '../deployment/installation.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { clusterDir, writeClusterFiles } from '../deployment/secrets.ts';
import { saveDeployment } from '../deployment/wrangler-file.ts';
import { UserError } from '../errors.ts';
import { type CallerOptions, nextCaller } from '../joining/caller.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import type { DirOption } from './options.ts';
import { progress } from './output.ts';
import { COMMAND, deployStep, printSteps, type Step } from './steps.ts';

interface Options extends DirOption, KubeconfigOptions, CallerOptions {
  finish?: boolean;
  force?: boolean;
}

function switchStep(id: string, type: string, files: string[]): Step {
  if (type === 'urlSecret') return ["Put the new secret into the webhook's URL.", `${COMMAND} install ${id}`];
  if (files.length === 0) return ['Have every API server show the new credential.'];
  const copies = files.map((name) => `${clusterDir(id)}/${name}`).join(' and ');
  return [
    `Copy ${copies} over the old on every control-plane node. The API server picks that up within minutes, with no restart.`,
  ];
}

async function begin(registry: RegistryFile, id: string, options: Options): Promise<void> {
  const { callers } = registry.cluster(id);
  const type = callers.at(-1)?.type ?? 'token';
  const { caller, files } = await nextCaller(type, { id, webhookUrl: plainUrl(registry, { id }) }, callers, options);
  registry.set(['clusters', id, 'callers', -1], caller);
  await saveDeployment(registry, () => writeClusterFiles(registry.dir, id, files));
  progress(`Added the ${type} caller ${caller.name} to ${id}. The older ones still work.`);
  printSteps('Next, in this order:', [
    deployStep(false),
    switchStep(id, type, Object.keys(files)),
    [
      'Drop the older callers. This first checks that the cluster has stopped using them.',
      `${COMMAND} cluster rotate ${id} --finish`,
    ],
  ]);
}

async function finish(registry: RegistryFile, id: string, options: Options): Promise<void> {
  const cluster = registry.cluster(id);
  const older = cluster.callers.slice(0, -1);
  const newest = cluster.callers.at(-1)?.name;
  if (older.length === 0) throw new UserError(`${id} has one caller, so there is no rotation to finish`);
  if (!options.force) {
    const { callersInUse } = await import('../doctor/probe.ts');
    const stale = (await callersInUse(cluster, options)).filter((name) => name !== newest);
    if (stale.length > 0)
      throw new UserError(
        `an API server of ${id} still calls as ${stale.join(' and ')}, not as ${newest}: finish the earlier steps, or pass --force`,
      );
  }
  for (const _ of older) registry.set(['clusters', id, 'callers', 0], undefined);
  await saveDeployment(registry);
  progress(`Dropped ${older.map(({ name }) => name).join(', ')} from ${id}.`);
  printSteps('They work until the last step:', [deployStep(false)]);
}

export async function rotateCluster(id: string, options: Options): Promise<void> {
  await (options.finish ? finish : begin)(await RegistryFile.open(options.dir), id, options);
}
