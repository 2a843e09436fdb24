// Turns a task's evidence into facts: values, each with what is known of its subject, measure and time.
import type { Evidence } from "../../lib.ts";
import { isObject } from "../../lib.ts";
import { currencyOf, type Unit } from "./figures.ts";
import { measuresIn } from "./measures.ts";
import { SYMBOL } from "./names.ts";
import { MAX_DEPTH, partsOf } from "./records.ts";
import { type Statement, statementsIn } from "./statements.ts";
import type { Subjects } from "./subjects.ts";
import { isRow } from "./tables.ts";
import { termsIn, type Wording, wordingOf } from "./terms.ts";
import { type Dated, monthOf, type Standing, standingIn, timeIn } from "./times.ts";

export interface About extends Dated {
  subjects: string[];
  /** Its own clause names them. */
  namesSubject?: boolean | undefined;
  /** What its page is about. Its own subject may be a product or a part of that. */
  ofPage?: string[] | undefined;
  measures: string[];
  wording: Wording;
  standing?: Standing | undefined;
  /** The name of its field, or the word before it in a brief. Answers have their own usual words for each. */
  slot?: string | undefined;
  /** 0 where it is unknown or means nothing. */
  sign?: number | undefined;
}

export interface Fact {
  /** Without its sign. A percentage of 12 is 12. */
  value: number;
  unit: Unit;
  currency?: string | undefined;
  /** What the value may have to be multiplied by, the likeliest first. */
  scales: readonly number[];
  source: Evidence;
  /** The name of its field in words, if it is from JSON. */
  field?: string | undefined;
  /** The list of records that it is from, if any. */
  list?: unknown;
  /** The same for the fields of one record, and for the figures of one line. */
  record?: unknown;
  /** The same for the cells of one column, if it is from a table. */
  column?: string | undefined;
  /** Its line, if it is from prose or a table. */
  line?: string | undefined;
  about(): About;
}

/** What the records around a value say of it. */
interface Setting extends Omit<About, "measures" | "wording"> {
  key: string;
  currency?: string | undefined;
  /** The names of the fields that hold it. */
  path: string;
  /** The short texts beside it, such as an order's side or a supplier's name, and those of the records above. */
  beside: string;
  above: string;
  title: string;
  record?: unknown;
  list?: unknown;
  /** The instructions say that the tools count in cents. */
  isInCents: boolean;
  depth: number;
}

const AS_WRITTEN = [1];
const CENTS = [0.01];
/** Payment services count in cents. */
const WHOLE_OR_CENTS = [1, 0.01];
/** A report's passage often lacks the heading that says which of these its table is in. */
const TABLE_SCALES = [1e6, 1, 1e3];
const NOT_SCALED = /\bper\b|\/|number|employees|price|ratio|stores|\bEPS\b/i;
const ISO_DAY = /^\d{4}-\d\d-\d\d/;
const SHORT_TEXT = /^(?!https?:|[\dTZ:.-]+$|[\da-f]{16})[^\n]{1,60}$/;
const NO_LABEL = /^(?:symbol|source|currency|account|market|period|\w*_?id)$/;
const YEAR = /^(?:19|20)\d\d$/;
const NO_FACT = /^(?:\w+ )?(?:id|ids|cursor|url|rationale|unverified|year|page|accession|cik)$/;
const PERCENT = /percent|pct/;
const FRACTION =
  /growth|return|cagr|margin|weight|drawdown|volatility|yield|rate|ratio|change|share\b|fraction/;
const SIGNED = /growth|return|cagr|change|profit|income|gain|realized/;
const MONEY = /amount|total|price|tax|credit|balance|fee|cost|due/;
const COUNT = /quantity|qty|count|shares|volume/;

export function factsIn(source: Evidence, subjects: Subjects, isInCents: boolean): Fact[] {
  const facts: Fact[] = [];
  const visit = (value: unknown, setting: Setting) => {
    if (setting.depth > MAX_DEPTH || NO_FACT.test(setting.key)) return;
    const inner = { ...setting, depth: setting.depth + 1 };
    if (Array.isArray(value)) for (const item of value) visit(item, { ...inner, list: value });
    else if (isObject(value)) {
      const own = recordSetting(value, inner, subjects);
      for (const [key, part] of Object.entries(withNamedCells(withoutFlagged(value))))
        visit(part, fieldSetting(key, own));
    } else if (typeof value === "number" || /^-?\d+(?:\.\d+)?$/.test(String(value)))
      facts.push(...fieldFacts(Number(value), setting, source));
    else if (typeof value === "string" && /\d/.test(value) && !/^[\dTZ:.-]+$/.test(value))
      for (const fact of proseFacts(value, setting, source, subjects)) facts.push(fact);
  };
  for (const part of partsOf(source))
    visit(part, {
      subjects: [],
      key: "",
      path: "",
      beside: "",
      above: source.call?.name ?? "",
      title: "",
      isInCents,
      depth: 0,
    });
  return facts;
}

const textOf = (value: unknown) => (typeof value === "string" ? value : "");

/** Another task's answer may be read as a tool's result. What was flagged in it is still no evidence. */
function withoutFlagged(record: Record<string, unknown>): Record<string, unknown> {
  const { response, unverified } = record;
  if (typeof response !== "string" || !Array.isArray(unverified)) return record;
  const flagged = unverified.map(textOf).filter(Boolean);
  return { ...record, response: flagged.reduce((text, claim) => text.replaceAll(claim, " "), response) };
}

/** A query's result names its columns once. */
function withNamedCells(record: Record<string, unknown>): Record<string, unknown> {
  const { columns, rows, ...rest } = record;
  if (!Array.isArray(columns) || !Array.isArray(rows) || !rows.every(Array.isArray)) return record;
  return {
    ...rest,
    rows: rows.map((row) => Object.fromEntries(row.map((cell, at) => [textOf(columns[at]), cell]))),
  };
}

function recordSetting(record: Record<string, unknown>, outer: Setting, subjects: Subjects): Setting {
  const text = (...keys: string[]) =>
    keys.map((key) => record[key]).find((value): value is string => typeof value === "string");
  const day = (...keys: string[]) => ISO_DAY.exec(text(...keys) ?? "")?.[0];
  const [symbol, name, currency, end] = [text("symbol"), text("name"), text("currency"), day("period_end")];
  const thing =
    !symbol && name && outer.list !== undefined && outer.subjects.length === 0 && subjects.addThing(name);
  const subject = symbol || thing;
  const span = /quarter/.test(outer.key) ? "quarter" : /annual|year/.test(outer.key) ? "year" : undefined;
  const named = timeIn(text("period", "quarter") ?? "");
  const labels = Object.entries(record).flatMap(([key, value]) =>
    typeof value === "string" && SHORT_TEXT.test(value) && !NO_LABEL.test(key) && !(symbol && key === "name")
      ? value
      : [],
  );
  return {
    ...outer,
    record,
    path: `${outer.path} ${outer.key}`,
    beside: [...labels, monthOf(text("date", "time", "month", "period_end") ?? "")].join(" "),
    above: `${outer.above} ${outer.beside}`.slice(-200),
    fiscalYear: named.year ?? outer.fiscalYear,
    quarter: named.quarter ?? outer.quarter,
    subjects: subject ? [subject] : outer.subjects,
    title: text("title") ?? outer.title,
    currency: currency ? currencyOf(currency) : outer.currency,
    date: end ?? (outer.period ? outer.date : (day("time", "date", "as_of") ?? outer.date)),
    yearEnd: yearEndIn(record) ?? outer.yearEnd,
    period: end ? (span ?? named.span ?? "other") : (named.span ?? outer.period),
  };
}

function yearEndIn({ annual }: Record<string, unknown>): string | undefined {
  return Array.isArray(annual) ? ISO_DAY.exec(textOf(annual[0]?.period_end))?.[0] : undefined;
}

/** A field may be named after its date or its subject, and then its parent's name says what it holds. */
function fieldSetting(key: string, record: Setting): Setting {
  if (ISO_DAY.test(key) || YEAR.test(key)) return { ...record, date: key.slice(0, 10) };
  if (SYMBOL.test(key) && measuresIn(key).length === 0) return { ...record, subjects: [key] };
  const words = key.replace(/(?<=[a-z])(?=[A-Z])|_/g, " ").toLowerCase();
  // A benchmark's figure is not of the record's own subject.
  if (key.startsWith("benchmark_")) return { ...record, key: words, subjects: [] };
  // In { growth: { revenue: 0.06 } }, the value is a growth.
  return { ...record, key: FRACTION.test(record.key) && !record.list ? `${words} ${record.key}` : words };
}

function fieldFacts(signed: number, setting: Setting, source: Evidence): Fact[] {
  const { key, path, beside, above, subjects, currency, period, quarter, fiscalYear, yearEnd, list, record } =
    setting;
  const value = Math.abs(signed);
  const mayBeCents = Number.isInteger(value) && currency && /amount|total/.test(key);
  const isCents =
    /\b(?:cents|minor)\b/.test(key) || (setting.isInCents && Number.isInteger(value) && MONEY.test(key));
  const scales = isCents ? CENTS : mayBeCents ? WHOLE_OR_CENTS : AS_WRITTEN;
  let about: About | undefined;
  const read = (): About => {
    const measures = measuresIn(key);
    const isPrevious = /previous|prior/.test(key);
    // A record's time is that of its price. Its other amounts, such as what was once paid, may be older.
    const isDated = period || YEAR.test(setting.date ?? "") || (measures.includes("price") && !isPrevious);
    return {
      ...{
        subjects,
        measures,
        period,
        quarter: timeIn(key).quarter ?? quarter,
        fiscalYear,
        yearEnd,
        slot: key,
      },
      wording: wordingOf({
        own: termsIn(key),
        earlier: termsIn(beside),
        sentence: termsIn(path),
        context: termsIn(above),
      }),
      standing: standingIn(`${path} ${key}`),
      date: isDated ? setting.date : undefined,
      sign: SIGNED.test(key) || signed < 0 ? Math.sign(signed) : 0,
      isOutdated: isPrevious,
    };
  };
  const fact = (unit: Unit, size = value): Fact => ({
    ...{ value: size, unit, currency, scales, source, field: key, list, record },
    about: () => {
      about ??= read();
      return about;
    },
  });
  if (PERCENT.test(key)) return [fact("percent")];
  if (COUNT.test(key) && !/\bshare\b|discount|account|amount/.test(key)) return [fact("count")];
  // A field that names no measure may hold any fraction.
  if (!FRACTION.test(key) || /per share/.test(key))
    return [
      fact("number"),
      ...(value < 1 && measuresIn(key).length === 0 && !/macd|ratio/.test(key)
        ? [fact("percent", value * 100)]
        : []),
    ];
  // Some tools write 4.5% as 4.5, and a change may be an amount.
  const mayBeWhole = value > 1 && !/growth|return|cagr/.test(key);
  return [fact("percent", value * 100), ...(mayBeWhole ? [fact("number")] : [])];
}

function proseFacts(text: string, setting: Setting, source: Evidence, subjects: Subjects): Fact[] {
  const title = setting.title || (/^Title: (.*)/.exec(text)?.[1] ?? "");
  // Reports group their thousands, so a table that never does is taken as it is written.
  const unstated = /\d,\d{3}/.test(text) ? TABLE_SCALES : AS_WRITTEN;
  let ofPage: string[] | undefined;
  return statementsIn(text, subjects).map((statement) => {
    const { figure, line, column } = statement;
    let about: About | undefined;
    const read = (): About => {
      ofPage ??= [...setting.subjects, ...subjects.in(title)];
      return proseAbout(statement, ofPage, source);
    };
    return {
      ...{
        value: figure.value,
        unit: figure.unit,
        currency: figure.currency,
        scales: scalesOf(statement, unstated),
        source,
        line,
        column,
        record: line,
      },
      about: () => {
        about ??= read();
        return about;
      },
    };
  });
}

function proseAbout({ figure, line, meaning }: Statement, ofPage: string[], { from }: Evidence): About {
  const { subjects, namesSubject, measures, wording, standing, time, sign, before } = meaning();
  const isPrice = measures.length === 0 && figure.scale === 1 && /\bat $/.test(before) && from === "brief";
  const isKnown = namesSubject && subjects.every((subject) => SYMBOL.test(subject));
  const lead = () => `${/[A-Za-z]+/.exec(line)} … ${/(?:\b[a-z]+|[=(])(?= ?$)/.exec(before) ?? ""}`;
  return {
    ...{ wording, standing, sign },
    ...{ subjects, namesSubject, ofPage: isKnown ? [] : ofPage },
    measures: isPrice ? ["price"] : measures,
    slot: from === "brief" ? lead() : undefined,
    date: time.year && (!time.day || isRow(line)) ? String(time.year) : undefined,
    period: time.span,
    quarter: time.quarter,
  };
}

function scalesOf(
  { figure, line, scales, opensRange }: Statement,
  unstated: readonly number[],
): readonly number[] {
  if (figure.scale !== 1 || figure.unit === "percent") return AS_WRITTEN;
  if (opensRange) return scales;
  const isInColumns = isRow(line) || /\d\)? +[$( ]*\d[\d,.]*\)?\s*$/.test(line.slice(-40));
  if (/\.\d\d$/.test(figure.digits) || !isInColumns) return [1, ...scales];
  if (isRow(line) && NOT_SCALED.test(line.slice(0, line.indexOf("|", 1))))
    return [1, ...(scales.length ? scales : unstated)];
  return scales.length ? [...scales, 1] : unstated;
}

export const usualValue = ({ value, scales }: Fact) => value * (scales[0] ?? 1);

/** From the narrowest to the widest. */
export const PLACES = ["record", "field", "column", "source"] as const;
export type Place = (typeof PLACES)[number];

export const sharePlace = (place: Place, one: Fact, other: Fact) =>
  one[place] !== undefined && one[place] === other[place];
