import { check } from '../../functions/issues.ts';
import { defaultPolicy } from '../../functions/node/policy.ts';
import { type Node, NodeSchema } from '../../functions/objects.ts';
import { RegistryFile } from '../deployment/registry-file.ts';
import { UserError } from '../errors.ts';
import { type Prediction, predict } from '../explain/predict.ts';
import { readObjects, readWorkloads, type Workload } from '../explain/workloads.ts';
import { inputName } from '../input.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { nodePath } from '../kube/paths.ts';
import { DEFAULT_DIR, type DirOption, type OutputOption } from './options.ts';
import { counted, print, printJson, progress, shown, table } from './output.ts';

interface Options extends KubeconfigOptions, DirOption, OutputOption {
  node?: string;
  nodeFile?: string;
  cluster?: string;
}

function asNode(input: unknown, origin: string): Node {
  const { value, problems } = check(NodeSchema, input, '');
  if (problems) throw new UserError(`${origin}: the node's ${problems[0]}`);
  return value;
}

async function findNode({ node: name, nodeFile, ...options }: Options): Promise<Node | undefined> {
  if (nodeFile) {
    const nodes = (await readObjects(nodeFile)).filter(({ kind }) => kind === 'Node');
    if (nodes.length === 1) return asNode(nodes[0], inputName(nodeFile));
    throw new UserError(`${inputName(nodeFile)} must hold one Node, and holds ${nodes.length}`);
  }
  if (name === undefined) return undefined;
  const kube = new (await import('../kube/client.ts')).Kube(options);
  return asNode(await kube.call(nodePath(name)), kube.server);
}

function show(
  { file, kind, namespace, name, variables, files, labels, mistakes, warnings }: Prediction,
  hasNode: boolean,
): void {
  const title = `${kind} ${shown([namespace, name].filter(Boolean).join('/'))}`;
  if (variables.length > 0) {
    const rows = variables.map(({ container, variable, value, source, missing }) => [
      container,
      variable,
      ...(hasNode ? [value ?? '-'] : []),
      missing ? `${source} (${missing})` : source,
    ]);
    print(`${title}\n${table(['CONTAINER', 'VARIABLE', ...(hasNode ? ['VALUE'] : []), 'FROM'], rows)}`);
    if (files.length > 0) print(`Files: ${[...new Set(files.map(({ path }) => shown(path)))].join(', ')}`);
    for (const [key, value] of Object.entries(labels)) print(`Pod label: ${key}=${value}`);
    print('');
  }
  for (const text of mistakes) progress(`error: ${inputName(file)}: ${title}: ${text}`);
  for (const text of warnings) progress(`warning: ${inputName(file)}: ${title}: ${text}`);
}

export async function explain(named: string[], options: Options): Promise<void> {
  if (named.length === 0 && process.stdin.isTTY) throw new UserError('name a file, or pipe manifests in');
  const files = named.length > 0 ? named : ['-'];
  if ([...files, options.nodeFile].filter((file) => file === '-').length > 1)
    throw new UserError('standard input can be read only once');
  if (!options.cluster && options.dir !== DEFAULT_DIR)
    progress("warning: using the default policy. For a cluster's own, pass --cluster beside --dir");
  const policy = options.cluster
    ? (await RegistryFile.open(options.dir)).cluster(options.cluster).policy
    : defaultPolicy();
  const read: Workload[][] = [];
  for (const file of files) read.push(await readWorkloads(file));
  const node = await findNode(options);

  const workloads = read.flat().map((workload) => predict(workload, policy, node));
  const mistakes = workloads.flatMap((workload) => workload.mistakes).length;
  if (options.output === 'json') printJson({ node: node?.metadata.name ?? null, ok: mistakes === 0, workloads });
  else for (const workload of workloads) show(workload, Boolean(node));
  const served = workloads.filter(({ variables }) => variables.length > 0).length;
  progress(
    `${counted(workloads.length, 'workload')}, ${served} with values from the node, ${counted(mistakes, 'mistake')}`,
  );
  if (mistakes > 0) process.exitCode = 1;
}
