import type {
  Bar,
  BySymbol,
  Calendar,
  CorporateAction,
  IntradayBar,
  MarketKind,
  Quote,
} from "../../market/index.ts";
import type { Past } from "./past.ts";
import type { BenchmarkStart } from "./records.ts";

/** What the ledger's rules know of the market. They are pure, so all of it is fetched first. */
export interface Facts {
  now: number;
  kind: MarketKind;
  calendar(symbol: string): Calendar;
  quotes: BySymbol<Quote>;
  /** Only for the symbols that were due for a look. */
  actions: BySymbol<CorporateAction[]>;
  /** Only for the symbols with an order that a bar may have filled, or with a split to judge. */
  bars: BySymbol<Bar[]>;
  /** By symbol and date, for the days of which an order may see only a part. */
  intraday?: ReadonlyMap<string, ReadonlyMap<string, IntradayBar[]>>;
  /** Only where an action has to be held against the ledger. */
  past?: Past | undefined;
  /** Where money that comes in now would enter the benchmark. Only if it was asked for. */
  benchmark?: BenchmarkStart | undefined;
}
