import { Failure } from '../failure.ts';
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from '../limits.ts';

/** The API server rounds its timeout up to whole seconds, so it may give up this much sooner. */
const MARGIN_MS = 1000;
const MIN_BUDGET_MS = 500;

/** An aborted read drops its connection, so on a slow way back every read would start cold, and none would be in time. */
const OVERTIME_MS = 8000;

/** A Worker's request cannot wait for another's promise, so it looks again this often. */
const POLL_MS = 10;

/** The runtime can end a request without running its `finally`. What a request holds is taken back after this long. */
export const LONGEST_REQUEST_MS = 2 * MAX_TIMEOUT_SECONDS * 1000;

export const timedOut = (what: string) => new Failure('read-timeout', `${what}: no complete reply before the deadline`);

/** The one limit on all that a request waits for. */
export class Deadline {
  readonly #atMs: number;
  readonly #hasHungUp: () => boolean;
  #signal: AbortSignal | undefined;
  /** Waits that overlap share one timer, since each timer is a call into the runtime. */
  readonly #waits = new Set<() => void>();
  #timer: ReturnType<typeof setTimeout> | undefined;

  /** `timeout` is the query parameter, a Go duration such as "3s". */
  constructor(timeout: string | undefined, hasHungUp = () => false) {
    this.#hasHungUp = hasHungUp;
    const [, minutes = 0, amount, unit] = /^(?:(\d+)m)?(\d+(?:\.\d+)?)(ms|s)$/.exec(timeout ?? '') ?? [];
    const seconds = amount
      ? Number(minutes) * 60 + Number(amount) / (unit === 'ms' ? 1000 : 1)
      : DEFAULT_TIMEOUT_SECONDS;
    this.#atMs = Date.now() + Math.max(MIN_BUDGET_MS, Math.min(seconds, MAX_TIMEOUT_SECONDS) * 1000 - MARGIN_MS);
  }

  get remainingMs(): number {
    return Math.max(0, Math.round(this.#atMs - Date.now()));
  }

  /** Ends a read that has gone on well past the deadline. Made on demand: most creations wait for nothing, and need no timer. */
  get signal(): AbortSignal {
    this.#signal ??= AbortSignal.timeout(this.remainingMs + OVERTIME_MS);
    return this.#signal;
  }

  /** Stops waiting at the deadline, and leaves the work running. */
  within<Result>(work: Promise<Result>, what: string, failure = timedOut): Promise<Result> {
    return new Promise((resolve, reject) => {
      const giveUp = () => reject(failure(what));
      this.#waits.add(giveUp);
      this.#timer ??= setTimeout(() => {
        this.#timer = undefined;
        for (const each of this.#waits) each();
        this.#waits.clear();
      }, this.remainingMs);
      const end = () => {
        this.#waits.delete(giveUp);
        if (this.#waits.size > 0 || this.#timer === undefined) return;
        clearTimeout(this.#timer);
        this.#timer = undefined;
      };
      work.then(resolve, reject).then(end);
    });
  }

  /** Repeats the attempt until it succeeds. False if the deadline comes first, or the caller hangs up. */
  async poll(attempt: () => boolean): Promise<boolean> {
    while (!attempt()) {
      if (this.remainingMs < POLL_MS || this.#hasHungUp()) return false;
      await sleep(POLL_MS);
    }
    return true;
  }
}

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
