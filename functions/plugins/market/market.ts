import { resolve } from "node:path";
import { BullpenError, defineService, isoTime, type Platform, readSettings, z } from "../../lib.ts";
import { liveMarket } from "./live/live.ts";
import { liveCollections } from "./live/records.ts";
import { isFolder, priceFolder } from "./price-folder.ts";
import { answerFor, type PriceSource } from "./prices.ts";
import { simulator } from "./simulator.ts";

export interface Market extends PriceSource {
  /** The present time for prices and accounts. `BULLPEN_CLOCK` can fix it, to replay the past. */
  now(): number;
}

const settings = {
  BULLPEN_MARKET: z.string().default("live"),
  BULLPEN_CLOCK: z
    .string()
    // A time with no zone is UTC, whatever the machine's own zone is.
    .transform((time) =>
      (/T[\d:.]+$/.test(time) ? `${time}Z` : time).replace(/(T\d\d:\d\d)(?=[Z+-])/, "$1:00"),
    )
    .refine(
      (time) => z.union([z.iso.datetime({ offset: true }), z.iso.date()]).safeParse(time).success,
      "use an ISO time, such as 2020-08-28T20:00:00Z",
    )
    .transform(Date.parse)
    .pipe(z.number().min(0, "use a time after 1970"))
    .optional(),
};

export const marketService = defineService<Market>({
  create(platform) {
    const { BULLPEN_MARKET: choice, BULLPEN_CLOCK: fixedAt } = readSettings(platform.env, settings);
    const now = () => fixedAt ?? platform.clock.now();
    const source = openSource(choice, platform, now);
    if (fixedAt === undefined) return { ...source, now };
    if (source.kind === "live") {
      throw new BullpenError(
        "bad_setting",
        "BULLPEN_CLOCK cannot be used with live prices. Set BULLPEN_MARKET to simulated or to a folder.",
      );
    }
    return { ...source, now, description: `${source.description} (clock fixed at ${isoTime(fixedAt)})` };
  },
  now: (market) => market.now(),
  collections: liveCollections,
  secrets: ["MASSIVE_API_KEY"],
  describe: (market) => ({ Market: market.description }),
  checks: (market) => ({ Market: () => sampleQuotes(market) }),
});

/** Quotes one stock and one coin, since different providers serve them. A price folder may hold neither. */
async function sampleQuotes(market: Market): Promise<string> {
  if (market.kind === "files") return market.description;
  const symbols = ["SPY", "BTC-USD"];
  const quotes = await market.quotes(symbols);
  return symbols
    .map((symbol) => answerFor(quotes, symbol))
    .map(({ symbol, price, source }) => `${symbol} at ${price} from ${source}`)
    .join(", ");
}

function openSource(choice: string, platform: Platform, now: () => number): PriceSource {
  if (choice.toLowerCase() === "live") return liveMarket(platform);
  if (choice.toLowerCase() === "simulated") return simulator(now);
  if (isFolder(choice)) return priceFolder(resolve(choice), now);
  throw new BullpenError(
    "bad_setting",
    `BULLPEN_MARKET: use live, simulated or a folder of price files; there is no folder "${choice}".`,
  );
}
