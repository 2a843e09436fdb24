// Keeps providers' bars, actions and names in the store, where all owners and instances share them.
import { isDeepStrictEqual } from "node:util";
import { BullpenError, type Collection, type Identified, MINUTE_MS, type Platform } from "../../../lib.ts";
import { addDays, dateOf, since } from "../calendar.ts";
import {
  answerFor,
  asFailure,
  type Bar,
  type BySymbol,
  type CorporateAction,
  eachSymbol,
  type IntradayBar,
} from "../prices.ts";
import { type Feed, liveCalendar } from "./feed.ts";
import { type ActionRecord, actionRecords, barRecords, intradayRecords, nameRecords } from "./records.ts";

const BARS_FRESH_MS = MINUTE_MS;
const ACTIONS_FRESH_MS = 30 * MINUTE_MS;
/** By this long after the close, even a delayed feed has the session's last trades. */
const BAR_FINAL_AFTER_MS = 30 * MINUTE_MS;
/** This many fit in one record. Earlier ones are fetched again whenever they are asked for. */
const MAX_STORED_BARS = 8000;

export class Archive {
  readonly #platform: Platform;
  readonly #feed: Feed;

  constructor(platform: Platform, feed: Feed) {
    this.#platform = platform;
    this.#feed = feed;
  }

  /** Fetches only the days that are missing or unfinished. */
  async bars(symbol: string, from: string): Promise<Bar[]> {
    const now = this.#platform.clock.now();
    const calendar = liveCalendar(symbol);
    const id = this.#id(symbol);
    const found = await this.#platform.store.get(barRecords, id);
    const stored = found && found.from <= from ? found : undefined;
    const final =
      stored?.bars.filter(
        ({ date }, index, all) =>
          index < all.length - 1 || stored.fetchedAt >= calendar.closesAt(date) + BAR_FINAL_AFTER_MS,
      ) ?? [];
    const lastFinal = final.at(-1)?.date;
    const next = lastFinal ? addDays(lastFinal, 1) : (stored?.from ?? from);
    const isComplete = next > dateOf(calendar.lastOpen(now));
    if (stored && (isComplete || this.#isFresh(symbol, stored.fetchedAt, BARS_FRESH_MS)))
      return since(from, stored.bars);

    const latest = await this.#feed.bars(symbol, next).catch(asFailure);
    if (latest instanceof BullpenError) {
      // A provider may erase a delisted symbol's history, and what was stored is then all there is.
      if (stored && latest.code === "unknown_symbol") return since(from, stored.bars);
      throw latest;
    }
    const bars = [...final, ...since(next, latest)];
    const lastDropped = bars.at(-MAX_STORED_BARS - 1);
    const keptFrom = lastDropped ? addDays(lastDropped.date, 1) : (stored?.from ?? from);
    await this.#save(barRecords, [{ id, fetchedAt: now, from: keptFrom, bars: since(keptFrom, bars) }]);
    return since(from, bars);
  }

  /** A finished session is fetched once. The store may then keep it for longer than the provider does. */
  async intraday(symbol: string, date: string): Promise<IntradayBar[] | undefined> {
    const { store, clock } = this.#platform;
    const calendar = liveCalendar(symbol);
    const [id, fetchedAt] = [`${this.#id(symbol)}:${date}`, clock.now()];
    if (!this.#feed.intraday || calendar.opensAt(date) > fetchedAt) return undefined;
    let record = await store.get(intradayRecords, id);
    const isFinal = record?.bars.length && record.fetchedAt >= calendar.closesAt(date) + BAR_FINAL_AFTER_MS;
    if (!record || !(isFinal || this.#isFresh(symbol, record.fetchedAt, BARS_FRESH_MS))) {
      record = { id, fetchedAt, bars: await this.#feed.intraday(symbol, date) };
      await this.#save(intradayRecords, [record]);
    }
    // A fund that is priced once a day has one bar at the open, which is only its daily bar again.
    return record.bars.some(({ startsAt }) => startsAt > calendar.opensAt(date)) ? record.bars : undefined;
  }

  /**
   * A stored list is replaced whole and never added to. So an action that is listed late appears, and
   * one whose date has moved appears once.
   */
  async actions(symbols: readonly string[], from: string): Promise<BySymbol<CorporateAction[]>> {
    const { store, clock } = this.#platform;
    const fetchedAt = clock.now();
    const answers: BySymbol<CorporateAction[]> = new Map();
    await Promise.all(
      symbols.map(async (symbol) => {
        const record = await store.get(actionRecords, this.#id(symbol));
        if (record && record.from <= from && (await this.#areActionsCurrent(symbol, record)))
          answers.set(symbol, since(from, record.actions));
      }),
    );
    const missing = symbols.filter((symbol) => !answers.has(symbol));
    if (!missing.length) return answers;
    const start = this.#actionsStart(from);
    // A batch that fails as a whole fails for each of its symbols.
    const batch = this.#feed.actions(missing, start);
    const latest = await eachSymbol(missing, async (symbol) => answerFor(await batch, symbol));
    const records: ActionRecord[] = [];
    for (const [symbol, actions] of latest) {
      answers.set(symbol, Array.isArray(actions) ? since(from, actions) : actions);
      if (Array.isArray(actions)) records.push({ id: this.#id(symbol), fetchedAt, from: start, actions });
    }
    await this.#save(actionRecords, records);
    return answers;
  }

  /** The date to fetch actions from. It goes as far back as costs nothing extra, in case a later caller wants more. */
  #actionsStart(from: string): string {
    const { usualActionDays = 0 } = this.#feed;
    const usual = addDays(dateOf(this.#platform.clock.now()), -usualActionDays);
    return from < usual ? from : usual;
  }

  /**
   * If a long range is a large download, it is fetched whole once a session. In between, only its last months
   * are fetched, to check that they have not changed.
   */
  async #areActionsCurrent(symbol: string, record: ActionRecord): Promise<boolean> {
    const now = this.#platform.clock.now();
    if (this.#isFresh(symbol, record.confirmedAt ?? record.fetchedAt, ACTIONS_FRESH_MS)) return true;
    const recent = this.#actionsStart(dateOf(now));
    const isLargeDownload = this.#feed.actionsComeWithBars && record.from < recent;
    if (!isLargeDownload || !this.#isFresh(symbol, record.fetchedAt, Number.POSITIVE_INFINITY)) return false;
    const latest = await this.#feed.actions([symbol], recent);
    if (!isDeepStrictEqual(latest.get(symbol), since(recent, record.actions))) return false;
    await this.#save(actionRecords, [{ ...record, confirmedAt: now }]);
    return true;
  }

  /** A price is useful without its name, so a failure here gives undefined. */
  async name(symbol: string, mayFetch: boolean): Promise<string | undefined> {
    const id = this.#id(symbol);
    const stored = await this.#platform.store.get(nameRecords, id);
    if (stored || !mayFetch) return stored?.name;
    const name = await this.#feed.nameOf?.(symbol).catch(asFailure);
    if (typeof name !== "string") return undefined;
    await this.#save(nameRecords, [{ id, fetchedAt: this.#platform.clock.now(), name }]);
    return name;
  }

  #id(symbol: string): string {
    return `${this.#feed.id}:${symbol}`;
  }

  /** Each open brings a new bar and that day's splits, so nothing that was fetched before it counts as fresh. */
  #isFresh(symbol: string, fetchedAt: number, freshMs: number): boolean {
    const now = this.#platform.clock.now();
    return fetchedAt > now - freshMs && fetchedAt >= liveCalendar(symbol).lastOpen(now);
  }

  async #save<Item extends Identified>(collection: Collection<Item, never>, records: Item[]): Promise<void> {
    if (!records.length) return;
    await this.#platform.store.transact((tx) => {
      for (const record of records) tx.put(collection, record);
    });
  }
}
