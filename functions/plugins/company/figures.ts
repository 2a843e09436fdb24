// One line's figure for one period: as last filed, or else worked out from figures for the year to date.
import type { Fact, Facts } from "./facts.ts";
import { type Line, ruleOf } from "./lines.ts";
import { isNear, isQuarter, isSameSpan, lengthOf, restOf, type Span, shifted } from "./spans.ts";

/** A filing that moves an earlier figure by more than this share has changed what the line covers. */
const RECAST = 0.05;
/** A quarter's share count that is further than this factor from the year's comes of a split or a mistake. */
const MAX_SHARE_DRIFT = 1.25;
/** Earnings per share are filed to the cent. */
const CENT = 0.01;

export interface Figure {
  value: number;
  /** The facts that it rests on, the main one first. */
  sources: Fact[];
}

/** Later filings repeat a figure, so each source is the filing that first gave its present value. */
export function figureOf(facts: Facts, line: Line, span: Span): Figure | undefined {
  const figure = latestFigure(facts, line, span);
  const firstGiven = (fact: Fact) =>
    facts
      .versions(fact.unit === "shares" ? "diluted_shares" : line, fact)
      .find(({ val }) => val === fact.val) ?? fact;
  return figure && { ...figure, sources: figure.sources.map(firstGiven) };
}

function latestFigure(facts: Facts, line: Line, span: Span): Figure | undefined {
  const { kind, neverNegative } = ruleOf(line);
  const filed = facts.versions(line, kind === "balance" ? { ...span, start: span.end } : span).at(-1);
  // Some filers give a payment a minus sign.
  const signed = ({ val }: Fact) => (neverNegative && line !== "revenue" ? Math.abs(val) : val);
  if (filed) return { value: signed(filed), sources: [filed] };
  if (kind === "balance" || !isQuarter(span)) return undefined;
  if (kind !== "flow") return perShareFigure(facts, line, span);
  const [whole, ...parts] = toSubtract(facts, line, span);
  if (!whole) return undefined;
  const value = parts.reduce((rest, part) => rest - signed(part), signed(whole));
  return neverNegative && value < 0 ? undefined : { value, sources: [whole, ...parts] };
}

/** A figure for the year to a quarter's end, followed by those that cover the year before that quarter. */
function toSubtract(facts: Facts, line: Line, quarter: Span): Fact[] {
  const longer = facts.of(line).filter((fact) => isNear(fact.end, quarter.end) && lengthOf(fact) > 150);
  for (const start of new Set(longer.map((fact) => fact.start))) {
    const wholes = facts.versions(line, { start, end: quarter.end });
    const pairs = covering(facts, line, { start, end: shifted(quarter.start, -1) }).map((part) =>
      onSameBasis(facts, line, wholes, facts.versions(line, part)),
    );
    const whole = pairs[0]?.[0];
    if (whole && pairs.every((pair) => pair?.[0].val === whole.val))
      return [whole, ...pairs.flatMap((pair) => pair?.[1] ?? [])];
  }
  return [];
}

/** The filed spans that make up a span: itself, or else a shorter one and the quarters after it. */
function covering(facts: Facts, line: Line, span: Span): Span[] {
  if (facts.versions(line, span).length) return [span];
  const last = facts.of(line).find((fact) => isNear(fact.end, span.end) && isQuarter(fact));
  if (!last || last.start <= span.start) return [];
  const before = covering(facts, line, { start: span.start, end: shifted(last.start, -1) });
  return before.length ? [...before, last] : [];
}

/**
 * Picks a version of each of two figures so that one can be taken from the other. After a sale of a business,
 * say, a restated year less nine months that were never restated would put the whole change into one quarter.
 */
function onSameBasis(facts: Facts, line: Line, wholes: Fact[], parts: Fact[]): [Fact, Fact] | undefined {
  const [firstWhole, firstPart] = [wholes[0], parts[0]];
  if (!firstWhole || !firstPart) return undefined;
  // If the change came with the longer figure's own report, the shorter fits only once it has been filed again.
  const cameWithWhole = recasts(facts, line, firstWhole) && !recasts(facts, line, firstPart);
  const [whole, part] = cameWithWhole
    ? [wholes.at(-1), parts.findLast(({ filed }) => filed >= firstWhole.filed)]
    : [beforeLoneChange(wholes, parts), beforeLoneChange(parts, wholes)];
  return whole && part && [whole, part];
}

/** The latest version, unless it was restated after the other figure's last filing and that one never was. */
function beforeLoneChange(versions: Fact[], others: Fact[]): Fact | undefined {
  const [latest, other] = [versions.at(-1), others.at(-1)];
  if (!other || others.some(({ val }) => val !== other.val)) return latest;
  const atTheTime = versions.findLast(({ filed }) => filed <= other.filed) ?? versions[0];
  return atTheTime?.val === latest?.val ? latest : atTheTime;
}

/** Whether a fact's filing changed what had been filed for the same period a year earlier. */
function recasts(facts: Facts, line: Line, { accn, start, end }: Fact): boolean {
  const versions = facts.versions(line, { start: shifted(start, -365), end: shifted(end, -365) });
  const index = versions.findIndex((version) => version.accn === accn);
  const [before, after] = [versions[index - 1], versions[index]];
  return !!before && !!after && Math.abs(after.val - before.val) > RECAST * Math.abs(before.val);
}

/**
 * A fourth quarter's share count follows from the averages of the year and of its first nine months. Its earnings
 * are then divided by that count, since earnings per share do not add up when the count changes.
 */
function perShareFigure(facts: Facts, line: Line, quarter: Span): Figure | undefined {
  const [year, before, ...more] = toSubtract(facts, "diluted_shares", quarter);
  if (!year || !before || more.length || !isSameSpan(restOf(year, before), quarter)) return undefined;
  const shares = (year.val * lengthOf(year) - before.val * lengthOf(before)) / lengthOf(quarter);
  if (!(Math.abs(Math.log(shares / year.val)) <= Math.log(MAX_SHARE_DRIFT))) return undefined;
  if (line === "diluted_shares") return { value: Math.round(shares), sources: [year, before] };
  const [ofYear, ofBefore] = [earningsBehind(facts, year), earningsBehind(facts, before)];
  if (ofYear === undefined || ofBefore === undefined) return undefined;
  return { value: Number(((ofYear - ofBefore) / shares).toFixed(2)), sources: [year, before] };
}

/** The earnings that a filing divided by a share count: net income, unless some of it went to preferred shares. */
function earningsBehind(facts: Facts, shares: Fact): number | undefined {
  const beside = (line: Line) => facts.versions(line, shares).find(({ accn }) => accn === shares.accn)?.val;
  const [perShare, income] = [beside("eps_diluted"), beside("net_income")];
  if (perShare === undefined) return undefined;
  return income !== undefined && Math.abs(income / shares.val - perShare) <= CENT
    ? income
    : perShare * shares.val;
}

/** A line's growth over a year, in percent. It compares figures of one filing where there is one with both. */
export function growthOf(facts: Facts, line: Line, span: Span, yearBefore: Span): number | undefined {
  const earlier = facts.versions(line, yearBefore);
  const [together] = facts
    .versions(line, span)
    .reverse()
    .flatMap(({ accn, val }) => earlier.filter((fact) => fact.accn === accn).map((fact) => [val, fact.val]));
  const [now, before] = together ?? [span, yearBefore].map((one) => figureOf(facts, line, one)?.value);
  const share = percentOf(now, before);
  return share === undefined ? undefined : Number((share - 100).toFixed(2));
}

/** Nothing is a share of a base that is zero or below. */
export function percentOf(part: number | undefined, base: number | undefined): number | undefined {
  return part === undefined || !base || base < 0 ? undefined : Number(((100 * part) / base).toFixed(2));
}
