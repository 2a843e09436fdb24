// Turns a task's evidence into facts: values, each with what is known of its subject, measure and time.
import type { Evidence } from "../../lib.ts";
import { currencyOf, type Unit } from "./figures.ts";
import { measuresIn } from "./measures.ts";
import { isRecord, MAX_DEPTH, partsOf } from "./records.ts";
import { isRow, type Statement, statementsIn } from "./statements.ts";
import { type Subjects, SYMBOL } from "./subjects.ts";
import { type Dated, spanIn } from "./times.ts";

export interface About extends Dated {
  subjects: string[];
  measures: string[];
  /** 0 where it is unknown or means nothing. */
  sign?: number | undefined;
  currency?: string | undefined;
}

export interface Fact {
  /** Without its sign. A percentage of 12 is 12. */
  value: number;
  unit: Unit;
  /** What the value may have to be multiplied by, the likeliest first. */
  scales: readonly number[];
  source: Evidence;
  /** The name of its field in words, if it is from JSON. */
  field?: string | undefined;
  /** The list of records that it is from, if any. */
  list?: unknown;
  /** The same for the cells of one column, if it is from a table. */
  column?: string | undefined;
  /** Its line, if it is from prose or a table. */
  line?: string | undefined;
  about(): About;
}

/** What the records around a value say of it. */
interface Setting extends Omit<About, "measures"> {
  key: string;
  title: string;
  list?: unknown;
  depth: number;
}

const AS_WRITTEN = [1];
/** Payment services count in cents. */
const WHOLE_OR_CENTS = [1, 0.01];
/** A report's passage often lacks the heading that says which of these its table is in. */
const TABLE_SCALES = [1e6, 1, 1e3];
const ISO_DAY = /^\d{4}-\d\d-\d\d/;
const YEAR = /^(?:19|20)\d\d$/;
const NO_FACT = /^(?:\w+ )?(?:id|ids|cursor|url|rationale|unverified|year|page|accession|cik)$/;
const PERCENT = /percent|pct/;
const FRACTION =
  /growth|return|cagr|margin|weight|drawdown|volatility|yield|rate|ratio|change|share\b|fraction/;
const SIGNED = /growth|return|cagr|change|profit|income|gain|realized/;
const COUNT = /quantity|qty|count|shares|volume/;

export function factsIn(source: Evidence, subjects: Subjects): Fact[] {
  const facts: Fact[] = [];
  const visit = (value: unknown, setting: Setting) => {
    if (setting.depth > MAX_DEPTH || NO_FACT.test(setting.key)) return;
    const inner = { ...setting, depth: setting.depth + 1 };
    if (Array.isArray(value)) for (const item of value) visit(item, { ...inner, list: value });
    else if (isRecord(value)) {
      const own = recordSetting(value, inner, subjects);
      for (const [key, part] of Object.entries(withoutFlagged(value))) visit(part, fieldSetting(key, own));
    } else if (typeof value === "number" || /^-?\d+(?:\.\d+)?$/.test(String(value)))
      facts.push(...fieldFacts(Number(value), setting, source));
    else if (typeof value === "string" && /\d/.test(value) && !/^[\dTZ:.-]+$/.test(value))
      for (const fact of proseFacts(value, setting, source, subjects)) facts.push(fact);
  };
  for (const part of partsOf(source)) visit(part, { subjects: [], key: "", title: "", depth: 0 });
  return facts;
}

/** Another task's answer may be read as a tool's result. What was flagged in it is still no evidence. */
function withoutFlagged(record: Record<string, unknown>): Record<string, unknown> {
  const { response, unverified } = record;
  if (typeof response !== "string" || !Array.isArray(unverified)) return record;
  return { ...record, response: unverified.reduce((text, claim) => text.replaceAll(claim, " "), response) };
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
  return {
    ...outer,
    subjects: subject ? [subject] : outer.subjects,
    title: text("title") ?? outer.title,
    currency: currency ? currencyOf(currency) : outer.currency,
    date: end ?? (outer.period ? outer.date : (day("as_of", "time", "date") ?? outer.date)),
    yearEnd: yearEndIn(record) ?? outer.yearEnd,
    period: end ? (span ?? "other") : outer.period,
  };
}

function yearEndIn({ annual }: Record<string, unknown>): string | undefined {
  return Array.isArray(annual) ? ISO_DAY.exec(annual[0]?.period_end)?.[0] : undefined;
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
  const { key, subjects, currency, period, yearEnd, list } = setting;
  const value = Math.abs(signed);
  const mayBeCents = Number.isInteger(value) && (/\bcents\b/.test(key) || (currency && /amount/.test(key)));
  let about: About | undefined;
  const read = (): About => {
    const measures = measuresIn(key);
    const isPrevious = /previous|prior/.test(key);
    // A record's time is that of its price. Its other amounts, such as what was once paid, may be older.
    const isDated = period || YEAR.test(setting.date ?? "") || (measures.includes("price") && !isPrevious);
    const date = isDated ? setting.date : undefined;
    const sign = SIGNED.test(key) ? Math.sign(signed) : 0;
    return { subjects, measures, currency, date, period, yearEnd, sign, isOutdated: isPrevious };
  };
  const fact = (unit: Unit, size = value): Fact => ({
    ...{ value: size, unit, scales: mayBeCents ? WHOLE_OR_CENTS : AS_WRITTEN, source, field: key, list },
    about: () => {
      about ??= read();
      return about;
    },
  });
  if (PERCENT.test(key)) return [fact("percent")];
  if (!FRACTION.test(key) || /per share/.test(key)) return [fact(COUNT.test(key) ? "count" : "number")];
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
        scales: scalesOf(statement, unstated),
        source,
        line,
        column,
      },
      about: () => {
        about ??= read();
        return about;
      },
    };
  });
}

function proseAbout({ figure, line, meaning }: Statement, ofPage: string[], { from }: Evidence): About {
  const { subjects, namesSubject, measures, time, sign, before } = meaning();
  const { currency } = figure;
  // What a user or a builder wrote is often a wish or a rule, which an answer may put in any words.
  if (from === "user" || from === "instructions") return { subjects: [], measures: [], currency };
  const isPrice = measures.length === 0 && figure.scale === 1 && /\bat $/.test(before) && from === "brief";
  const isKnown = namesSubject && subjects.every((subject) => SYMBOL.test(subject));
  return {
    // A name without a symbol may be a product or a part of the company that the page is about.
    subjects: isKnown ? subjects : [...subjects, ...ofPage],
    measures: isPrice ? ["price"] : measures,
    date: time.year && (!time.day || isRow(line)) ? String(time.year) : undefined,
    period: isRow(line) ? spanIn(before) : undefined,
    // A brief writes a loss as "profit -12.00", and an account book writes an outflow in brackets.
    sign: isRow(line) ? figure.sign : sign,
    currency,
  };
}

function scalesOf({ figure, line, scales }: Statement, unstated: readonly number[]): readonly number[] {
  if (figure.scale !== 1 || figure.unit === "percent") return AS_WRITTEN;
  const isInColumns = isRow(line) || /\d\)? +[$( ]*\d[\d,.]*\)?\s*$/.test(line.slice(-40));
  if (/\.\d\d$/.test(figure.digits) || !isInColumns) return [1, ...scales];
  return scales.length ? [...scales, 1] : unstated;
}
