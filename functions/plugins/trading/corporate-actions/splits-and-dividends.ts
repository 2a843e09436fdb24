// A split or a dividend posts what is owed less what the ledger already has, so a repeat does nothing.
import {
  cashText,
  type Decimal,
  type Dividend,
  dateOf,
  daysBetween,
  decimal,
  factorOf,
  isLikelySpinOff,
  MISDATED_DAYS,
  priceText,
  type Split,
  sum,
  toCents,
  toQuantity,
  ZERO,
} from "../../market/index.ts";
import { shareChange } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { cashIn, type HoldingEntries, sharesIn } from "../ledger/past-entries.ts";
import type { Posting } from "../ledger/postings.ts";
import type { Order } from "../ledger/records.ts";
import { costOfShares, fitSalesToHolding } from "../orders/fills.ts";

export const sharesAfter = ({ newShares, oldShares }: Split, shares: Decimal): Decimal =>
  toQuantity(shares.times(newShares).div(oldShares));

export const priceAfter = ({ newShares, oldShares }: Split, price: string | number) =>
  priceText(decimal(price).times(oldShares).div(newShares));

export const dividendOn = ({ perShare }: Pick<Dividend, "perShare">, shares: Decimal): Decimal =>
  toCents(shares.times(priceText(perShare)));

/** Providers round amounts, and round them again after each split, so a difference of 0.5% is ignored. */
const isAbout = (amount: Decimal, other: Decimal) => amount.minus(other).abs().lte(other.abs().times(0.005));

export function payDividend(
  books: Books,
  past: HoldingEntries,
  dividend: Dividend,
  { time, listedDates }: { time: number; listedDates: ReadonlySet<string> },
): void {
  const { date, perShare, foreignCurrency } = dividend;
  const shares = shareChange(past.position, ZERO, ZERO);
  const post = (at: number, cash: Decimal, note: string) =>
    books.post("dividend", at, { cash, shares, perShare, note });
  const held = past.heldFor(date, "dividend");
  const owed = dividendOn(dividend, held);
  const entries = past.on(date, "dividend");
  if (foreignCurrency) {
    if (entries.length || owed.lte(0)) return;
    post(time, ZERO, `Not credited: ${owed} ${foreignCurrency} on ${sharesText(held)} is not in US dollars.`);
    return;
  }
  const paid = cashIn(entries);
  if (entries.length && isPaidInFull(entries, dividend, held)) return;
  const misdated = paymentOnOtherDate(past, dividend, listedDates);
  if (misdated && paid.eq(0) && isPaidInFull(misdated.entries, dividend, held)) return;
  if (misdated)
    post(misdated.time, cashIn(misdated.entries).neg(), `Taken back: its date has moved to ${date}.`);
  if (owed.eq(paid)) return;
  const less = paid.eq(0) ? "" : `, less the $${cashText(paid)} paid before`;
  post(time, owed.minus(paid), `$${priceText(perShare)} a share on ${sharesText(held)}${less}`);
}

/** Whether the entries already pay the dividend on these shares, allowing for the provider's rounding. */
function isPaidInFull(entries: readonly Posting[], dividend: Dividend, held: Decimal): boolean {
  const { perShare } = entries.toSorted((a, b) => a.sequence - b.sequence).at(-1) ?? {};
  if (!perShare) return isAbout(cashIn(entries), dividendOn(dividend, held));
  return isSameAmount(perShare, dividend) && cashIn(entries).eq(dividendOn({ perShare }, held));
}

const isSameAmount = (perShare: number, dividend: Dividend) =>
  isAbout(decimal(perShare), decimal(dividend.perShare));

/** Finds a payment of the same dividend on a nearby date on which the provider no longer lists one. */
function paymentOnOtherDate(past: HoldingEntries, dividend: Dividend, listedDates: ReadonlySet<string>) {
  for (const { type, time, perShare } of past.entries) {
    const date = dateOf(time);
    if (type !== "dividend" || listedDates.has(date) || daysBetween(date, dividend.date) > MISDATED_DAYS)
      continue;
    const entries = past.on(date, "dividend");
    const isSame = perShare
      ? isSameAmount(perShare, dividend)
      : isPaidInFull(entries, dividend, past.heldFor(date, "dividend"));
    if (isSame && cashIn(entries).gt(0)) return { time, entries };
  }
  return undefined;
}

export function applySplit(books: Books, past: HoldingEntries, split: Split, time: number): void {
  const { position } = past;
  if (position.pricedAt && dateOf(position.pricedAt) < split.date) {
    Object.assign(position, { price: priceAfter(split, position.price), pricedAt: time });
    books.changed = true;
  }
  for (const order of [...books.account.waiting, ...books.account.withdrawn]) {
    const wasQuotedBefore = dateOf(order.quoted?.at ?? order.placedAt) < split.date;
    if (order.symbol === position.symbol && wasQuotedBefore) books.putOrder(splitOrder(order, split, time));
    const isInPlan = order.plan?.legs.some(({ symbol }) => symbol === position.symbol);
    if (isInPlan && order.barsFrom && order.barsFrom < time)
      books.putOrder(Object.assign(order, { barsFrom: time }));
  }
  splitHolding(books, past, split, time);
  fitSalesToHolding(books, position.symbol);
}

/** Adjusts an order's quantity and prices for a split. */
function splitOrder(order: Order, split: Split, time: number): Order {
  const wasCancelledBefore = order.cancelledAt !== undefined && order.cancelledAt < time;
  if (!wasCancelledBefore && !isInNewShares(order, split, time)) {
    order.quantity &&= String(sharesAfter(split, decimal(order.quantity)));
    order.limitPrice &&= priceAfter(split, order.limitPrice);
    order.stopPrice &&= priceAfter(split, order.stopPrice);
    order.takeProfit &&= priceAfter(split, order.takeProfit);
    order.stopLoss &&= priceAfter(split, order.stopLoss);
  }
  const quoted = order.quoted?.price;
  order.quoted = { price: quoted && Number(priceAfter(split, quoted)), at: time };
  // Bars from before the split have the old prices, and must never fill the adjusted order.
  order.barsFrom &&= Math.max(order.barsFrom, time);
  return order;
}

/** Whether it was placed after the split on an old quote, with a price that already allows for the split. */
function isInNewShares(order: Order, split: Split, time: number): boolean {
  const { placedAt, changedAt = placedAt, quoted, limitPrice, stopPrice, trailPercent } = order;
  // A trailing stop was set from the old quote itself.
  if (trailPercent) return false;
  const own = Number(limitPrice ?? stopPrice);
  return changedAt >= time && Math.log((quoted?.price ?? own) / own) / Math.log(factorOf(split)) > 0.5;
}

function splitHolding(books: Books, past: HoldingEntries, split: Split, time: number): void {
  const { position } = past;
  const { date, newShares, oldShares } = split;
  const since = past.from(date, "split");
  // A later AdjustHolding has already said what the holding became, and that overrules the provider.
  const overrules = ({ type, shares }: Posting) =>
    type === "adjustment" && (isLikelySpinOff(split) || decimal(shares?.quantity ?? 0).lt(0));
  if (since.some(overrules)) return;
  const before = past.heldFor(date, "split");
  const after = sharesAfter(split, before);
  const booked = past.on(date, "split");
  const afterAsBooked = before.plus(sharesIn(booked));
  if (afterAsBooked.eq(after) || (booked.length && isAbout(afterAsBooked, after))) return;

  const later = since.filter((entry) => !booked.some(({ sequence }) => sequence === entry.sequence));
  const costThen = decimal(position.cost).minus(sum(since.map(({ shares }) => shares?.cost ?? 0)));
  const { cost, oversold } = replayAfterSplit({ quantity: after, cost: costThen }, later);
  for (const { sale, quantity } of oversold) {
    books.post("adjustment", sale.time, {
      cash: toCents(quantity.times(sale.price ?? 0)).neg(),
      shares: shareChange(position, quantity, ZERO),
      note: `Taken back: a split that was reported late had left ${quantity} fewer shares than were sold.`,
    });
  }
  const ratio = `${newShares} for ${oldShares}`;
  books.post("split", time, {
    shares: shareChange(position, after.minus(afterAsBooked), cost.minus(position.cost)),
    note: isLikelySpinOff(split) ? `${ratio}, which is likely a spin-off` : ratio,
  });
  if (position.oddSplit && position.oddSplit.date < date) {
    position.oddSplit.gained = String(sharesAfter(split, decimal(position.oddSplit.gained)));
  }
  if (isLikelySpinOff(split)) {
    position.oddSplit = { date, factor: factorOf(split), gained: String(after.minus(before)) };
  }
}

/**
 * Replays the entries since a split that was reported late, starting from the true number of shares. Each
 * sale then takes a different part of the cost, and after a reverse split it may exceed the shares that were
 * held.
 */
function replayAfterSplit(start: { quantity: Decimal; cost: Decimal }, entries: readonly Posting[]) {
  let { quantity, cost } = start;
  const oversold: { sale: Posting; quantity: Decimal }[] = [];
  // Entries after a later split are corrected when that split is reviewed, which happens next.
  let reachedNextSplit = false;
  for (const entry of entries) {
    const change = decimal(entry.shares?.quantity ?? 0);
    reachedNextSplit ||= entry.type === "split";
    const isSale = entry.type === "sell" && !reachedNextSplit;
    cost = cost.plus(
      isSale ? costOfShares(change.neg(), { quantity, cost }).neg() : (entry.shares?.cost ?? 0),
    );
    quantity = quantity.plus(change);
    if (!isSale || quantity.gte(0)) continue;
    oversold.push({ sale: entry, quantity: quantity.neg() });
    quantity = ZERO;
  }
  return { cost: quantity.eq(0) && !reachedNextSplit ? ZERO : cost, oversold };
}

const sharesText = (quantity: Decimal) => `${quantity} ${quantity.eq(1) ? "share" : "shares"}`;
