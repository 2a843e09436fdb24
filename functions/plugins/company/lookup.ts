import { BullpenError, clip } from "../../lib.ts";
import { isCoin, isTradable, toSymbol } from "../market/index.ts";
import type { Listings } from "./filings.ts";

const LEGAL_WORDS = /\b(the|inc|incorporated|corp|corporation|co|com|company|ltd|limited|plc|sa|nv|ag)\b/g;

export interface Listing {
  symbol: string;
  cik: number;
  name: string;
  /** The company's first ticker. Its others are further classes, preferred shares, warrants or notes. */
  mainSymbol: string;
}

/** Refuses what cannot be a company, before the SEC is asked. */
export function refuseNonCompany(text: string): void {
  const symbol = toSymbol(text);
  if (!symbol || (isTradable(symbol) && !isCoin(symbol))) return;
  const what = isCoin(symbol) ? "a coin" : "an index, a future or an exchange rate";
  throw new BullpenError("not_a_company", `${symbol} is ${what}, so it has no financial statements.`);
}

/** Finds a ticker, or a company's whole name. A near match is only suggested, since it may be another company. */
export function findListing(listings: Listings, text: string): Listing {
  const symbol = toSymbol(text);
  const byTicker = listings.find(([ticker]) => ticker === symbol);
  // "Ford" is a name, although FORD is another company's ticker.
  const mayBeName = !byTicker || /^[A-Z][a-z]{3}/.test(text);
  const named = mayBeName ? startingWith(listings, text) : [];
  const row = byTicker && (!named.length || named.includes(byTicker)) ? byTicker : onlyOneNamed(named, text);
  const [ticker, cik, name] = row;
  const [mainSymbol] = listings.find(([, other]) => other === cik) ?? row;
  return { symbol: ticker, cik, name, mainSymbol };
}

function startingWith(listings: Listings, text: string): Listings {
  const wanted = plainName(text);
  return listings.filter(([, , name]) => wanted && `${plainName(name)} `.startsWith(`${wanted} `));
}

function onlyOneNamed(starting: Listings, text: string): Listings[number] {
  const companies = starting.filter(
    ([, cik], index) => starting.findIndex((row) => row[1] === cik) === index,
  );
  const [exact, another] = companies.filter(([, , name]) => plainName(name) === plainName(text));
  if (exact && !another) return exact;
  const near = companies.slice(0, 3).map(([ticker, , name]) => `${ticker} (${name})`);
  const advice = near.length
    ? `Near matches: ${near.join(", ")}.`
    : "Check the ticker. Most funds, and companies with no US listing, file no statements there.";
  throw new BullpenError("unknown_symbol", `The SEC lists no company as "${clip(text, 40)}". ${advice}`);
}

/** The SEC ends some names with a state, as in "/DE/". */
const plainName = (name: string) =>
  name
    .toLowerCase()
    .replace(/\/\w+\/?$|'/g, "")
    .replace(/[^a-z\d]+/g, " ")
    .replace(LEGAL_WORDS, "")
    .replace(/ +/g, " ")
    .trim();
