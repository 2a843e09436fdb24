import type { BySymbol, IntradayBar, PriceSource, Quote } from "../prices.ts";

/** A provider's latest price. Whether it is still current depends on when it is used. */
export interface LastPrice extends Omit<Quote, "state" | "name"> {
  name?: string;
  endOfDay?: boolean;
}

/** One provider of live prices. `live.ts` adds what they all need: caching, and judging a price's age. */
export interface Feed extends Pick<PriceSource, "bars" | "actions"> {
  /** Keeps one provider's stored history apart from another's. */
  readonly id: string;
  prices(symbols: readonly string[]): Promise<BySymbol<LastPrice>>;
  /** For a provider whose prices come without names. */
  nameOf?(symbol: string): Promise<string | undefined>;
  /** Where calls are scarce, names are looked up only when at most this many symbols are asked for. */
  namesAtOnce?(): Promise<number> | number;
  /** The regular session's bars of one date, oldest first. It is empty where the provider has none. */
  intraday?(symbol: string, date: string): Promise<IntradayBar[]>;
  /** How many days of actions cost no more to fetch than one. */
  readonly usualActionDays?: number;
  /** Whether actions come only with every daily bar since, which makes a long range a large download. */
  readonly actionsComeWithBars?: boolean;
}
