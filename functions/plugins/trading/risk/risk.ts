// An account's risk: how today's holdings, at today's weights, moved over the recent past.
import { BullpenError, firstFew, isoTime, pacer } from "../../../lib.ts";
import { addDays, cashText, dateOf, isTradingDay, type Market } from "../../market/index.ts";
import { type CurrentAccount, refuseWrongMarket } from "../ledger/market-facts.ts";
import { BENCHMARK } from "../performance/benchmark.ts";
import { volatility } from "../performance/metrics.ts";
import { PRICE_SOURCES, type PriceSeries, readPriceSeries } from "../performance/price-series.ts";
import { viewAccount } from "../views/account.ts";
import { comovement, knownIn, MIN_RETURNS, returnsBetween } from "./statistics.ts";
import type { RiskView } from "./view.ts";

export const USUAL_DAYS = 365;
const MATRIX_SIZE = 200;
const LISTED_PAIRS = 10;
const NAMED_SYMBOLS = 10;
const RETURNS_A_TURN = { measured: 8000, paired: 500_000 };

type Found = ReadonlyMap<string, PriceSeries | BullpenError>;
type Holding = RiskView["holdings"][number];

const rounded = (value: number) => Math.round(value * 1e4) / 1e4 || 0;
const roundedIfKnown = (value: number | null) => value && rounded(value);
const total = (values: readonly number[]) => values.reduce((sum, value) => sum + value, 0);
const weightOf = (holdings: readonly Holding[]) => total(holdings.map(({ weight }) => weight));

export async function riskOf(market: Market, current: CurrentAccount, days: number): Promise<RiskView> {
  refuseWrongMarket(current.account, current.facts);
  const account = viewAccount(current);
  const held = account.holdings.toSorted((a, b) => Number(b.value) - Number(a.value));
  const today = dateOf(current.facts.now);
  const symbols = held.length ? [...new Set([BENCHMARK, ...held.map(({ symbol }) => symbol)])] : [];
  const range = { from: addDays(today, -days), to: today };
  const found: Found = new Map(await Array.fromAsync(readPriceSeries(market, symbols, range)));
  const sessions = sessionsIn(found);
  const returnsOf = (symbol: string) => {
    const series = found.get(symbol);
    return !series || series instanceof BullpenError ? new Float64Array() : returnsBetween(sessions, series);
  };

  const [spy, pace] = [returnsOf(BENCHMARK), pacer(RETURNS_A_TURN.measured)];
  const rows: Row[] = [];
  for (const { symbol, weight, value } of held) {
    const daily = returnsOf(symbol);
    const known = knownIn(daily);
    const risk = known.length < MIN_RETURNS ? null : volatility(known);
    const { beta } = comovement(daily, spy);
    rows.push({ symbol, weight, value, volatility: risk, beta, returns: known.length, daily });
    await pace(daily.length);
  }
  const [from, to] = [sessions[0], sessions.at(-1)];
  const window = from && to ? { from, to, returns: sessions.length - 1 } : null;
  const measured = rows.filter((row) => row.volatility !== null);
  const withBeta = measured.filter((row) => row.beta !== null);
  const { variance, ...correlations } = await correlate(rows);
  const totalValue = Number(account.total_value);
  return {
    account: account.account,
    market: account.market,
    total_value: cashText(account.total_value),
    as_of: isoTime(current.facts.now),
    source: PRICE_SOURCES[market.kind],
    window,
    cash_weight: totalValue > 0 ? rounded(Number(account.cash) / totalValue) : 0,
    concentration: concentrationOf(rows),
    volatility: rows.length && !measured.length ? null : rounded(Math.sqrt(Math.max(0, variance))),
    beta:
      rows.length && !withBeta.length
        ? null
        : rounded(total(withBeta.map((row) => row.weight * (row.beta ?? 0)))),
    unmeasured_weight: rounded(weightOf(rows) - weightOf(measured)),
    holdings: rows.map(({ daily: _, ...row }) => ({
      ...row,
      volatility: roundedIfKnown(row.volatility),
      beta: roundedIfKnown(row.beta),
    })),
    ...correlations,
    warnings: [
      ...historyWarnings(rows, found, window?.returns ?? 0, knownIn(spy).length),
      ...account.warnings,
    ],
  };
}

interface Row extends Holding {
  daily: Float64Array;
}

/** The stock market's days on which some symbol has a close. */
function sessionsIn(found: Found): string[] {
  const dates = new Set<string>();
  for (const series of found.values()) {
    if (!(series instanceof BullpenError)) for (const date of series.dates) dates.add(date);
  }
  return [...dates].filter(isTradingDay).sort();
}

function concentrationOf(largestFirst: readonly Holding[]): RiskView["concentration"] {
  const squares = total(largestFirst.map(({ weight }) => weight ** 2));
  return {
    largest_weight: rounded(weightOf(largestFirst.slice(0, 1))),
    top_five_weight: rounded(weightOf(largestFirst.slice(0, 5))),
    effective_holdings: squares && rounded(weightOf(largestFirst) ** 2 / squares),
  };
}

/** Goes through every pair once, for the matrix, the closest pairs and the variance of the whole. */
async function correlate(rows: readonly Row[]) {
  const symbols = rows.slice(0, MATRIX_SIZE).map(({ symbol }) => symbol);
  const matrix = symbols.map(() => symbols.map((): number | null => null));
  let closest: RiskView["most_correlated"] = [];
  let variance = 0;
  const pace = pacer(RETURNS_A_TURN.paired);
  for (const [row, left] of rows.entries()) {
    const pairs: typeof closest = [];
    for (const [column, right] of rows.slice(0, row + 1).entries()) {
      const { correlation } = comovement(left.daily, right.daily);
      const risks = left.weight * (left.volatility ?? 0) * right.weight * (right.volatility ?? 0);
      // Two holdings that share too few days are taken to move as one, which cannot understate the risk.
      variance += (row === column ? 1 : 2) * risks * (correlation ?? 1);
      if (correlation === null) continue;
      const [across, down] = [matrix[row], matrix[column]];
      if (across && down) across[column] = down[row] = rounded(correlation);
      if (row !== column)
        pairs.push({ symbols: [right.symbol, left.symbol], correlation: rounded(correlation) });
    }
    closest = [...closest, ...pairs].sort((a, b) => b.correlation - a.correlation).slice(0, LISTED_PAIRS);
    await pace(row * left.daily.length);
  }
  return { variance, most_correlated: closest, correlations: { symbols, matrix } };
}

const named = (items: readonly string[]) => firstFew(items, NAMED_SYMBOLS);

/** One warning for each kind of lack, however many holdings have it. */
function historyWarnings(rows: readonly Row[], found: Found, returns: number, spyReturns: number): string[] {
  if (!rows.length) return [];
  const whyNot = (symbol: string) => {
    const failure = found.get(symbol);
    return failure instanceof BullpenError ? ` ${failure.message}` : "";
  };
  const unmeasured = rows.filter((row) => row.volatility === null).map(({ symbol }) => symbol);
  // One return may be missing only because a coin's day ends later than a stock's.
  const partial = rows.filter((row) => row.volatility !== null && row.returns < returns - 1);
  const withoutBeta = rows.filter((row) => row.volatility !== null && row.beta === null);
  return [
    unmeasured.length &&
      `Volatility and beta leave out ${named(unmeasured)}, with fewer than ${MIN_RETURNS} daily returns, ` +
        `so the true risk may be higher.${unmeasured.map(whyNot).find(Boolean) ?? ""}`,
    partial.length &&
      `These have only some of the ${returns} daily returns, and are measured on those: ` +
        `${named(partial.map((row) => `${row.symbol} (${row.returns})`))}.`,
    withoutBeta.length &&
      `Beta leaves out ${named(withoutBeta.map(({ symbol }) => symbol))}, ` +
        `for lack of days on which ${BENCHMARK} moved too.${whyNot(BENCHMARK)}`,
    spyReturns >= MIN_RETURNS &&
      spyReturns < returns - 1 &&
      `${BENCHMARK} has only ${spyReturns} of the ${returns} daily returns, and beta rests on those.`,
  ].filter((warning) => typeof warning === "string");
}
