import { BullpenError, clip, isoTime, z } from "../../../lib.ts";
import { ageText, cashText, type Decimal, describeAge, marketKind, sum } from "../../market/index.ts";
import { likelySpinOffOf } from "../corporate-actions/adjustments.ts";
import {
  availableCash,
  holdingsOf,
  marketValue,
  ordersIn,
  profitParts,
  totalValue,
} from "../ledger/balance.ts";
import { stoppedAdvice } from "../ledger/last-prices.ts";
import { type CurrentAccount, type Facts, whyOutOfDate, whyWrongMarket } from "../ledger/market-facts.ts";
import type { Position, Rules } from "../ledger/records.ts";
import { taskLimitOf } from "../orders/rules.ts";
import { orderView, viewOrder } from "./orders.ts";

const MAX_WARNINGS = 10;

export const rulesView = z.object({
  max_position: z.number().optional().describe("The largest position, as a fraction of the account."),
  max_order: z.string().optional(),
  max_orders_per_day: z.number().optional(),
  approval_above: z.string().optional().describe("Orders over this many dollars wait for the owner."),
  task_limit: z
    .number()
    .describe("The fraction of the account that a task without allow may trade before the owner is asked."),
  paused: z.boolean(),
});

export const leftOutView = z.object({ count: z.number(), value: z.string() });

export const accountView = z.object({
  account: z.string(),
  market: marketKind.describe("Tell the user if it is not live."),
  cash: z.string(),
  available_cash: z.string().describe("Cash less what waiting orders hold back."),
  holdings: z.array(
    z.object({
      symbol: z.string(),
      name: z.string(),
      quantity: z.string(),
      price: z.string(),
      as_of: z.string(),
      value: z.string(),
      weight: z.number().describe("Its fraction of the account's total value."),
      cost: z.string(),
      cost_basis: z.string().describe("What the shares cost in all."),
      profit_loss: z.string(),
      note: z.string().optional().describe("Present when the price is not a current one."),
    }),
  ),
  open_orders: z.array(orderView).describe("Open orders, and those that await approval."),
  total_value: z.string(),
  profit_loss: z.string().describe("Total value less all that was paid in."),
  realized: z.string().describe("The part of it from sales, at average cost."),
  unrealized: z.string().describe("The holdings' value less their cost."),
  dividends: z.string(),
  gain_before_import: z
    .string()
    .optional()
    .describe("Part of realized and unrealized, but not of profit_loss."),
  strategy: z.string(),
  rules: rulesView,
  warnings: z.array(z.string()).describe("Why figures may be out of date. Pass these on to the user."),
});
export type AccountView = z.infer<typeof accountView>;

export const accountPageView = accountView.extend({
  holdings_left_out: leftOutView.optional().describe("Smaller holdings that did not fit. Tell the user."),
  next_cursor: z.string().optional().describe("GetAccount lists them from here."),
});

export function viewAccount(current: CurrentAccount): AccountView {
  const { account, facts } = current;
  const total = totalValue(account);
  const { realized, unrealized, dividends, gainBeforeImport } = profitParts(account);
  return {
    account: account.name,
    market: account.market ?? facts.kind,
    cash: cashText(account.cash),
    available_cash: cashText(availableCash(account)),
    holdings: holdingsOf(account).map((position) => viewHolding(position, facts, total)),
    // Rationales are cut so that the fullest account still fits in a chat reply.
    open_orders: account.waiting.map((order) =>
      viewOrder({ ...order, rationale: clip(order.rationale, 100) }),
    ),
    total_value: cashText(total),
    profit_loss: cashText(total.minus(account.contributed)),
    realized: cashText(realized),
    unrealized: cashText(unrealized),
    dividends: cashText(dividends),
    gain_before_import: gainBeforeImport.eq(0) ? undefined : cashText(gainBeforeImport),
    strategy: account.strategy,
    rules: viewRules(account.rules),
    warnings: limitWarnings(warningsOf(current)),
  };
}

/** Keeps all items if their JSON fits in `room`, or else the most valuable, with a total for the rest. */
export function largestWithin<Item extends { value: string }>(
  items: readonly Item[],
  room: number,
  skip = 0,
) {
  if (!skip && JSON.stringify(items).length <= room) return { kept: [...items] };
  const ranked = items.toSorted((a, b) => Number(b.value) - Number(a.value)).slice(skip);
  let length = 0;
  const kept = ranked.filter((item, index) => {
    length += JSON.stringify(item).length + 1;
    return length <= room || index === 0;
  });
  const rest = ranked.slice(kept.length).map(({ value }) => value);
  return { kept, leftOut: rest.length ? { count: rest.length, value: cashText(sum(rest)) } : undefined };
}

/** The view with as many holdings as fit in a length. Its totals still count every one. */
export function pageOfAccount<View extends Pick<AccountView, "holdings">>(
  view: View,
  maxLength: number,
  cursor?: string,
) {
  const skip = Number(cursor ?? 0);
  const room = maxLength - JSON.stringify({ ...view, holdings: [] }).length;
  const { kept, leftOut } = largestWithin(view.holdings, room, skip);
  return {
    ...view,
    holdings: kept,
    holdings_left_out: leftOut,
    next_cursor: leftOut && String(skip + kept.length),
  };
}

function viewHolding(position: Position, facts: Facts, total: Decimal): AccountView["holdings"][number] {
  const { symbol, name, quantity, price, pricedAt, cost } = position;
  const quote = facts.quotes.get(symbol);
  const value = marketValue(position);
  let note: string | undefined;
  if (!quote || quote instanceof BullpenError)
    note = `last known price, ${ageText(facts.now - pricedAt)} old`;
  else if (quote.state !== "current") note = describeAge(quote, facts.now);
  return {
    symbol,
    name,
    quantity,
    price,
    as_of: isoTime(pricedAt),
    value: cashText(value),
    weight: total.gt(0) ? Number(value.div(total).toFixed(6, 1)) : 0,
    cost: cashText(cost),
    cost_basis: cashText(cost),
    profit_loss: cashText(value.minus(cost)),
    note,
  };
}

function viewRules(rules: Rules): z.infer<typeof rulesView> {
  return {
    max_position: rules.maxPosition,
    max_order: rules.maxOrder && cashText(rules.maxOrder),
    max_orders_per_day: rules.maxOrdersPerDay,
    approval_above: rules.approvalAbove && cashText(rules.approvalAbove),
    task_limit: taskLimitOf(rules),
    paused: rules.paused ?? false,
  };
}

export function warningsOf({ account, facts }: CurrentAccount): string[] {
  const mismatch = whyWrongMarket(account, facts);
  if (mismatch) return [mismatch];
  return account.positions
    .filter(({ symbol, quantity }) => quantity !== "0" || ordersIn(account, symbol).length)
    .flatMap((position) => [stalenessWarning(position, facts), ...doubtsAbout(position, facts.now)])
    .filter((warning) => warning !== undefined);
}

function stalenessWarning(position: Position, facts: Facts): string | undefined {
  const { symbol } = position;
  if (position.stopped) return stoppedAdvice(position);
  const quote = facts.quotes.get(symbol);
  const unpriced = quote instanceof BullpenError ? `${symbol} has no new price. ${quote.message}` : undefined;
  return whyOutOfDate(facts, symbol)?.message ?? unpriced;
}

function doubtsAbout(position: Position, now: number): (string | undefined)[] {
  const { symbol, doubtedSplit } = position;
  const odd = likelySpinOffOf(position, now);
  return [
    doubtedSplit &&
      `The provider lists a split of ${symbol}, ${doubtedSplit}. The price shows no such step, so it is not applied.`,
    odd &&
      `The split of ${symbol} on ${odd.date}, by ${Number(odd.factor.toFixed(4))}, is likely a spin-off. The total value is right. ` +
        "AdjustHolding with spin_off, new_symbol and ratio puts the share count back and adds the new company.",
  ];
}

export function limitWarnings(warnings: string[]): string[] {
  const more = warnings.length - MAX_WARNINGS;
  return more > 0
    ? [...warnings.slice(0, MAX_WARNINGS), `${more} more symbols have such a problem.`]
    : warnings;
}
