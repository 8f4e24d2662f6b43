import { isDeepStrictEqual } from 'node:util';
import type { KubernetesObject } from '@kubernetes/client-node';
import type { Kube } from './client.ts';
import { objectPath } from './paths.ts';

export type Applied = 'created' | 'configured' | 'unchanged';

/** Without what the server and its controllers change by themselves. */
const intent = ({ metadata, ...rest }: KubernetesObject) => ({ ...rest, status: undefined, labels: metadata?.labels });

/** Server-side apply. Conflicts are forced: the registry is the truth about our own objects. */
export async function apply(kube: Kube, object: KubernetesObject, { dryRun = false } = {}): Promise<Applied> {
  const path = objectPath(object);
  const before = await kube.find(path);
  const after = await kube.call(path, {
    method: 'PATCH',
    body: object,
    contentType: 'application/apply-patch+yaml',
    query: { fieldManager: 'node-labels', force: 'true', dryRun: dryRun ? 'All' : undefined },
  });
  if (!before) return 'created';
  return isDeepStrictEqual(intent(before), intent(after)) ? 'unchanged' : 'configured';
}
