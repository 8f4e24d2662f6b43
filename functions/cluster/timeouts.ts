// A kubelet sends its reports one at a time, so each that waits for a read that times out delays the node's other pods.
// Reports therefore stop reading a cluster that hangs. They must not stop for one that is only busy: answered at once,
// kubelets repeat the reports of all their waiting pods, which keeps the API server too busy for any read to be in time.

/** Shorter than the 10 s between a kubelet's reports, so that each round of them gets one try. */
const PAUSE_MS = 5000;
/**
 * When to read again in the background, after a report whose read timed out. The kubelet's next report comes at 10 s,
 * and finds the pause lifted and a connection open: an idle one is closed after 5 s at the soonest.
 */
const CHECKS_AT_MS = [3000, 6500];

/** By cluster: no report reads it before this time. */
const pausedUntilMs = new Map<string, number>();
const checkedUntilMs = new Map<string, number>();

const answers = new Map<string, number>();

/** How many reads the cluster has answered in time so far. */
export const answersOf = (clusterId: string): number => answers.get(clusterId) ?? 0;

export const isPaused = (clusterId: string): boolean => pausedUntilMs.has(clusterId);

export const endPause = (clusterId: string) => void pausedUntilMs.delete(clusterId);

/** A cluster that answered another read while this one waited does not hang. */
export function noteTimeout(clusterId: string, answersAtStart: number): void {
  if (answersOf(clusterId) === answersAtStart) pausedUntilMs.set(clusterId, Date.now() + PAUSE_MS);
}

export function noteAnswer(clusterId: string): void {
  answers.set(clusterId, answersOf(clusterId) + 1);
  endPause(clusterId);
}

/** Always true while the cluster answers. While it does not, true for one caller after each pause. */
export function takeTurn(clusterId: string, tryMs: number): boolean {
  const untilMs = pausedUntilMs.get(clusterId);
  if (untilMs === undefined) return true;
  if (Date.now() < untilMs) return false;
  pausedUntilMs.set(clusterId, Date.now() + tryMs + PAUSE_MS);
  return true;
}

/** One request at a time does this for a cluster. */
export async function checkAgain(clusterId: string, startedMs: number, read: () => Promise<unknown>): Promise<void> {
  if (Date.now() < (checkedUntilMs.get(clusterId) ?? 0)) return;
  checkedUntilMs.set(clusterId, startedMs + Math.max(...CHECKS_AT_MS));
  await Promise.allSettled(
    CHECKS_AT_MS.map((atMs) => scheduler.wait(Math.max(0, startedMs + atMs - Date.now())).then(read)),
  );
}
