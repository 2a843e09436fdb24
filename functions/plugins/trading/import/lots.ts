// Adds up the lots of one symbol: their shares, and what they cost.
import { firstFew } from "../../../lib.ts";
import { type Decimal, dateReader, least, type Quote, sum, toCents, ZERO } from "../../market/index.ts";
import { badTable } from "./columns.ts";
import type { Lot } from "./rows.ts";

/** A cost is plausible if it is within this factor of today's value. */
const LIKELY_FACTOR = 3;

const sharesIn = (lots: readonly Lot[]) => sum(lots.map(({ quantity }) => quantity));

/**
 * A table may list a symbol's lots and also their total, and only one of the two may count. `presumed` is a
 * row that was taken for the total only because it has no date.
 */
export function withoutRepeats(rows: readonly Lot[]): { kept: readonly Lot[]; presumed?: Lot | undefined } {
  const marks = new Set(rows.map(({ level }) => level));
  const isTotal = ({ level, purchaseDate }: Lot) => {
    if (marks.has("total")) return level === "total";
    return marks.has("lot") ? level !== "lot" : !/\d/.test(purchaseDate);
  };
  const [totals, lots] = [rows.filter(isTotal), rows.filter((row) => !isTotal(row))];
  if (!sharesIn(totals).eq(sharesIn(lots))) return { kept: marks.has("total") ? totals : rows };
  const kept = totals.every(({ cost }) => cost) ? totals : lots;
  return { kept, presumed: marks.has("total") || marks.has("lot") ? undefined : totals[0] };
}

/** What is left of the lots when each sale takes the oldest shares first. */
export function afterSales(lots: readonly Lot[]): Lot[] {
  const sale = lots.find(({ quantity }) => quantity.lt(0));
  if (!sale) return [...lots];
  if (sharesIn(lots).lt(0)) {
    throw badTable(
      `Line ${sale.line}: more ${sale.symbol} is sold than was bought, so this is only a part of a transaction history.`,
    );
  }
  const readDate = dateReader(lots.map(({ purchaseDate }) => purchaseDate));
  const dateOf = ({ purchaseDate }: Lot) => readDate(purchaseDate) ?? "";
  const bought = lots
    .filter(({ quantity }) => quantity.gt(0))
    .sort((a, b) => dateOf(a).localeCompare(dateOf(b)));
  // Without every lot's date, it is unknown which of them are left, and so what they cost.
  if (bought.length > 1 && !bought.every(dateOf))
    return [{ ...sale, quantity: sharesIn(lots), cost: undefined }].filter(({ quantity }) => quantity.gt(0));
  let toSell = sharesIn(bought).minus(sharesIn(lots));
  return bought.flatMap((lot) => {
    const sold = least(toSell, lot.quantity);
    const quantity = lot.quantity.minus(sold);
    toSell = toSell.minus(sold);
    return quantity.gt(0) ? { ...lot, quantity, cost: lot.cost?.times(quantity).div(lot.quantity) } : [];
  });
}

export interface PricedLot extends Lot {
  quote: Quote;
}

const worth = ({ quantity, quote }: PricedLot) => quantity.times(quote.price);

/** A lot with no cost counts at today's value. The warnings say so, unless the table has no costs at all. */
export function holdingsFrom(lots: readonly PricedLot[]) {
  const unclear = readUnclearCosts(lots.filter(({ unclearCost }) => unclearCost));
  const costOf = (lot: PricedLot) => lot.cost ?? (lot.unclearCost && unclear?.costOf?.(lot));
  const holdings = [...Map.groupBy(lots, ({ quote }) => quote)].map(([quote, group]) => ({
    quote,
    quantity: sharesIn(group),
    cost: group.some(costOf) ? toCents(sum(group.map((lot) => costOf(lot) ?? worth(lot)))) : undefined,
  }));
  const warnings = unclear ? [unclear.warning] : [];
  const lacking = [...new Set(lots.filter((lot) => !costOf(lot)).map(({ symbol }) => symbol))];
  if (lacking.length && lots.some(costOf)) {
    const named = firstFew(lacking, 10);
    warnings.push(`Some shares of ${named} have no cost in US dollars, and count at today's value.`);
  }
  return { holdings, warnings };
}

/** A column that is only headed "Cost" is read in the one way that brings most rows near today's value. */
function readUnclearCosts(lots: readonly PricedLot[]) {
  if (!lots.length) return undefined;
  const readings = [
    { meaning: "all the shares of a row", costOf: (lot: PricedLot) => lot.unclearCost ?? ZERO },
    { meaning: "one share", costOf: (lot: PricedLot) => lot.quantity.times(lot.unclearCost ?? 0) },
  ];
  // For a single share the two readings are the same.
  const telling = lots.filter(({ quantity }) => !quantity.eq(1));
  if (!telling.length)
    return { ...readings[0], warning: 'The column "Cost" was read as the cost of one share.' };
  const isLikely = (cost: Decimal, lot: PricedLot) =>
    cost.times(LIKELY_FACTOR).gte(worth(lot)) && cost.lte(worth(lot).times(LIKELY_FACTOR));
  const [reading, rival] = readings.filter(
    ({ costOf }) => telling.filter((lot) => isLikely(costOf(lot), lot)).length * 2 > telling.length,
  );
  if (reading && !rival)
    return { ...reading, warning: `The column "Cost" was read as the cost of ${reading.meaning}.` };
  return {
    costOf: undefined,
    warning:
      'The column "Cost" was not used, as it could be for one share or for all. Head it "Cost Basis" or "Cost Per Share".',
  };
}
