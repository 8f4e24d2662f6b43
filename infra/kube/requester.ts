import type { V1Secret } from '@kubernetes/client-node';
import { requesterSecret } from '../manifests/accounts.ts';
import { waitFor } from '../wait.ts';
import type { Kube } from './client.ts';
import { objectPath } from './paths.ts';

/** The stored credential of `tokenRequest`, once the cluster has put it into its Secret. */
export async function requesterToken(kube: Kube, signal?: AbortSignal): Promise<string> {
  const filled = async () => (await kube.call<V1Secret>(objectPath(requesterSecret()))).data?.token;
  return Buffer.from(
    await waitFor("the requester's token", filled, { signal, timeoutMs: 60_000 }),
    'base64',
  ).toString();
}
