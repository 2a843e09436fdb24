// Reads EDGAR's list of tickers, and its "submissions" reply: who a company is and what it has filed.
import { z } from "zod";
import { accessionNumber } from "./facts.ts";

/** Reports, news and proxy statements. The rest is mostly insiders' trades and prospectuses. */
const WORTH_READING = /^(10-[KQ]T?|[24]0-F|[68]-K|DEF 14A|[SF]-1)(\/A)?$/;
/** Enough of each form to link ten years of statements to their documents. */
const KEPT_OF_EACH_FORM = 40;
const MAX_NAME_LENGTH = 60;
const HOUR_MS = 3_600_000;
/** The industry code under which trusts that hold metals, coins or futures file. */
const COMMODITY_CODE = "6221";

export const filingSchema = z.object({
  accession: z.string(),
  form: z.string(),
  filed: z.string(),
  /** The main document's file name, where it is known. */
  document: z.string().optional(),
});
export type Filing = z.infer<typeof filingSchema>;

/** Ticker, the SEC's number for the company (CIK) and name, in the SEC's order: a company's main ticker is its first. */
export const listingsSchema = z.array(z.tuple([z.string(), z.number(), z.string()]));
export type Listings = z.infer<typeof listingsSchema>;

const tickersReply = z.record(
  z.string(),
  z.object({ ticker: z.string(), cik_str: z.int(), title: z.string() }),
);

export function readListings(json: unknown): Listings {
  return Object.values(tickersReply.parse(json)).map(({ ticker, cik_str, title }) => [
    ticker.toUpperCase(),
    cik_str,
    title.slice(0, MAX_NAME_LENGTH),
  ]);
}

export const profileSchema = z.object({
  industry: z.string().optional(),
  isFund: z.boolean(),
  isIncorporatedAbroad: z.boolean(),
  /** Newest first. */
  filings: z.array(filingSchema),
});
export type Profile = z.infer<typeof profileSchema>;

const column = z.array(z.string().nullable()).default([]);
const submissionsReply = z.object({
  name: z.string().nullish(),
  sic: z.string().nullish(),
  sicDescription: z.string().nullish(),
  stateOfIncorporation: z.string().nullish(),
  filings: z.object({
    recent: z.object({
      accessionNumber: column,
      form: column,
      filingDate: column,
      acceptanceDateTime: column,
      primaryDocument: column,
    }),
  }),
});
const listedFiling = z.object({
  accession: accessionNumber,
  form: z.string().regex(WORTH_READING),
  filed: z.iso.date(),
  document: z
    .string()
    .regex(/^\w[\w.-]{0,99}$/)
    .optional()
    .catch(undefined),
});

/** Leaves out what was filed after the date, and in a replay what came later on that date than `replayedAt`. */
export function readProfile(
  json: unknown,
  until: { date: string; replayedAt?: number | undefined },
): Profile {
  const { name, sic, sicDescription, stateOfIncorporation, filings } = submissionsReply.parse(json);
  const { recent } = filings;
  const listed = recent.form.flatMap((form, index) => {
    const { data: filing } = listedFiling.safeParse({
      form,
      accession: recent.accessionNumber[index],
      filed: recent.filingDate[index],
      document: recent.primaryDocument[index],
    });
    if (!filing || filing.filed > until.date) return [];
    if (filing.filed < until.date || until.replayedAt === undefined) return filing;
    // EDGAR has written New York's time with a Z after it, so the later of the two readings is taken.
    const acceptedAt = Date.parse(recent.acceptanceDateTime[index] ?? "") + 5 * HOUR_MS;
    return acceptedAt <= until.replayedAt ? filing : [];
  });
  return {
    industry: sicDescription?.slice(0, MAX_NAME_LENGTH) || undefined,
    isFund: sic === COMMODITY_CODE && /\b(trust|fund|etf)\b/i.test(name ?? ""),
    // A state has two letters, and another country a letter and a digit.
    isIncorporatedAbroad: /\d/.test(stateOfIncorporation ?? ""),
    filings: newestOfEachForm(listed, () => KEPT_OF_EACH_FORM),
  };
}

/** Newest first. A limit for each form keeps a flood of one from pushing out the others. */
export function newestOfEachForm(filings: Filing[], limitOf: (form: string) => number): Filing[] {
  const newestFirst = (a: Filing, b: Filing) => b.filed.localeCompare(a.filed);
  return [...Map.groupBy(filings.toSorted(newestFirst), ({ form }) => form)]
    .flatMap(([form, ofForm]) => ofForm.slice(0, limitOf(form)))
    .sort(newestFirst);
}
