import { z } from "../../../lib.ts";
import type { Mover, MoverList, Movers } from "../movers.ts";
import { isTradable, toSymbol } from "../symbols.ts";

/** The names of Yahoo's own screens. */
export const SCREENS = {
  gainers: "day_gainers",
  losers: "day_losers",
  most_active: "most_actives",
} as const satisfies Record<MoverList, string>;

/** Yahoo sends seconds, but its library turns most of them into dates. */
export const marketTime = z.union([
  z.number().transform((seconds) => seconds * 1000),
  z.date().transform(Number),
]);

const ifKnown = z.number().positive().optional().catch(undefined);
const row = z.object({
  symbol: z
    .string()
    .refine((symbol) => toSymbol(symbol) === symbol && isTradable(symbol) && !symbol.includes(".")),
  longName: z.string().nullish(),
  shortName: z.string().nullish(),
  currency: z.literal("USD"),
  regularMarketPrice: z.number(),
  regularMarketPreviousClose: z.number(),
  regularMarketVolume: z.number().default(0),
  regularMarketTime: marketTime,
  marketCap: ifKnown,
  trailingPE: ifKnown,
});
const screenReply = z.object({ quotes: z.array(z.unknown()) });

/** Gives undefined if the reply is no screen. A row that lacks a price is left out. */
export function readScreen(reply: unknown, source: string): Movers | undefined {
  const rows = screenReply.safeParse(reply).data?.quotes.flatMap((quote) => row.safeParse(quote).data ?? []);
  const candidates = rows?.map(
    (one): Mover => ({
      symbol: one.symbol,
      name: one.longName ?? one.shortName ?? one.symbol,
      price: one.regularMarketPrice,
      previousClose: one.regularMarketPreviousClose,
      volume: one.regularMarketVolume,
      asOf: one.regularMarketTime,
      source,
      marketCap: one.marketCap,
      priceToEarnings: one.trailingPE,
    }),
  );
  const covers = `The top of ${source}'s own list, which leaves out small companies.`;
  return candidates && { candidates, covers, hasValuations: true };
}
