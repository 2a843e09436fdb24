// The sums that an answer often leaves unsaid on its way to a figure.
import type { Claim } from "./claims.ts";
import { type Fact, usualValue } from "./facts.ts";
import { isOwnTrade } from "./knowledge.ts";

const MAX_TOTALS = 30;
/** Reading every cell of a longer column would take more time than the rest of the check. */
const MAX_CELLS = 200;
const MAX_FACTORS = 3;
const QUARTERS = 4;
const LEFT_OVER = /\b(?:cash|left|leav\w+|short)\b/i;

/** The net of some trades is weighed as any trade's total in the evidence is. */
export type SubtotalOrigin =
  "subtotal of the answer" | "subtotal of a list" | "subtotal, a cost" | "in the evidence";
type Subtotal = [Fact, SubtotalOrigin];

/** The facts of a task do not change from claim to claim. */
const columnTotals = new WeakMap<readonly Fact[], Subtotal[]>();

/** `written` are the answer's other figures, and `factors` all that the claim may have been worked out from. */
export function subtotalsFor(
  claim: Claim,
  facts: readonly Fact[],
  written: readonly Fact[],
  factors: readonly Fact[],
): Subtotal[] {
  const alike = written.filter(({ unit }) => (unit === "percent") === (claim.figure.unit === "percent"));
  const ofColumns = columnTotals.get(facts) ?? totalsOf(columnsOf(facts), "subtotal of a list");
  columnTotals.set(facts, ofColumns);
  const cells = /\b(?:years|quarters)\b/.test(claim.sentence)
    ? factors.filter((fact) => fact.column && fact.about().date)
    : [];
  return [
    ...netOfTrades(facts),
    ...totalsOf(Map.groupBy(alike, (fact) => fact.about().slot).values(), "subtotal of the answer"),
    ...ofColumns,
    ...totalsOf(Map.groupBy(cells, ({ line }) => line).values(), "subtotal of a list"),
    ...(LEFT_OVER.test(claim.sentence) ? costsOf(factors) : []),
  ];
}

const totalsOf = (groups: IteratorObject<readonly Fact[]>, origin: SubtotalOrigin) =>
  groups
    .flatMap(totalOf)
    .take(MAX_TOTALS)
    .map((total): Subtotal => [total, origin])
    .toArray();

/** A column is one field of a list's records, a table's column with no total of its own, or the like figures of a line of the brief. */
function columnsOf(facts: readonly Fact[]): IteratorObject<readonly Fact[]> {
  const listed = facts.filter(
    ({ value, list, column, source }) => value > 0 && (list ?? column ?? source.from === "brief"),
  );
  return Map.groupBy(listed, ({ list, column, line, source }) => list ?? (column ? source : line))
    .values()
    .flatMap((all) => Map.groupBy(all, (fact) => `${fact.unit} ${fact.column ?? fact.about().slot}`).values())
    .filter((all) => !all[0]?.column || all.length <= MAX_CELLS)
    .filter((all) => !all.some(({ column, line = "" }) => column && /\btotal/i.test(line)))
    .flatMap((all) =>
      all[0]?.about().period === "quarter" && all.length > QUARTERS ? [all, all.slice(0, QUARTERS)] : [all],
    );
}

/** Prices, ratios and rates of growth have no total. */
function isAdditive(fact: Fact): boolean {
  const { slot = "share", sign, measures } = fact.about();
  if (fact.unit === "percent") return /weight|share|Holdings/.test(slot) && !sign;
  return !measures.some((measure) => /^(?:price|limit|stop|high|low|average)/.test(measure));
}

function totalOf(column: readonly Fact[]): Fact[] {
  const [first] = column;
  if (!first || column.length < 2 || !isAdditive(first)) return [];
  const sum = column.reduce(
    (all, fact) => all + usualValue(fact) * (Math.sign(fact.about().sign ?? 0) || 1),
    0,
  );
  const subjects = [...new Set(column.flatMap((fact) => fact.about().subjects))];
  const about = {
    ...first.about(),
    subjects: subjects.length > 1 ? [] : subjects,
    date: undefined,
    sign: Math.sign(sum),
  };
  return sum ? [{ ...first, value: Math.abs(sum), scales: [1], record: undefined, about: () => about }] : [];
}

/** What the task's sales raised, less what its purchases cost. It stands for the trades' totals, as if it were one. */
function netOfTrades(facts: readonly Fact[]): Subtotal[] {
  const totals = facts.filter(isOwnTrade);
  const net = totals.reduce(
    (sum, fact) => sum + (fact.about().wording.has("buy") ? -fact.value : fact.value),
    0,
  );
  const like = totals.find((fact) => fact.about().wording.has(net < 0 ? "buy" : "sell"));
  if (!like || !net || totals.length < 2) return [];
  return [
    [{ ...like, value: Math.abs(net), about: () => ({ ...like.about(), subjects: [] }) }, "in the evidence"],
  ];
}

/** What a number of shares cost, on the way to the cash that is left. */
function costsOf(factors: readonly Fact[]): Subtotal[] {
  const counts = factors.filter(({ unit, source }) => unit === "count" && /user|verified/.test(source.from));
  const prices = factors.filter((fact) => fact.unit !== "percent" && fact.about().measures.includes("price"));
  return counts
    .slice(0, MAX_FACTORS)
    .flatMap((count) =>
      prices
        .slice(0, MAX_FACTORS)
        .map(
          (price): Subtotal => [
            { ...price, value: usualValue(price) * count.value, scales: [1] },
            "subtotal, a cost",
          ],
        ),
    );
}
