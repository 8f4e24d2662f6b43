import { FAILURE_STATUS, type FailureReason } from '../../functions/failure.ts';
import { EXPORTER_PREFIX, PROBE, PROBE_NOTES, REQUIRED, SKIP_RULES } from '../../functions/pod/annotations.ts';
import { CAUSE_FIELD } from '../../functions/pod/decision.ts';
import { Kube, KubeError } from '../kube/client.ts';
import { podsPath } from '../kube/paths.ts';
import type { Snapshot } from './snapshot.ts';

/** One stale API server among three goes unseen less than once in a hundred runs. */
export const DEFAULT_PROBES = 12;

export const PROBE_NAME = 'node-labels-doctor';

/** The probe requires a value, so that its call fails closed and any error comes into view. The handler always denies it.
 * The exporter's spelling is the one that a Worker of 0.1 knows too. */
const POD = {
  metadata: {
    name: PROBE_NAME,
    annotations: { [`${EXPORTER_PREFIX}probe`]: PROBE, [REQUIRED]: 'probe', [PROBE]: '', [SKIP_RULES]: 'true' },
  },
  spec: { nodeName: PROBE_NAME, automountServiceAccountToken: false, containers: [{ name: 'probe', image: 'none' }] },
};

export interface Probe {
  end: 'read' | 'read-failed' | 'caller-refused' | 'call-failed' | 'not-called' | 'not-probed';
  /** Why the read failed. */
  reason?: FailureReason;
  /** The API server's words, if the call failed or was never made. */
  message?: string;
  caller?: string | undefined;
  /** The webhook's entry that was called. */
  entry?: string | undefined;
}

export function interpret({ message, reply }: KubeError): Probe {
  const causes = reply?.details?.causes ?? [];
  const codes = causes.filter(({ field }) => field === CAUSE_FIELD).map(({ reason }) => reason ?? '');
  const reason = codes.find((code): code is FailureReason => Object.hasOwn(FAILURE_STATUS, code));
  if (codes.length > 0) return reason ? { end: 'read-failed', reason } : { end: 'read' };
  const cause = /failed calling webhook "[\w.-]+\.injector\.node-labels": (.*)/s.exec(message)?.[1];
  if (!cause) return { end: 'not-probed', message };
  if (/provide credentials|unauthorized/i.test(cause)) return { end: 'caller-refused' };
  return { end: 'call-failed', message: withoutUrlSecret(cause).replace('failed to call webhook: ', '') };
}

/** When a call fails, the API server quotes the URL, with any secret in it. */
export const withoutUrlSecret = (message: string): string => message.replace(/\/admit\/[^"?\s]+/g, '/admit/…');

async function probeOnce({ config }: Kube, namespace: string): Promise<Probe> {
  let caller: string | undefined;
  const onWarnings = (header: string) => {
    caller = new RegExp(`${PROBE_NOTES.caller} ([\\w.-]+)`).exec(header)?.[1];
  };
  try {
    // A connection of its own, which a load balancer may give to another API server.
    await new Kube(config).call(podsPath(namespace), {
      method: 'POST',
      body: POD,
      query: { dryRun: 'All' },
      onWarnings,
    });
    return { end: 'not-called' };
  } catch (error) {
    if (!(error instanceof KubeError)) throw error;
    return { ...interpret(error), caller, entry: /webhook "([^"]+)"/.exec(error.message)?.[1] };
  }
}

/** Server-side dry runs of a pod, which leave nothing behind. */
export const probe = (kube: Kube, namespace: string, count: number): Promise<Probe[]> =>
  Promise.all(Array.from({ length: count }, () => probeOnce(kube, namespace)));

/** Undefined if the webhook serves none. */
export const namespaceToProbe = (served: ReadonlySet<string>, wanted = 'default'): string | undefined =>
  served.has(wanted) ? wanted : [...served][0];

/** Probes the installed webhook. Gives none if it serves no namespace. */
export async function probeInstalled(snapshot: Snapshot, count = DEFAULT_PROBES): Promise<Probe[]> {
  const namespace = namespaceToProbe(await snapshot.served());
  return namespace ? probe(snapshot.kube, namespace, count) : [];
}
