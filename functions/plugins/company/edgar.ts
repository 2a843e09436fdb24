// Fetches from the SEC's EDGAR system, and keeps what is used of each reply.
import { LRUCache } from "lru-cache";
import PQueue from "p-queue";
import {
  type Collection,
  DAY_MS,
  defineService,
  derivedId,
  HelperThread,
  HOUR_MS,
  MINUTE_MS,
  type Platform,
  readUpTo,
  z,
} from "../../lib.ts";
import { dateOf, marketService, ProviderClient, ProviderError, waitForTurn } from "../market/index.ts";
import { type Access, accessOf, CONTACT_ADVICE, requireHeaders, SEC_LIMIT } from "./access.ts";
import type { Filing, Listings } from "./filings.ts";
import type { Readers } from "./reader-thread.ts";
import { companyRecords, type Fetched, type Filed, listingRecords } from "./records.ts";

const FRESH_MS = { listings: DAY_MS, company: HOUR_MS };
/** Several times the size of the largest company's facts. */
const MAX_REPLY_BYTES = 48 * 1024 * 1024;
const TIMEOUT_MS = 15_000;
const READER_MEMORY_MB = 256;
const LISTINGS_PATH = "/files/company_tickers.json";

const ADVICE: Record<number, string> = {
  403: "It refuses a BULLPEN_CONTACT that is not a name and an email address, and for ten minutes a server that has asked too often.",
  429: "It blocks a server that has asked too often for ten minutes.",
};

/** A stale record is one that could not be renewed. */
type Kept<Value> = Fetched<Value> & { isStale?: true };

export class Edgar {
  readonly access: Access;
  readonly #platform: Platform;
  readonly #reader: HelperThread;
  readonly #turns = new PQueue({ concurrency: 1 });
  readonly #clients: Record<"site" | "data", ProviderClient>;
  /** Callers that want the same record at the same time share one reading of it. */
  readonly #recent: LRUCache<string, Kept<unknown>, () => Promise<Kept<unknown>>>;

  constructor(platform: Platform) {
    this.#platform = platform;
    this.access = accessOf(platform);
    this.#reader = new HelperThread("reader-thread", import.meta.filename, platform.clock, READER_MEMORY_MB);
    this.#clients = { site: this.#clientOf(this.access.site), data: this.#clientOf(this.access.data) };
    this.#recent = new LRUCache({
      max: 100,
      ttl: MINUTE_MS,
      perf: platform.clock,
      ttlResolution: 0,
      ignoreFetchAbort: true,
      fetchMethod: (_id, _stale, { context: load }) => load(),
    });
  }

  async listings(): Promise<Listings> {
    const kept = await this.#keep(listingRecords, "listings", FRESH_MS.listings, () => this.fetchListings());
    return kept.value;
  }

  async fetchListings(): Promise<Listings> {
    const listings = await this.#fetch("site", LISTINGS_PATH, "listings");
    if (!listings?.length) throw this.#clients.site.failure("has no list of tickers");
    return listings;
  }

  /** What a company had filed by the market's clock. */
  company(cik: number): Promise<Kept<Filed>> {
    const now = this.#platform.use(marketService).now();
    const replayedAt = Math.abs(now - this.#platform.clock.now()) > MINUTE_MS ? now : undefined;
    const [date, file] = [dateOf(now), `CIK${String(cik).padStart(10, "0")}.json`];
    return this.#keep(companyRecords, `${cik}:${replayedAt ?? "now"}`, FRESH_MS.company, async () => {
      const profile = await this.#fetch("data", `/submissions/${file}`, "profile", { date, replayedAt });
      if (profile?.isFund) return { profile, statements: null };
      const accepted = profile?.filings.map(({ accession }) => accession) ?? [];
      const cutoff = { date, sameDay: replayedAt === undefined ? undefined : accepted };
      const statements = await this.#fetch("data", `/api/xbrl/companyfacts/${file}`, "statements", cutoff);
      return { profile, statements };
    });
  }

  /** The address of a filing's main document, or else of the page that lists its documents. */
  urlOf(cik: number, { accession, document = `${accession}-index.htm` }: Filing): string {
    return `${this.access.site}/Archives/edgar/data/${cik}/${accession.replaceAll("-", "")}/${document}`;
  }

  close(): Promise<void> {
    return this.#reader.stop();
  }

  async #keep<Value>(
    records: Collection<Fetched<Value>, never>,
    name: string,
    freshMs: number,
    fetchValue: () => Promise<Value>,
  ): Promise<Kept<Value>> {
    requireHeaders(this.access);
    const { store, clock } = this.#platform;
    // What a stand-in said must never pass for the SEC's.
    const id = `${derivedId(this.access.data)}:${name}`;
    async function load(): Promise<Kept<Value>> {
      const [stored, fetchedAt] = [await store.get(records, id), clock.now()];
      if (stored && stored.fetchedAt > fetchedAt - freshMs) return stored;
      try {
        const record = { id, fetchedAt, value: await fetchValue() };
        await store.transact((tx) => tx.put(records, record));
        return record;
      } catch (error) {
        if (stored && error instanceof ProviderError) return { ...stored, isStale: true };
        throw error;
      }
    }
    return (await this.#recent.forceFetch(id, { context: load })) as Kept<Value>;
  }

  /** Gives null if the SEC has no such file. */
  async #fetch<Kind extends keyof Readers>(
    host: "site" | "data",
    path: string,
    kind: Kind,
    until?: Parameters<Readers[Kind]>[1],
  ): Promise<ReturnType<Readers[Kind]> | null> {
    const client = this.#clients[host];
    const bytes = await client.get(path, {}, z.instanceof(Uint8Array));
    if (!bytes) return null;
    const job = { kind, bytes, until };
    return this.#turns
      .add(() => this.#reader.ask<ReturnType<Readers[Kind]>>(job, TIMEOUT_MS))
      .catch((error: Error) => {
        this.#platform.log.warn({ kind, cause: error.name }, "a reply from the SEC could not be read");
        throw client.failure("sent a reply that cannot be read");
      });
  }

  #clientOf(baseUrl: string): ProviderClient {
    return new ProviderClient(this.#platform, {
      name: "The SEC",
      baseUrl,
      // A queue would let calls out together that had waited for separate turns.
      concurrency: Number.POSITIVE_INFINITY,
      headers: this.access.headers ?? {},
      timeoutMs: TIMEOUT_MS,
      readBody: boundedBytes,
      advice: (status) => ADVICE[status ?? 0] ?? "",
      beforeCall: () => waitForTurn(this.#platform, SEC_LIMIT),
      limitSeconds: () => 600,
    });
  }
}

async function boundedBytes(response: Response): Promise<Uint8Array> {
  const { body, truncated } = await readUpTo(response, MAX_REPLY_BYTES);
  if (truncated) throw new Error("The reply is too large.");
  return body;
}

const OFF = `off; ${CONTACT_ADVICE}`;

export const edgarService = defineService<Edgar>({
  create: (platform) => new Edgar(platform),
  collections: [listingRecords, companyRecords],
  describe: ({ access }) => ({ Companies: access.headers ? `SEC filings from ${access.site}` : OFF }),
  checks: (edgar) => ({
    Companies: async () =>
      edgar.access.headers ? `the SEC lists ${(await edgar.fetchListings()).length} tickers` : OFF,
  }),
  close: (edgar) => edgar.close(),
});
