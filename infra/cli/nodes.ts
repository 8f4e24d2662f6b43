import { isCustomKey } from '../../functions/node/facts.ts';
import { problemsIn, UserError } from '../errors.ts';
import { inputName, readInput } from '../input.ts';
import { Kube } from '../kube/client.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { checkPrefix, looksLikeChange, type Problem, parseChanges, parseInventory } from '../nodes/changes.ts';
import { planMigration } from '../nodes/deckhouse.ts';
import { type KnownNode, listNodes } from '../nodes/directory.ts';
import { planEdits, resolveHosts, type Target } from '../nodes/plan.ts';
import { carryOut } from './nodes-plan.ts';
import type { DryRunOption, OutputOption } from './options.ts';
import { progress } from './output.ts';

type WriteOptions = KubeconfigOptions & DryRunOption & OutputOption;

interface Options extends WriteOptions {
  prefix?: string;
  prune?: boolean;
  selector?: string;
}

const MAX_PROBLEMS_SHOWN = 50;

function refuse(origin: string, problems: Problem[]): UserError {
  const inOrder = problems.toSorted((a, b) => (a.line ?? 0) - (b.line ?? 0));
  const lines = [...new Set(inOrder.map(({ line, text }) => (line ? `line ${line}: ${text}` : text)))];
  const more = lines.length - MAX_PROBLEMS_SHOWN;
  return problemsIn(
    `nothing was written. In ${origin}`,
    more > 0 ? [...lines.slice(0, MAX_PROBLEMS_SHOWN), `and ${more} more`] : lines,
  );
}

/** `problems` are those found so far. All are known before the first write. */
async function relabel(
  origin: string,
  problems: Problem[],
  options: Options,
  targetsAmong: (nodes: KnownNode[]) => Target[],
): Promise<void> {
  const { prefix = '', prune, selector } = options;
  if (prune && !isCustomKey(prefix)) progress('warning: --prune never removes a label of kubernetes.io or k8s.io');
  let kube: Kube;
  let nodes: KnownNode[];
  try {
    kube = new Kube(options);
    nodes = await listNodes(kube, selector);
  } catch (error) {
    // What is wrong with the input can be mended without the cluster.
    throw problems.length > 0 ? refuse(origin, problems) : error;
  }
  const plan = planEdits(targetsAmong(nodes), prune ? prefix : undefined, problems);
  if (problems.length > 0) throw refuse(origin, problems);
  if (plan.length === 0) progress(`warning: ${selector ? 'no node matches the selector' : `${origin} names no node`}`);
  await carryOut(kube, plan, options);
}

export async function applyInventory(file: string, options: Options): Promise<void> {
  checkPrefix(options.prefix, options.prune);
  const problems: Problem[] = [];
  const entries = parseInventory(await readInput(file), options.prefix ?? '', problems);
  await relabel(inputName(file), problems, options, (nodes) => resolveHosts(entries, nodes, problems));
}

export async function labelNodes(args: string[], options: Options): Promise<void> {
  checkPrefix(options.prefix, options.prune);
  const { hosts = [], labels = [] } = Object.groupBy(args, (arg) => (looksLikeChange(arg) ? 'labels' : 'hosts'));
  if (labels.length === 0) throw new UserError('give at least one KEY=VALUE or KEY-');
  if (hosts.length > 0 === Boolean(options.selector))
    throw new UserError('name hosts, or pass --selector, and give each label as KEY=VALUE or KEY-');
  const problems: Problem[] = [];
  const changes = parseChanges(labels.join(','), options.prefix ?? '', (text) => problems.push({ text }));
  await relabel('the arguments', problems, options, (nodes) =>
    options.selector
      ? nodes.map((node) => ({ node, changes }))
      : resolveHosts(
          hosts.map((host) => ({ host, changes })),
          nodes,
          problems,
        ),
  );
}

export async function migrateControlPlane(options: WriteOptions & { yes?: boolean }): Promise<void> {
  const kube = new Kube(options);
  const plan = await planMigration(kube);
  const isNeeded = plan.some(({ differences }) => differences.length > 0);
  if (isNeeded) progress('warning: this can put control-plane nodes behind external load balancers');
  await carryOut(kube, plan, { ...options, dryRun: options.dryRun || !options.yes });
  if (isNeeded && !options.yes && !options.dryRun) throw new UserError('nothing was written: pass --yes to go ahead');
}
