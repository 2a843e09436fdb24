// Made-up text, files and companies. Each is new, so that no cache has seen it.
import { randomInt } from "node:crypto";
import { type MadeUpCompany, reportsOf } from "../../../functions/demo/sec-stand-in.ts";
import { dateOf } from "../../../functions/plugins/market/calendar.ts";
import { pageOf, pdfOf } from "../../documents/samples.ts";

/** A made-up ticker for each number. The simulator prices any. */
export const ticker = (index: number) =>
  `Q${[676, 26, 1].map((place) => String.fromCharCode(65 + (Math.floor(index / place) % 26))).join("")}`;

const SYLLABLES = "ba ker lo mid nu pra sel tor vi wen cu dra fo gil hab".split(" ");
const times = <Item>(length: number, make: (index: number) => Item) =>
  Array.from({ length }, (_, index) => make(index));
/** Short words are common and long ones rare, among some 50,000. */
const word = () => times(randomInt(1, 5), () => SYLLABLES[randomInt(SYLLABLES.length)]).join("");
export const words = (count: number) => times(count, word).join(" ");

/** About 500 characters to a paragraph. */
export const prose = (paragraphs: number) =>
  times(paragraphs, () => times(5, () => `The ${words(12)} rose ${randomInt(90)}%.`).join(" ")).join("\n\n");

export const pdf = (pages: number) => pdfOf(times(pages, () => pageOf(...times(40, () => words(9)))));

export const csv = (rows: number) =>
  ["Item,Units,Cost", ...times(rows, () => `${words(2)},${randomInt(900)},${randomInt(90_000) / 100}`)].join(
    "\n",
  );

export function targets(count: number) {
  const shares = times(count, () => randomInt(50, 100));
  const total = shares.reduce((sum, share) => sum + share);
  return shares.map((share, index) => ({
    symbol: ticker(index),
    weight: Math.floor((share / total) * 9500) / 1e4,
  }));
}

/** A real company's facts are mostly lines that Bullpen does not show. 600 of those make about 2 MB. */
export function company(symbol: string, lastYear: number, otherLines: number): MadeUpCompany {
  const business = { revenue: randomInt(1000, 90_000) * 1e6, growth: 0.1, netMargin: 0.12, shares: 500e6 };
  const filings = reportsOf(business, lastYear, dateOf(Date.now()));
  for (const { figures } of filings) {
    const span = figures[0]![1];
    for (let line = 0; line < otherLines; line++) figures.push([`OtherLine${line}`, span, randomInt(1e9)]);
  }
  return { tickers: [symbol], name: `${symbol} Inc.`, filings };
}
