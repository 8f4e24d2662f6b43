import type { KubernetesObject } from '@kubernetes/client-node';
import { type Kube, unlessNotFound } from '../kube/client.ts';

const PATH = '/apis/update.edgeless.systems/v1alpha1/pendingnodes';

interface PendingNode extends KubernetesObject {
  spec?: { nodeName?: string; goal?: string };
  status?: { cspState?: string };
}

/** The names of the nodes that Constellation has as joining. Undefined on a cluster without its PendingNode resource. */
export async function joiningNodes(kube: Kube): Promise<Set<string | undefined> | undefined> {
  const pending = (await kube.servesGroupOf(PATH))
    ? await Array.fromAsync(kube.list<PendingNode>(PATH)).catch(unlessNotFound)
    : undefined;
  return (
    pending &&
    new Set(
      pending
        .filter(({ spec, status }) => spec?.goal === 'Join' && status?.cspState === 'Ready')
        .map(({ spec }) => spec?.nodeName),
    )
  );
}
