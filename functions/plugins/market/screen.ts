// The day's gainers, losers and most traded stocks, with a few filters.
import { BullpenError, clip, defineAction, defineTool, isoTime, pacer, z } from "../../lib.ts";
import { addDays, dateOf } from "./calendar.ts";
import { priceText } from "./decimal.ts";
import { type Market, marketService } from "./market.ts";
import { changeOf, MOVER_LISTS, type Mover, type Movers, ranked } from "./movers.ts";
import { answerFor, asFailure } from "./prices.ts";
import { previousClose } from "./quotes.ts";
import { isCoin, isTradable } from "./symbols.ts";
import { waitOutLimits } from "./tools.ts";

const USUAL_COUNT = 5;
const MAX_COUNT = 50;

/** Models fill in 0 for a limit that they do not want, so it means none. */
const bound = z.number().min(0).optional();

const screenInput = z.object({
  list: z.enum(MOVER_LISTS).describe("Which stocks"),
  count: z.int().min(1).max(MAX_COUNT).optional().describe(`${USUAL_COUNT} by default`),
  min_price: bound.describe("Dollars"),
  max_price: bound.describe("Dollars"),
  min_market_cap: bound.describe("Dollars"),
  max_pe: bound.describe("Price to earnings"),
});

const screenView = z.object({
  list: z.enum(MOVER_LISTS),
  covers: z.string().describe("Which stocks were looked at."),
  stocks: z.array(
    z.object({
      symbol: z.string(),
      name: z.string(),
      price: z.string(),
      change_percent: z.number().describe("Since the previous close; 1.5 is 1.5%."),
      volume: z.number().describe("Shares traded that day."),
      market_cap: z.number().optional(),
      price_to_earnings: z.number().optional(),
      as_of: z.string(),
      source: z.string(),
    }),
  ),
  note: z.string().optional(),
});

async function screen(
  market: Market,
  input: z.infer<typeof screenInput>,
): Promise<z.infer<typeof screenView>> {
  const { list, count = USUAL_COUNT, min_price = 0, max_price, min_market_cap = 0, max_pe } = input;
  if (max_price && max_price < min_price)
    throw new BullpenError("invalid_request", `max_price: give at least min_price, ${min_price}.`);
  const { candidates, covers, hasValuations } = await (market.movers?.(list) ?? fromOwnPrices(market));
  if ((min_market_cap || max_pe) && !hasValuations) {
    throw new BullpenError(
      "not_supported",
      "These prices come without market caps or earnings. Leave out min_market_cap and max_pe.",
    );
  }
  const passes = ({ price, marketCap = 0, priceToEarnings = 0 }: Mover) =>
    price >= min_price &&
    (!max_price || price <= max_price) &&
    marketCap >= min_market_cap &&
    (!max_pe || (priceToEarnings > 0 && priceToEarnings <= max_pe));
  const listed = ranked(list, candidates);
  const stocks = listed.filter(passes).slice(0, count).map(viewMover);
  const whyNone = listed.length
    ? `None of the ${listed.length} on the list passes the filters.`
    : "The list is empty.";
  return { list, covers, stocks, note: stocks.length ? undefined : whyNone };
}

const viewMover = (mover: Mover) => ({
  symbol: mover.symbol,
  name: clip(mover.name, 80),
  price: priceText(mover.price),
  change_percent: Number((changeOf(mover) * 100).toFixed(2)),
  volume: Math.round(mover.volume),
  market_cap: mover.marketCap,
  price_to_earnings: mover.priceToEarnings && Number(mover.priceToEarnings.toFixed(2)),
  as_of: isoTime(mover.asOf),
  source: mover.source,
});

/** For a source with few symbols. A symbol that did not trade on the latest day has no move of that day. */
async function fromOwnPrices(market: Market): Promise<Movers> {
  const symbols = market.symbols?.().filter((symbol) => isTradable(symbol) && !isCoin(symbol)) ?? [];
  const movers: Mover[] = [];
  // The first reading of a folder parses every file, so other requests get a turn in between.
  const pace = pacer(1);
  for (const symbol of symbols) {
    await pace();
    const mover = await moverOf(market, symbol).catch(asFailure);
    if (mover && !(mover instanceof BullpenError)) movers.push(mover);
  }
  const latest = dateOf(Math.max(0, ...movers.map(({ asOf }) => asOf)));
  const candidates = movers.filter(({ asOf }) => dateOf(asOf) === latest);
  const where = market.kind === "files" ? "price files" : "simulator";
  return {
    candidates,
    covers: `Only the ${where}: ${candidates.length} of ${symbols.length} stocks have a price for the latest day and the one before.`,
  };
}

async function moverOf(market: Market, symbol: string): Promise<Mover | undefined> {
  const quote = answerFor(await market.quotes([symbol]), symbol);
  const before = await previousClose(market, quote);
  const day = dateOf(quote.asOf);
  const bar = (await market.bars(symbol, addDays(day, -1))).find(({ date }) => date === day);
  return before && bar ? { ...quote, previousClose: before, volume: bar.volume } : undefined;
}

const screenStocksTool = defineTool({
  name: "screen_stocks",
  description: "The day's top US stocks by gain, loss or volume.",
  input: screenInput,
  run: (input, context) => waitOutLimits(context, () => screen(context.use(marketService), input)),
});

export const screenTools = [screenStocksTool];

export const screenStocks = defineAction({
  name: "ScreenStocks",
  description:
    "The day's gainers, losers or most traded US stocks, with filters on price, size and earnings.",
  audience: "owner",
  writes: false,
  hints: { openWorld: true },
  input: screenInput.strict(),
  output: screenView,
  handler: (input, { use }) => screen(use(marketService), input),
});
