import { Failure } from '../failure.ts';
import { DEFAULT_TIMEOUT_SECONDS, MAX_TIMEOUT_SECONDS } from '../limits.ts';

/** The API server rounds its timeout up to whole seconds, so it may give up this much sooner. */
const MARGIN_MS = 1000;
const MIN_BUDGET_MS = 500;

/** An aborted read drops its connection, so on a slow way back every read would start cold, and none would be in time. */
const OVERTIME_MS = 8000;

export const timedOut = (what: string) => new Failure('read-timeout', `${what}: no complete reply before the deadline`);

/** The one limit on all that a request waits for. */
export class Deadline {
  readonly #atMs: number;
  #signal: AbortSignal | undefined;

  /** `timeout` is the query parameter, a Go duration such as "3s". */
  constructor(timeout: string | undefined) {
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
  within<Result>(work: Promise<Result>, what: string): Promise<Result> {
    return new Promise((resolve, reject) => {
      const timer = setTimeout(() => reject(timedOut(what)), this.remainingMs);
      work.then(resolve, reject).finally(() => clearTimeout(timer));
    });
  }
}

export const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms));
