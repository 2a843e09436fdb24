// Massive's REST API: its replies, its paging, and the rate limit of its free plan.
import { derivedId, HOUR_MS, MINUTE_MS, type Platform, z } from "../../../lib.ts";
import { bookTurn, type CallLimit, waitForTurn } from "./call-limit.ts";
import { ProviderClient, ProviderError, undefinedOn } from "./client.ts";
import { planRecords } from "./records.ts";
import { type PagedList, readList } from "./stored-list.ts";

export const MASSIVE = "Massive";
const FREE_CALLS_A_MINUTE = 5;
const MAX_PAGES = 20;
/** After this long the key's plan is checked again, in case it has changed. */
const PLAN_MEMORY_MS = HOUR_MS;
/** The status for data that the key's plan does not cover. */
const NOT_COVERED = 403;

const figure = z.number().default(0);
export const aggregate = z.object({
  T: z.string().default(""),
  t: figure,
  o: figure,
  h: figure,
  l: figure,
  c: figure,
  v: figure,
});
export type Aggregate = z.output<typeof aggregate>;

const close = z.object({ c: figure, v: figure }).optional();
const snapshot = z.object({
  ticker: z.string(),
  /** Both times are in nanoseconds. */
  updated: figure,
  lastTrade: z.object({ p: figure, t: figure }).optional(),
  min: close,
  day: close,
  prevDay: close,
});
export type Snapshot = z.output<typeof snapshot>;
const snapshotsReply = z.object({ status: z.string(), tickers: z.array(snapshot).nullish() });

const ADVICE: Record<number, string> = {
  401: "Check MASSIVE_API_KEY.",
  403: "The plan of MASSIVE_API_KEY does not cover this data.",
  429: `The free plan allows ${FREE_CALLS_A_MINUTE} calls a minute; try again in one.`,
};

interface ListOptions extends Pick<PagedList<unknown>, "freshMs"> {
  /** Takes a 403 for an empty list. Massive refuses a day that it has not published yet with that status. */
  emptyIfNotCovered?: boolean;
}

export class MassiveApi {
  readonly #platform: Platform;
  readonly #client: ProviderClient;
  readonly #freeLimit: CallLimit;
  /** Identifies the key in the store, which never holds the key itself. */
  readonly #keyId: string;
  #plan: { isFree: boolean; fetchedAt: number } | undefined;
  #planCheck: Promise<boolean> | undefined;

  constructor(platform: Platform, key: string, baseUrl = "https://api.massive.com") {
    this.#platform = platform;
    this.#keyId = `massive:${derivedId(key)}`;
    this.#freeLimit = {
      id: this.#keyId,
      calls: FREE_CALLS_A_MINUTE,
      // Massive counts a call when it arrives, a little after it is counted here.
      windowMs: MINUTE_MS + 1000,
      maxWaitMs: 3000,
      description: `${MASSIVE}'s free plan allows ${FREE_CALLS_A_MINUTE} calls a minute`,
    };
    this.#client = new ProviderClient(platform, {
      name: MASSIVE,
      baseUrl,
      concurrency: 8,
      headers: { authorization: `Bearer ${key}` },
      advice: (status) => ADVICE[status ?? 0] ?? "",
      beforeCall: () => (this.#plan?.isFree ? waitForTurn(platform, this.#freeLimit) : undefined),
      limitSeconds: () => (this.#plan?.isFree === false ? undefined : 60),
    });
  }

  async isFreePlan(): Promise<boolean> {
    if (this.#plan && this.#isRecent(this.#plan)) return this.#plan.isFree;
    this.#planCheck ??= this.#findPlan().finally(() => {
      this.#planCheck = undefined;
    });
    return this.#planCheck;
  }

  /** An empty list asks for the whole market. Returns undefined on the free plan, which has no snapshots. */
  async snapshots(tickers: readonly string[]): Promise<Snapshot[] | undefined> {
    if (await this.isFreePlan()) return undefined;
    const snapshots = await this.#fetchSnapshots(tickers);
    if (!snapshots) await this.#savePlan(true);
    return snapshots;
  }

  async get<Schema extends z.ZodType>(path: string, query: Record<string, string>, schema: Schema) {
    await this.isFreePlan();
    return this.#client.get(path, query, schema);
  }

  /** Reads every page of a list. A list that ends early is an error, since a missing split must not pass for none. */
  list<Row extends z.ZodType>(
    path: string,
    query: Record<string, string>,
    row: Row,
    { freshMs, emptyIfNotCovered }: ListOptions = {},
  ): Promise<z.output<Row>[]> {
    const reply = z.object({
      status: z.string(),
      results: z.array(row).nullish(),
      next_url: z.url().nullish(),
    });
    const fetchPage = async (cursor: string | undefined, pagesRead: number) => {
      if (pagesRead >= MAX_PAGES) throw this.failure(`has a list of over ${MAX_PAGES} pages`, 413);
      // Only the path is followed, so the key never leaves the base URL.
      const next = cursor ? new URL(cursor) : undefined;
      const call = next
        ? this.get(next.pathname, Object.fromEntries(next.searchParams), reply)
        : this.get(path, query, reply);
      const mayBeEmpty = emptyIfNotCovered && !next;
      const page = await (mayBeEmpty ? call.catch(undefinedOn(NOT_COVERED)) : call);
      if (!page && mayBeEmpty) return { rows: [] };
      if (!page || page.status === "ERROR") throw this.failure("sent an incomplete list");
      return { rows: page.results ?? [], cursor: page.next_url ?? undefined };
    };
    return readList(this.#platform, { id: `massive:${derivedId(path, query)}`, freshMs, fetchPage });
  }

  failure(problem: string, status?: number): ProviderError {
    return this.#client.failure(problem, status);
  }

  /** A refused snapshot means the free plan. The finding is stored, so that other instances need not ask. */
  async #findPlan(): Promise<boolean> {
    this.#plan = await this.#platform.store.get(planRecords, this.#keyId);
    if (this.#plan && this.#isRecent(this.#plan)) return this.#plan.isFree;
    try {
      return await this.#savePlan(!(await this.#fetchSnapshots(["SPY"])));
    } catch (error) {
      // During an outage the last known plan is used, so that what is in the store can still be served.
      if (this.#plan && error instanceof ProviderError && error.retryable) return this.#plan.isFree;
      throw error;
    }
  }

  async #savePlan(isFree: boolean): Promise<boolean> {
    const { store, clock } = this.#platform;
    // The call that revealed the free plan was not counted against its limit, so it is counted now.
    if (isFree && !this.#plan?.isFree) await bookTurn(this.#platform, this.#freeLimit);
    const plan = { id: this.#keyId, isFree, fetchedAt: clock.now() };
    this.#plan = plan;
    await store.transact((tx) => tx.put(planRecords, plan));
    return isFree;
  }

  #isRecent({ fetchedAt }: { fetchedAt: number }): boolean {
    return this.#platform.clock.now() < fetchedAt + PLAN_MEMORY_MS;
  }

  #fetchSnapshots(tickers: readonly string[]): Promise<Snapshot[] | undefined> {
    const query = { tickers: tickers.join(), include_otc: "true" };
    return this.#client
      .get("/v2/snapshot/locale/us/markets/stocks/tickers", query, snapshotsReply)
      .then((reply) => reply?.tickers ?? [], undefinedOn(NOT_COVERED));
  }
}

/** Massive writes a share class with a dot. */
export const toTicker = (symbol: string): string => symbol.replace("-", ".");

export const fromTicker = (ticker: string): string => ticker.replace(".", "-");
