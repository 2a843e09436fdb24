// What every source of prices gives. Prices are US dollars as traded, never adjusted for later splits.
import { BullpenError, z } from "../../lib.ts";
import type { Calendar } from "./calendar.ts";
import type { MoverList, Movers } from "./movers.ts";

export const marketKind = z.enum(["live", "simulated", "files"]);
export type MarketKind = z.infer<typeof marketKind>;

export interface Instrument {
  symbol: string;
  name: string;
}

export interface Quote extends Instrument {
  price: number;
  asOf: number;
  source: string;
  /** In today's shares. Undefined means that the source never sends it, and null that it had none this time. */
  previousClose?: number | null | undefined;
  /** Only a `current` price fills an order. A `late` one is too old, although its market is open. */
  state: "current" | "close" | "late";
}

/** One day's trading. The latest may be unfinished: its open is final, and its range can only widen. */
export const barSchema = z.object({
  date: z.string(),
  open: z.number(),
  high: z.number(),
  low: z.number(),
  close: z.number(),
  volume: z.number(),
});
export type Bar = z.infer<typeof barSchema>;

/** Trading within a day, between two times. The latest may be unfinished. */
export interface IntradayBar extends Pick<Bar, "open" | "high" | "low" | "close"> {
  startsAt: number;
  endsAt: number;
}

/** Takes effect at the open of its date. On one date a split comes first, and a dividend is per new share. */
export const corporateActionSchema = z.discriminatedUnion("kind", [
  z.object({ kind: z.literal("split"), date: z.string(), newShares: z.number(), oldShares: z.number() }),
  z.object({
    kind: z.literal("dividend"),
    date: z.string(),
    perShare: z.number(),
    /** Set where the provider gives the amount in something other than US dollars. */
    foreignCurrency: z.string().optional(),
  }),
]);
export type CorporateAction = z.infer<typeof corporateActionSchema>;

/** An answer or a failure for each symbol asked about, so that one dead symbol never blocks the rest. */
export type BySymbol<Value> = Map<string, Value | BullpenError>;

export interface PriceSource {
  readonly kind: MarketKind;
  /** A line for start-up, which says what is in use and how to get something better. */
  readonly description: string;
  calendar(symbol: string): Calendar;
  quotes(symbols: readonly string[]): Promise<BySymbol<Quote>>;
  /** From the date up to now, oldest first. */
  bars(symbol: string, from: string): Promise<Bar[]>;
  /**
   * The regular session's bars of one date, oldest first. It gives nothing where the source has none
   * for that symbol or date, and rejects where it has some but cannot give them now.
   */
  intraday?(symbol: string, date: string): Promise<IntradayBar[] | undefined>;
  actions(symbols: readonly string[], from: string): Promise<BySymbol<CorporateAction[]>>;
  search(text: string): Promise<Instrument[]>;
  /** The candidates for one of the day's lists, from a source that covers the whole market. */
  movers?(list: MoverList): Promise<Movers>;
  /** All that a smaller source has, from which those lists are worked out. */
  symbols?(): string[];
}

/** Turns an expected failure into a value. Any other error is a bug, and is thrown on. */
export function asFailure(error: unknown): BullpenError {
  if (error instanceof BullpenError) return error;
  throw error;
}

export async function eachSymbol<Value>(
  symbols: readonly string[],
  get: (symbol: string) => Promise<Value> | Value,
): Promise<BySymbol<Value>> {
  const attempt = async (symbol: string) => get(symbol);
  const entries = symbols.map(async (symbol) => [symbol, await attempt(symbol).catch(asFailure)] as const);
  return new Map(await Promise.all(entries));
}

export function answerFor<Value>(answers: BySymbol<Value>, symbol: string): Value {
  const answer = answers.get(symbol) ?? new BullpenError("no_price", `No price came back for ${symbol}.`);
  if (answer instanceof BullpenError) throw answer;
  return answer;
}

/** The bounds are ten times the dearest share there is, and far below the cheapest listed coin. */
function isSoundPrice(price: unknown): price is number {
  return typeof price === "number" && price >= 1e-10 && price <= 1e7;
}

export function soundPrice(price: unknown, symbol: string, source: string): number {
  if (isSoundPrice(price)) return price;
  const given =
    typeof price === "number" && !Number.isNaN(price) ? `an impossible price (${price})` : "no price";
  throw new BullpenError("no_price", `There is ${given} for ${symbol} from ${source}.`);
}

export const isSoundBar = (bar: Bar): boolean =>
  isSoundPrice(bar.open) && isSoundPrice(bar.high) && isSoundPrice(bar.low) && isSoundPrice(bar.close);

export function inDateOrder(actions: readonly CorporateAction[]): CorporateAction[] {
  return actions.toSorted((a, b) => a.date.localeCompare(b.date) || b.kind.localeCompare(a.kind));
}

/** How many shares one share at the close of the date has since become. */
export function splitFactorAfter(date: string, actions: readonly CorporateAction[]): number {
  let factor = 1;
  for (const action of actions) {
    if (action.kind === "split" && action.date > date) factor *= action.newShares / action.oldShares;
  }
  return factor;
}
