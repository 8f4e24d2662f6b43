import path from 'node:path';
import type { Command } from '@commander-js/extra-typings';
import { COMMAND } from '../deployment/steps.ts';
import { callerOption, credentialOption, kindOption, withAddFlags, withHostFiles } from './cluster-flags.ts';
import { printChanges } from './install.ts';
import { endWith, joinCommands, narrate, noDeployOption, printJoining, routeOption, waitOption } from './join.ts';
import {
  CLUSTER_ID,
  dirOption,
  dryRunOption,
  outputOption,
  withCaller,
  withInstall,
  withKube,
  withRoute,
} from './options.ts';
import { print, printJson, printSteps, progress, table, warn } from './output.ts';

function addCommand(cluster: Command): void {
  withAddFlags(cluster.command('add'))
    .description('add a cluster to clusters.json, and print the steps to connect it by hand')
    .option('--force', 'replace an existing cluster with this ID, and its credential')
    .action(async (id, options) => {
      const { addCluster } = await import('../clusters/add.ts');
      const added = await addCluster(id, options);
      const [add, write] = options.dryRun ? ['Would add', 'Would write'] : ['Added', 'Wrote'];
      progress(
        `${add} ${id} to ${added.registryFile}, with a ${added.caller} caller and the credential ${added.credential}`,
      );
      for (const file of added.files) progress(`${write} ${file}`);
      added.warnings.forEach(warn);
      if (added.needsRestart)
        progress('To restart nothing, add the cluster with --no-restart instead: a urlSecret with tokenRequest.');
      if (options.output === 'json') {
        const { caller, credential, files, warnings } = added;
        const steps = added.steps.map(([text, ...commands]) => ({ text, commands }));
        return printJson({ id, dryRun: Boolean(options.dryRun), caller, credential, files, warnings, steps });
      }
      printSteps(
        `To join ${id}, in ${path.resolve(options.dir)} and with kubectl pointed at the cluster:`,
        added.steps,
      );
    });
}

function entryCommands(cluster: Command): void {
  const entries = () => import('../clusters/entries.ts');
  cluster
    .command('list')
    .description('list the clusters in clusters.json')
    .addOption(dirOption())
    .addOption(outputOption('text', 'json'))
    .action(async ({ dir, output }) => {
      const { clusters, problems } = await (await entries()).listClusters(dir);
      for (const problem of problems) progress(`error: ${problem}`);
      if (problems.length > 0) process.exitCode = 1;
      if (output === 'json') return printJson({ clusters });
      const rows = clusters.map(({ id, callers, credential, route, apiServer }) => [
        id,
        callers.map(({ name, type }) => `${type} (${name})`).join(', '),
        credential,
        route,
        apiServer,
      ]);
      print(table(['ID', 'CALLERS', 'CREDENTIAL', 'ROUTE', 'API SERVER'], rows));
    });

  withHostFiles(withInstall(withRoute(cluster.command('set').addOption(dirOption()))))
    .description("change a cluster's route or install options, or merge its API server's files")
    .addOption(kindOption())
    .argument('<id>', CLUSTER_ID)
    .action(async (id, options) => {
      const { registryFile, needsInstall, ...changed } = await (await entries()).setCluster(id, options);
      const next = needsInstall ? `, and then run "${COMMAND} install ${id}"` : '';
      progress(`Changed ${id} in ${registryFile}. Now deploy${next}.`);
      for (const file of changed.files) progress(`Wrote ${file}`);
      changed.warnings.forEach(warn);
      if (changed.steps.length > 0) printSteps('To make the API server use the files:', changed.steps);
    });

  cluster
    .command('sync')
    .description('update wrangler.toml and the JSON Schema, after you edit clusters.json or upgrade')
    .addOption(dirOption())
    .action(async ({ dir }) => {
      const { files, rules } = await (await entries()).syncClusters(dir);
      for (const name of rules)
        progress(`Wrote "onOutage": "start" into the rule ${name}, which picks by exclusion alone and must say that.`);
      progress(`${files.join(' and ')} now match clusters.json.`);
    });
}

export function clusterCommands(program: Command): void {
  const cluster = program.command('cluster').description('join, list, change, rotate and remove clusters');
  joinCommands(cluster);
  addCommand(cluster);
  entryCommands(cluster);

  withHostFiles(withCaller(withKube(cluster.command('rotate').addOption(dirOption()))))
    .description('give a cluster a new caller or credential; the old one works until --finish')
    .argument('<id>', CLUSTER_ID)
    .addOption(callerOption())
    .addOption(credentialOption())
    .addOption(kindOption())
    .option('--finish', 'remove the older callers, if the cluster has stopped using them')
    .option('--force', 'finish without checking that the cluster uses the new caller')
    .action(async (id, options) => {
      const { beginRotation, finishRotation } = await import('../clusters/rotate.ts');
      if (options.finish) {
        const { dropped, credential, steps } = await finishRotation(id, options);
        if (dropped.length > 0) progress(`Dropped ${dropped.join(', ')} from ${id}.`);
        if (credential) progress(`The credential of ${id} is now ${credential}.`);
        return printSteps('They work until the last step:', steps);
      }
      const { caller, credential, warnings, steps } = await beginRotation(id, options);
      if (caller) progress(`Added the ${caller.type} caller ${caller.name} to ${id}. The older ones still work.`);
      if (credential)
        progress(`${id} will get the credential ${credential}. The Worker uses the old one until --finish.`);
      warnings.forEach(warn);
      printSteps('Next, in this order:', steps);
    });

  withKube(cluster.command('remove').addOption(dirOption()))
    .description('uninstall the webhook from a cluster, and remove the cluster from clusters.json')
    .argument('<id>', CLUSTER_ID)
    .addOption(dryRunOption())
    .option('--no-uninstall', 'skip the uninstall, because the webhook or the cluster is already gone')
    .option('--teardown', 'also deploy, and delete what "cluster join" made at Cloudflare')
    .addOption(routeOption('when you resume a teardown: the route that the cluster had'))
    .addOption(noDeployOption())
    .addOption(waitOption())
    .action(async (id, options) => {
      if (options.teardown) {
        const result = await (await import('../join/teardown.ts')).teardown(id, options, narrate);
        printJoining(result, 'text');
        if (result.left.length > 0) printSteps('Left for you:', result.left);
        return endWith(result);
      }
      const { removeCluster } = await import('../clusters/remove.ts');
      const { registryFile, steps } = await removeCluster(id, options, printChanges(options));
      if (options.dryRun) return progress(`Would remove ${id} from ${registryFile}`);
      progress(`Removed ${id} from ${registryFile}, and its secrets from this machine`);
      printSteps('Next:', steps);
    });
}
