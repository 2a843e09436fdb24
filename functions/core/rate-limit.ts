import { type Clock, MINUTE_MS } from "./clock.ts";
import { BullpenError } from "./errors.ts";

/** A token bucket for each name, in this process's memory. A full one holds a minute's requests. */
export class RateLimit {
  readonly #clock: Clock;
  readonly #perMinute: number;
  readonly #refusal: string;
  readonly #buckets = new Map<string, { tokens: number; filledAt: number }>();
  #prunedAt = 0;

  constructor(clock: Clock, perMinute: number, refusal: string) {
    this.#clock = clock;
    this.#perMinute = perMinute;
    this.#refusal = refusal;
  }

  /** Counts a request, or throws `rate_limited`. */
  take(name: string): void {
    const now = this.#clock.now();
    this.#forgetFull(now);
    const bucket = this.#buckets.get(name) ?? { tokens: this.#perMinute, filledAt: now };
    const gained = (Math.max(0, now - bucket.filledAt) * this.#perMinute) / MINUTE_MS;
    const tokens = Math.min(this.#perMinute, bucket.tokens + gained);
    if (tokens < 1) {
      const retryAfterSeconds = ((1 - tokens) * 60) / this.#perMinute;
      throw new BullpenError("rate_limited", this.#refusal, { retryAfterSeconds });
    }
    this.#buckets.set(name, { tokens: tokens - 1, filledAt: now });
  }

  #forgetFull(now: number): void {
    if (now - this.#prunedAt < MINUTE_MS) return;
    this.#prunedAt = now;
    for (const [name, { filledAt }] of this.#buckets) {
      if (now - filledAt >= MINUTE_MS) this.#buckets.delete(name);
    }
  }
}
