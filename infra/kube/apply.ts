import { isDeepStrictEqual } from 'node:util';
import type { KubernetesObject } from '@kubernetes/client-node';
import { OWNER_LABEL, PRODUCT } from '../manifests/names.ts';
import { type WaitOptions, waitFor } from '../wait.ts';
import type { Kube } from './client.ts';
import { objectPath } from './paths.ts';

export type Applied = 'created' | 'configured' | 'unchanged';

/** Without what the server and its controllers change by themselves. */
const intent = ({ metadata, ...rest }: KubernetesObject) => ({ ...rest, status: undefined, labels: metadata?.labels });

/** Server-side apply. Conflicts are forced: the registry is the truth about our own objects. */
export async function apply(
  kube: Kube,
  object: KubernetesObject,
  { dryRun }: { dryRun?: boolean } = {},
): Promise<Applied> {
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

export const isOurs = ({ metadata }: KubernetesObject): boolean => metadata?.labels?.[OWNER_LABEL] === PRODUCT;

export const untilGone = (kube: Kube, object: KubernetesObject, options?: WaitOptions): Promise<boolean> =>
  waitFor(`the ${object.kind} to go`, async () => !(await kube.find(objectPath(object))), options);

/** False if there is no such object, or it is someone else's of the same name. A namespace may take long to go. */
export async function remove(
  kube: Kube,
  object: KubernetesObject,
  { dryRun }: { dryRun?: boolean } = {},
): Promise<boolean> {
  const path = objectPath(object);
  const found = await kube.find(path);
  if (!found || !isOurs(found)) return false;
  if (dryRun) return true;
  await kube.find(path, { method: 'DELETE' });
  return object.kind === 'Namespace' || untilGone(kube, object);
}
