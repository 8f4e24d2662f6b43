// A change of host on which no call fails: the new one is tried first, and the old one keeps its rights until it is left.
import { ANYONE } from '../../functions/registry/callers.ts';
import { callsInside } from '../cluster/installed.ts';
import { type Probe, probeInstalled } from '../cluster/probe.ts';
import type { Snapshot } from '../cluster/snapshot.ts';
import { tryUrl } from '../cluster/trial.ts';
import { UserError } from '../errors.ts';
import type { InstallFlags, Target } from '../hosts/host.ts';
import type { ManifestOptions } from '../manifests/cluster.ts';
import { waitFor } from '../wait.ts';

export const DEFAULT_WAIT_SECONDS = 120;

/** How long a new Service or a new right takes to work, at most. */
const SETTLE_MS = 20_000;

const isMoving = ({ inCluster }: ManifestOptions, { webhook }: Snapshot): boolean =>
  webhook !== undefined && callsInside(webhook) !== Boolean(inCluster);

/** The reader's rights for both hosts. */
export function withBothHosts(wanted: ManifestOptions, snapshot: Snapshot): ManifestOptions {
  if (!isMoving(wanted, snapshot)) return wanted;
  return {
    ...wanted,
    hasUnprovenCaller: true,
    nextCredential: wanted.nextCredential ?? (wanted.credential === 'oidc' ? 'serviceAccount' : 'oidc'),
  };
}

const isServed = (probes: Probe[]): boolean =>
  probes.every(({ end, readsThisCluster }) => (end === 'read' && readsThisCluster !== false) || end === 'not-probed');

/** Throws with the fix, unless every probe was served. */
export async function refuseUnserved(target: Target, probes: Probe[], what: string): Promise<void> {
  const failed = probes.find((each) => !isServed([each]));
  if (!failed) return;
  if (failed.readsThisCluster === false)
    throw new UserError(`${what}: it reads another cluster for the ID ${target.cluster.id}`);
  const cause = failed.message ?? failed.reason ?? failed.end;
  throw new UserError(`${what}: ${cause}\n${await target.host.fixFor(target, failed, undefined)}`);
}

/** Before the webhook first calls a host. The Worker of a first install is not tried: its API server may not be set up yet. */
export async function tryNewHost(
  target: Target,
  snapshot: Snapshot,
  wanted: ManifestOptions,
  { force, wait = DEFAULT_WAIT_SECONDS }: InstallFlags,
): Promise<void> {
  if (force || !(snapshot.webhook ? isMoving(wanted, snapshot) : wanted.inCluster)) return;
  const probes = await tryUrl(snapshot, wanted, Math.min(wait * 1000, SETTLE_MS), isServed);
  await refuseUnserved(
    target,
    probes,
    `the webhook was left as it was, since ${target.host.title} could not serve a trial`,
  );
}

/** Gives the first probes of the installed webhook that were all served by its own host, or else the last. */
export async function untilInForce(snapshot: Snapshot): Promise<Probe[]> {
  let probes: Probe[] = [];
  const isByHost = ({ end, caller }: Probe) =>
    end !== 'read' || (caller === ANYONE.name) === callsInside(snapshot.webhook);
  async function isInForce(): Promise<boolean> {
    probes = await probeInstalled(snapshot);
    return isServed(probes) && probes.every(isByHost);
  }
  await waitFor('the API servers', isInForce, { timeoutMs: SETTLE_MS, intervalMs: 250 }).catch(() => {});
  return probes;
}
