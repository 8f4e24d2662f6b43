// All clusters share an isolate's 128 MB, so large bodies take turns.

import { Failure } from '../failure.ts';
import { MAX_BYTES_IN_FLIGHT, MAX_TIMEOUT_SECONDS } from '../limits.ts';
import { type Deadline, sleep } from './deadline.ts';

/** A request cannot wait for another's promise, so it looks again this often. */
const POLL_MS = 10;
/** The runtime can end a request without running its `finally`, and what that one held must not be lost for good. */
const LONGEST_HOLD_MS = 2 * MAX_TIMEOUT_SECONDS * 1000;

/** Reviews and replies have a pool each, or requests that hold reviews could leave no room for the replies that they wait for. */
const pools = { reviews: new Set<Claim>(), replies: new Set<Claim>() };

/** One body's share of the memory. */
export class Claim {
  readonly #pool: Set<Claim>;
  readonly #owner: string;
  readonly #deadline: Deadline;
  #bytes = 0;
  #untilMs = 0;

  constructor(pool: keyof typeof pools, owner: string, deadline: Deadline) {
    this.#pool = pools[pool];
    this.#owner = owner;
    this.#deadline = deadline;
  }

  /** Waits until there is room for that many bytes in all. */
  async take(bytes: number): Promise<void> {
    this.release();
    while (!this.#fits(bytes)) {
      if (this.#deadline.remainingMs < POLL_MS) throw new Failure('worker-busy', 'too many large bodies at once');
      await sleep(POLL_MS);
    }
    this.#bytes = bytes;
    this.#untilMs = Date.now() + LONGEST_HOLD_MS;
    this.#pool.add(this);
  }

  release(): void {
    this.#pool.delete(this);
  }

  #fits(bytes: number): boolean {
    let all = bytes;
    let own = bytes;
    for (const other of this.#pool) {
      if (other.#untilMs < Date.now()) other.release();
      all += other.#bytes;
      if (other.#owner === this.#owner) own += other.#bytes;
    }
    return all <= MAX_BYTES_IN_FLIGHT && own <= MAX_BYTES_IN_FLIGHT / 2;
  }
}
