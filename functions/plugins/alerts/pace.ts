// When this instance next asks for each symbol's price and splits. The tick runs every few seconds, which a live
// feed would take for abuse. Files and the simulator cost nothing, so they are asked on every tick.
import { LRUCache } from "lru-cache";
import { type BullpenError, defineService, MINUTE_MS, type Platform } from "../../lib.ts";
import { addDays, dateOf, type Market, MISDATED_DAYS, marketService, type Quote } from "../market/index.ts";
import { isReached, type Levels } from "./records.ts";

/** A few symbols are asked as often as a live price is renewed. Many are asked once in each of Firebase's ticks. */
const FEW_SYMBOLS = 20;
const OPEN_MS = { few: 15_000, many: 50_000 };
/** A delayed feed still sends the last trades after the close, and an end-of-day feed sends the day hours later. */
const CLOSED_MS = 30 * MINUTE_MS;
const AFTER_FAILURE_MS = { first: MINUTE_MS, longest: 15 * MINUTE_MS };
/** Any split but a small one moves the price by more than this ratio. */
const SPLIT_STEP = 1.05;
const REMEMBERED_SYMBOLS = 50_000;

interface Turn {
  askAt: number;
  failures: number;
  price?: number;
  /** The date of the latest quote whose splits are known. */
  splitsSeenOn?: string;
  /** Its price has jumped, and a split that explains it may be listed as late as this date. */
  suspectUntil?: string;
}

export class Pace {
  readonly #platform: Platform;
  readonly #market: Market;
  readonly #turns = new LRUCache<string, Turn>({
    max: REMEMBERED_SYMBOLS,
    memoMethod: () => ({ askAt: 0, failures: 0 }),
  });
  #openMs = OPEN_MS.few;
  #audits: number;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.#market = platform.use(marketService);
    // Instances that each live for only a tick must not all start with the same symbol.
    this.#audits = Math.floor(platform.clock.now() / MINUTE_MS);
  }

  /** Those of all the watched symbols whose turn has come, the longest overdue first. */
  due(symbols: readonly string[]): string[] {
    if (this.#market.kind !== "live") return [...symbols];
    this.#openMs = symbols.length > FEW_SYMBOLS ? OPEN_MS.many : OPEN_MS.few;
    const askAt = (symbol: string) => this.#turns.memo(symbol).askAt;
    const now = this.#platform.clock.now();
    return symbols.filter((symbol) => askAt(symbol) <= now).sort((a, b) => askAt(a) - askAt(b));
  }

  answered({ symbol, state, price, asOf }: Quote): void {
    const turn = this.#turns.memo(symbol);
    const before = turn.price ?? price;
    if (Math.max(price / before, before / price) > SPLIT_STEP)
      turn.suspectUntil = addDays(dateOf(asOf), MISDATED_DAYS);
    const now = this.#platform.clock.now();
    const askAt =
      state === "close"
        ? Math.min(now + CLOSED_MS, this.#market.calendar(symbol).nextOpen(now))
        : now + this.#openMs;
    Object.assign(turn, { askAt, price, failures: 0 });
  }

  /** Doubles the wait with each failure in a row. Gives true for the first of them. */
  failed(symbol: string, { retryAfterSeconds = 0 }: BullpenError): boolean {
    const turn = this.#turns.memo(symbol);
    const waitMs = Math.min(AFTER_FAILURE_MS.first * 2 ** turn.failures, AFTER_FAILURE_MS.longest);
    turn.askAt = this.#platform.clock.now() + Math.max(waitMs, retryAfterSeconds * 1000);
    return ++turn.failures === 1;
  }

  /**
   * Whether to look for a split although no level is reached, which is done at most once in a session. A live feed
   * is spared that if this instance has seen no jump, and the levels are too far off for a small split to matter.
   */
  mayHideSplit({ symbol, asOf, price }: Quote, levels: Levels): boolean {
    const { splitsSeenOn, suspectUntil = "" } = this.#turns.memo(symbol);
    if (splitsSeenOn === dateOf(asOf)) return false;
    const isNear = isReached(levels, price * SPLIT_STEP) || isReached(levels, price / SPLIT_STEP);
    return this.#market.kind !== "live" || !splitsSeenOn || isNear || dateOf(asOf) <= suspectUntil;
  }

  sawSplits({ symbol, asOf }: Quote): void {
    this.#turns.memo(symbol).splitsSeenOn = dateOf(asOf);
  }

  /** Another of the symbols on each call. */
  nextToAudit(symbols: readonly string[]): string | undefined {
    return symbols[this.#audits++ % symbols.length];
  }
}

export const paceService = defineService({ create: (platform) => new Pace(platform) });
