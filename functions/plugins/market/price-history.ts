import { BullpenError } from "../../lib.ts";
import { addDays, since } from "./calendar.ts";
import { confirmedActions } from "./corporate-actions.ts";
import type { Market } from "./market.ts";
import { answerFor, splitFactorAfter } from "./prices.ts";
import { toSymbol, unknownSymbol } from "./symbols.ts";

/** Enough for a year's range and a 200-day average. */
const INDICATOR_DAYS = 365;
const MAX_POINTS = 30;

const rounded = (value: number | null | undefined) =>
  value ? Number(value.toPrecision(6)) : (value ?? null);

/**
 * The closes of a range of dates, thinned to a few points, with indicators as of its last day. All prices are
 * in today's shares.
 */
export async function priceHistory(market: Market, text: string, { from, to }: { from: string; to: string }) {
  const symbol = toSymbol(text);
  if (!symbol) throw unknownSymbol(text);
  if (from > to) throw new BullpenError("bad_arguments", `from: give a date no later than ${to}.`);
  const yearBefore = addDays(to, -INDICATOR_DAYS);
  const earliest = from < yearBefore ? from : yearBefore;
  const { name, source } = answerFor(await market.quotes([symbol]), symbol);
  const [bars, actions] = await Promise.all([
    market.bars(symbol, earliest),
    market.actions([symbol], earliest),
  ]);
  const splits = confirmedActions(answerFor(actions, symbol), bars);
  const all = bars
    .filter(({ date }) => date <= to)
    .map(({ date, close }) => ({ date, close: close / splitFactorAfter(date, splits) }));
  const shown = since(from, all);
  const [first, last] = [shown[0], shown.at(-1)];
  if (!first || !last) throw new BullpenError("no_price", `${symbol} has no prices from ${from} to ${to}.`);

  const { MACD, EMA, RSI, SMA } = await import("trading-signals");
  const [sma50, sma200, rsi] = [new SMA(50), new SMA(200), new RSI(14)];
  const macd = new MACD(new EMA(12), new EMA(26), new EMA(9));
  for (const indicator of [sma50, sma200, rsi, macd]) for (const { close } of all) indicator.add(close);
  const year = since(yearBefore, all).map(({ close }) => close);
  const step = Math.ceil(shown.length / MAX_POINTS);
  const points = shown.filter((point, index) => index % step === 0 || point === last);
  return {
    symbol,
    name,
    source,
    split_adjusted_closes: Object.fromEntries(points.map(({ date, close }) => [date, rounded(close)])),
    change_percent: rounded((last.close / first.close - 1) * 100),
    year_low: rounded(Math.min(...year)),
    year_high: rounded(Math.max(...year)),
    sma_50: rounded(sma50.getResult()),
    sma_200: rounded(sma200.getResult()),
    rsi_14: rounded(rsi.getResult()),
    macd_histogram: rounded(macd.getResult()?.histogram),
  };
}
