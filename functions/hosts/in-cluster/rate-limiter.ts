/** Calls in one window, as wrangler.toml has them for the Worker. */
export const RATE_LIMITS = { creations: 10_000, bindings: 20_000 };
export const RATE_WINDOW_MS = 10_000;

/** A fixed window. All counts are dropped at its end, so invented keys cannot pile up. */
export class RateLimiter {
  readonly #counts = new Map<string, number>();
  #untilMs = 0;

  allows(limit: keyof typeof RATE_LIMITS, key: string, nowMs = Date.now()): boolean {
    if (nowMs >= this.#untilMs) {
      this.#counts.clear();
      this.#untilMs = nowMs + RATE_WINDOW_MS;
    }
    const count = (this.#counts.get(`${limit} ${key}`) ?? 0) + 1;
    this.#counts.set(`${limit} ${key}`, count);
    return count <= RATE_LIMITS[limit];
  }
}
