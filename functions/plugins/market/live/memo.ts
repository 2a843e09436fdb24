import { LRUCache } from "lru-cache";
import type { Clock } from "../../../lib.ts";

/** Remembers the latest few results for a while. A call under way is shared, and a failure is forgotten. */
export class Memo<Value> {
  readonly #cache: LRUCache<string, Promise<Value>>;
  readonly #lifetimeMs: (value: Value) => number;

  constructor(clock: Clock, capacity: number, lifetimeMs: (value: Value) => number) {
    this.#cache = new LRUCache({ max: capacity, perf: clock, ttlResolution: 0 });
    this.#lifetimeMs = lifetimeMs;
  }

  peek(key: string): Promise<Value> | undefined {
    return this.#cache.get(key);
  }

  get(key: string, load: () => Promise<Value>): Promise<Value> {
    const known = this.peek(key);
    if (known) return known;
    const start = this.#cache.perf.now();
    const result = load();
    const keepFor = (ttl: number) =>
      ttl ? this.#cache.set(key, result, { ttl, start }) : this.#cache.delete(key);
    this.#cache.set(key, result);
    result.then(
      (value) => keepFor(this.#lifetimeMs(value)),
      () => keepFor(0),
    );
    return result;
  }
}
