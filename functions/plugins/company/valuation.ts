// What a company is worth at the market's price. Where the price and the share count may not be of the same
// share, there is no valuation, and the reason is given instead.
import { BullpenError, isoTime, z } from "../../lib.ts";
import {
  addDays,
  answerFor,
  dateOf,
  daysBetween,
  isLikelySpinOff,
  judgeSplits,
  type Market,
  MISDATED_DAYS,
  priceText,
  splitFactorAfter,
  splitsIn,
} from "../market/index.ts";
import { percentOf } from "./figures.ts";
import type { Profile } from "./filings.ts";
import type { Listing } from "./lookup.ts";
import { isYear } from "./spans.ts";
import type { Period, Statements } from "./statements.ts";

const MAX_PRICE_AGE_DAYS = 7;
/** By then two quarterly reports are overdue. */
const MAX_PERIOD_AGE_DAYS = 280;
/** The count on a cover over the diluted average. Below these bounds it is of one class, and above them a mistake. */
const COVER_BOUNDS = { least: 0.85, most: 2 };
/** The value of all shares over the public float. Insiders' holdings take it above 1. */
const FLOAT_BOUNDS = { least: 0.8, most: 1.6 };

const isWithin = (ratio: number, { least, most }: typeof FLOAT_BOUNDS) => ratio >= least && ratio <= most;

export const valuationView = z.object({
  symbol: z.string(),
  price: z.string().describe("US dollars."),
  as_of: z.string(),
  source: z.string().describe("Of the price. Tell the user if prices are simulated or from files."),
  shares: z.number().describe("From the latest report, adjusted for any split since."),
  market_cap: z.number(),
  twelve_months_to: z.string().optional().describe("The ratios use the twelve months to this date."),
  price_to_earnings: z.number().optional().describe("Market cap over net income. Left out for a loss."),
  price_to_sales: z.number().optional(),
  price_to_book: z.number().optional(),
  free_cash_flow_yield_percent: z.number().optional(),
});

interface Company extends Listing {
  profile: Profile | null;
  statements: Statements;
}

const refusal = (reason: string) => new BullpenError("no_valuation", reason);

/** Throws a `BullpenError` that says why, if there can be no sound valuation. */
export async function valuationOf(market: Market, company: Company): Promise<z.infer<typeof valuationView>> {
  const { symbol, statements } = company;
  const today = dateOf(market.now());
  const latest = latestPeriod(statements);
  refuseUnfit(company, latest, today);
  const { price, asOf, source } = answerFor(await market.quotes([symbol]), symbol);
  if (daysBetween(dateOf(asOf), today) > MAX_PRICE_AGE_DAYS)
    throw refusal(`The last price is from ${dateOf(asOf)}.`);
  const shares = await sharesToday(market, company, latest);
  const marketCap = Math.round(price * shares);
  const year = lastTwelveMonths(statements, latest);
  const total = (line: keyof Period["figures"]) => {
    const values = year.flatMap(({ figures }) => figures[line] ?? []);
    return values.length && values.length === year.length ? values.reduce((a, b) => a + b) : undefined;
  };
  const timesOver = (base: number | undefined) =>
    base && base > 0 ? Number((marketCap / base).toFixed(2)) : undefined;
  return {
    symbol,
    price: priceText(price),
    as_of: isoTime(asOf),
    source,
    shares,
    market_cap: marketCap,
    twelve_months_to: year[0]?.end,
    price_to_earnings: timesOver(total("net_income")),
    price_to_sales: timesOver(total("revenue")),
    price_to_book: timesOver(latest.figures.equity),
    free_cash_flow_yield_percent: percentOf(total("free_cash_flow"), marketCap),
  };
}

/** A year comes before its own fourth quarter, whose figures are only worked out. */
function latestPeriod({ annual: [year], quarterly: [quarter] }: Statements): Period {
  const latest = year && (!quarter || year.end >= quarter.end) ? year : quarter;
  if (!latest) throw new Error("Statements have at least one period.");
  return latest;
}

function refuseUnfit({ symbol, mainSymbol, statements }: Company, latest: Period, today: string): void {
  if (statements.currency !== "USD")
    throw refusal(`The statements are in ${statements.currency}, and the price is in US dollars.`);
  if (latest.sources.some(({ form }) => /^([24]0-F|6-K)/.test(form)))
    throw refusal(
      "It files as a foreign company, whose US listing may stand for several shares or part of one.",
    );
  if (symbol !== mainSymbol)
    throw refusal(`${symbol} is not the company's main listing. Ask for ${mainSymbol}.`);
  if (/-(P[A-Z]?|WT|UN|RI)$/.test(symbol)) throw refusal(`${symbol} is not common stock.`);
  if (daysBetween(latest.end, today) > MAX_PERIOD_AGE_DAYS)
    throw refusal(`The latest statements end on ${latest.end}, which is too long ago.`);
}

/** The last four quarters if they make a year, and otherwise the last fiscal year. */
function lastTwelveMonths({ annual, quarterly }: Statements, latest: Period): Period[] {
  const fourth = quarterly[3];
  const makeYear = !isYear(latest) && fourth && isYear({ start: fourth.start, end: latest.end });
  return makeYear ? quarterly.slice(0, 4) : annual.slice(0, 1);
}

/**
 * A company with several classes has no single count on its cover, and one from abroad may list receipts for
 * several shares each. For those, the price and the count must together give about the public float that the
 * company itself reported.
 */
async function sharesToday(market: Market, company: Company, latest: Period): Promise<number> {
  const { symbol, profile, statements } = company;
  const count = filedCount(statements, latest);
  if (count) {
    const shares = Math.round(count.value * (await splitFactorSince(market, symbol, count.date)));
    const isPlain = count === statements.coverShares && !profile?.isIncorporatedAbroad;
    if (isPlain || (await fitsFloat(market, company, shares))) return shares;
  }
  throw refusal(
    "The filings do not show how many shares like this one there are. It may have several classes, or be a depositary receipt.",
  );
}

/** The count on the latest cover, if it agrees with the earnings per share. Without one, the diluted average. */
function filedCount(
  { coverShares: cover }: Statements,
  { end, figures, sources }: Period,
): Statements["coverShares"] {
  const { diluted_shares, net_income = 0, eps_diluted = 0 } = figures;
  if (cover && cover.date >= end)
    return isWithin(cover.value / (diluted_shares ?? net_income / eps_diluted), COVER_BOUNDS)
      ? cover
      : undefined;
  // A filing's averages allow for every split up to the day on which it was filed.
  const date = sources.find(({ lines }) => lines.includes("diluted_shares"))?.filed;
  return diluted_shares && date ? { value: diluted_shares, date } : undefined;
}

async function fitsFloat(market: Market, { symbol, statements }: Company, shares: number): Promise<boolean> {
  const { publicFloat } = statements;
  if (!publicFloat) return false;
  const bars = await market.bars(symbol, addDays(publicFloat.date, -MAX_PRICE_AGE_DAYS));
  const then = bars.findLast(({ date }) => date <= publicFloat.date);
  if (!then) return false;
  const priceThen = then.close / (await splitFactorSince(market, symbol, then.date));
  return isWithin((shares * priceThen) / publicFloat.value, FLOAT_BOUNDS);
}

async function splitFactorSince(market: Market, symbol: string, date: string): Promise<number> {
  const from = addDays(date, -MISDATED_DAYS);
  const listed = splitsIn(answerFor(await market.actions([symbol], from), symbol));
  if (!listed.length) return 1;
  const { believed, doubted } = judgeSplits(
    listed,
    await market.bars(symbol, addDays(from, -MAX_PRICE_AGE_DAYS)),
  );
  const unclear = [...doubted, ...believed.filter(isLikelySpinOff)].find((split) => split.date > date);
  if (unclear) throw refusal(`A split or spin-off on ${unclear.date} leaves the number of shares unclear.`);
  return splitFactorAfter(date, believed);
}
