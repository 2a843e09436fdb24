import { DAY_MS, isoTime, MINUTE_MS, type Platform, z } from "../../../lib.ts";
import { dateOf } from "../calendar.ts";
import { type Bar, eachSymbol, type IntradayBar, isSoundBar, soundPrice } from "../prices.ts";
import { unknownSymbol } from "../symbols.ts";
import { type CallLimit, waitForTurn } from "./call-limit.ts";
import { ProviderClient, undefinedOn } from "./client.ts";
import { type Feed, type LastPrice, sessionBars } from "./feed.ts";

const NAME = "Coinbase";
/** A call for more than 300 candles is refused. */
const DAYS_A_CALL = 299;
/** No coin is older, so no calls are spent on earlier days. */
const FIRST_COIN_MS = Date.parse("2009-01-01");
/** The finest candles of which a whole day fits in one call. */
const INTRADAY_MS = 5 * MINUTE_MS;
const CALLS_A_SECOND = 10;
const LIMIT: CallLimit = {
  id: "coinbase",
  calls: CALLS_A_SECOND,
  // This is over a second, because calls that leave a second apart can arrive closer together.
  windowMs: 1250,
  maxWaitMs: 20_000,
  description: `${NAME} allows ${CALLS_A_SECOND} calls a second`,
};

const ticker = z.object({ price: z.coerce.number().optional(), time: z.iso.datetime({ offset: true }) });
const candles = z.array(z.tuple([z.number(), z.number(), z.number(), z.number(), z.number(), z.number()]));

type Candle = Bar & { startsAt: number };

export class Coinbase implements Feed {
  readonly id = "coinbase";
  readonly #platform: Platform;
  readonly #client: ProviderClient;

  constructor(platform: Platform, baseUrl = "https://api.exchange.coinbase.com") {
    this.#platform = platform;
    this.#client = new ProviderClient(platform, {
      name: NAME,
      baseUrl,
      concurrency: CALLS_A_SECOND,
      beforeCall: () => waitForTurn(platform, LIMIT),
      limitSeconds: () => 1,
    });
  }

  /** Each symbol takes one call for its price and one for its name, so this many fit in one second. */
  namesAtOnce(): number {
    return CALLS_A_SECOND / 2;
  }

  prices(symbols: readonly string[]) {
    return eachSymbol(symbols, async (symbol): Promise<LastPrice> => {
      const { price, time } = await this.#product(symbol, "ticker", {}, ticker);
      return { symbol, price: soundPrice(price, symbol, NAME), asOf: Date.parse(time), source: NAME };
    });
  }

  async nameOf(symbol: string): Promise<string | undefined> {
    const path = `/currencies/${encodeURIComponent(symbol.replace(/-USD$/, ""))}`;
    return (await this.#client.get(path, {}, z.object({ name: z.string() })))?.name;
  }

  async bars(symbol: string, from: string): Promise<Bar[]> {
    const now = this.#platform.clock.now();
    const pages: Promise<Candle[]>[] = [];
    const first = Math.max(Date.parse(from), FIRST_COIN_MS);
    for (let start = first; start <= now; start += DAYS_A_CALL * DAY_MS) {
      pages.push(this.#candles(symbol, DAY_MS, start, DAYS_A_CALL));
    }
    const bars = (await Promise.all(pages)).flat().map(({ startsAt: _, ...bar }) => bar);
    // A page may reach back before its start, and so overlap the one before.
    const byDate = new Map(
      bars.filter((bar) => bar.date >= from && isSoundBar(bar)).map((bar) => [bar.date, bar]),
    );
    return [...byDate.values()].sort((a, b) => a.date.localeCompare(b.date));
  }

  async intraday(symbol: string, date: string): Promise<IntradayBar[]> {
    const rows = await this.#candles(symbol, INTRADAY_MS, Date.parse(date), 1);
    return sessionBars(symbol, date, INTRADAY_MS, rows);
  }

  actions(symbols: readonly string[]) {
    return eachSymbol(symbols, () => []);
  }

  async #candles(symbol: string, widthMs: number, start: number, days: number): Promise<Candle[]> {
    const end = Math.min(start + days * DAY_MS - 1000, this.#platform.clock.now());
    const query = { granularity: String(widthMs / 1000), start: isoTime(start), end: isoTime(end) };
    const rows = await this.#product(symbol, "candles", query, candles);
    return rows.map(([seconds, low, high, open, close, volume]) => {
      return { startsAt: seconds * 1000, date: dateOf(seconds * 1000), open, high, low, close, volume };
    });
  }

  async #product<Reply>(
    symbol: string,
    part: string,
    query: Record<string, string>,
    schema: z.ZodType<Reply>,
  ) {
    const call = this.#client.get(`/products/${encodeURIComponent(symbol)}/${part}`, query, schema);
    // The ticker of a product that has been delisted answers 400.
    const reply = await (part === "ticker" ? call.catch(undefinedOn(400)) : call);
    if (reply === undefined) throw unknownSymbol(symbol, `${NAME} does not trade it.`);
    return reply;
  }
}
