import { isLabelKey } from '../../functions/names.ts';
import { addressOf, isControlPlane, isCustomKey } from '../../functions/node/facts.ts';
import { lookUp } from '../../functions/objects.ts';
import { quote } from '../../functions/pod/annotations.ts';
import { UserError } from '../errors.ts';
import { Kube, unlessForbidden } from '../kube/client.ts';
import type { KubeconfigOptions } from '../kube/kubeconfig.ts';
import { INSTANCE_TYPE_LABEL, REGION_LABEL, ZONE_LABEL } from '../kube/labels.ts';
import { joiningNodes } from '../nodes/constellation.ts';
import { hostFinder, type KnownNode, listNodes, noSuchHost } from '../nodes/directory.ts';
import { print, printJson, progress, table } from './output.ts';

interface Options extends KubeconfigOptions {
  selector?: string;
  missing?: string[];
  output: 'text' | 'json' | 'name';
}

async function chooseNodes(kube: Kube, hosts: string[], { selector, missing = [] }: Options): Promise<KnownNode[]> {
  const invalid = missing.find((key) => !isLabelKey(key));
  if (invalid !== undefined) throw new UserError(`--missing takes a label's key, and ${quote(invalid)} is not one`);
  let nodes = await listNodes(kube, selector);
  if (hosts.length > 0) {
    // Among all nodes: one that the selector leaves out is no mistake.
    const find = hostFinder(selector ? await listNodes(kube) : nodes);
    const unknown = hosts.filter((host) => find(host).length === 0);
    if (unknown.length > 0) throw new UserError(unknown.map(noSuchHost).join('; '));
    const names = new Set(hosts.flatMap(find).map(({ metadata }) => metadata.name));
    nodes = nodes.filter(({ metadata }) => names.has(metadata.name));
  }
  return nodes.filter(
    ({ metadata }) => missing.length === 0 || missing.some((key) => lookUp(metadata.labels, key) === undefined),
  );
}

function describe(node: KnownNode, joining: boolean) {
  const { name, labels } = node.metadata;
  return {
    name,
    internalIP: addressOf(node, 'InternalIP') ?? null,
    ready: node.ready,
    joining,
    controlPlane: isControlPlane(node),
    region: lookUp(labels, REGION_LABEL) ?? null,
    zone: lookUp(labels, ZONE_LABEL) ?? null,
    instanceType: lookUp(labels, INSTANCE_TYPE_LABEL) ?? null,
    customLabels: Object.fromEntries(Object.entries(labels ?? {}).filter(([key]) => isCustomKey(key))),
  };
}

export async function showNodes(hosts: string[], options: Options): Promise<void> {
  const kube = new Kube(options);
  const chosen = await chooseNodes(kube, hosts, options);
  const joining = await joiningNodes(kube).catch((error) => {
    unlessForbidden(error);
    progress('warning: this kubeconfig may not list PendingNodes, so no node is shown as joining');
  });
  const nodes = chosen.map((node) => describe(node, Boolean(joining?.has(node.metadata.name))));
  if (options.output === 'json') return printJson({ nodes });
  if (nodes.length === 0) return progress('No node matches.');
  if (options.output === 'name') return print(nodes.map(({ name }) => name).join('\n'));
  const rows = nodes.map((node) => [
    node.name,
    node.internalIP ?? '-',
    `${node.ready ? 'Ready' : 'NotReady'}${node.joining ? ',Joining' : ''}`,
    String(node.controlPlane),
    ...[node.region, node.zone, node.instanceType].map((value) => value ?? '-'),
    Object.entries(node.customLabels)
      .map(([key, value]) => `${key}=${value}`)
      .join(',') || '-',
  ]);
  print(
    table(['NAME', 'INTERNAL-IP', 'STATUS', 'CONTROL-PLANE', 'REGION', 'ZONE', 'INSTANCE-TYPE', 'CUSTOM-LABELS'], rows),
  );
}
