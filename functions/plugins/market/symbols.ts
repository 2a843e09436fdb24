import { BullpenError, clip, z } from "../../lib.ts";

export const COIN_NAMES: ReadonlyMap<string, string> = new Map([
  ["BTC-USD", "Bitcoin"],
  ["ETH-USD", "Ethereum"],
  ["SOL-USD", "Solana"],
  ["XRP-USD", "Ripple"],
  ["ADA-USD", "Cardano"],
  ["DOGE-USD", "Dogecoin"],
  ["LTC-USD", "Litecoin"],
]);

const COIN_ALIASES: ReadonlyMap<string, string> = new Map([
  ...[...COIN_NAMES].map(([symbol, name]) => [name.toUpperCase(), symbol] as const),
  // A bare LTC is left alone: it is a property company's ticker.
  ...["BTC", "ETH", "SOL", "XRP", "ADA", "DOGE"].map((coin) => [coin, `${coin}-USD`] as const),
]);

/** Tickers of US listings that are also those of well-known coins. Alone, each means the listing. */
export const SHARED_WITH_COINS: ReadonlySet<string> = new Set(
  "APT ATOM BCH COMP DASH LINK LTC NEAR STX SUI TRX".split(" "),
);

/** A ticker or a name, as it was typed. */
export const symbolInput = z.string().trim().min(1).max(80);

/** Returns the standard spelling of a symbol, or undefined if the text cannot be one. */
export function toSymbol(text: string): string | undefined {
  const typed = text
    .normalize("NFKC")
    .trim()
    .toUpperCase()
    .replace(/^\$|\.$/g, "");
  const symbol =
    COIN_ALIASES.get(typed) ??
    typed
      .replace(/^([A-Z0-9]+)[/ ]USD$|^([A-Z0-9]{3,})USD$/, "$1$2-USD")
      // A share class takes a dash. L, T, F and V after a dot are exchanges: London, Tokyo and so on.
      .replace(/^([A-Z]{1,4})(?:[/ ]([A-Z])|\.([^LTFV]))$/, "$1-$2$3");
  return /^\^?[A-Z0-9][A-Z0-9.=-]{0,19}$/.test(symbol) ? symbol : undefined;
}

export const isCoin = (symbol: string): boolean => symbol.endsWith("-USD");

/** Indices, futures and exchange rates have quotes, but nobody can hold them as shares. */
export const isTradable = (symbol: string): boolean => !/[\^=]/.test(symbol);

export function unknownSymbol(text: string, detail = "Check the ticker."): BullpenError {
  return new BullpenError("unknown_symbol", `No price for "${clip(text, 40)}". ${detail}`);
}

export function foreignListing(symbol: string, currency?: string | null): BullpenError {
  return new BullpenError(
    "foreign_listing",
    `${symbol} is a foreign listing${currency ? `, quoted in ${currency}` : ""}. Only US listings and ` +
      "coins in US dollars are supported; look for the company's US ticker.",
  );
}
