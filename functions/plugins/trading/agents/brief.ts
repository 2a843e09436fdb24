import { BullpenError, isoTime, lines, type OwnerContext, type RunningTask } from "../../../lib.ts";
import { describeAge, isInSession, type Market, priceText, toSymbol } from "../../market/index.ts";
import { accountsService } from "../accounts/service.ts";
import type { Account } from "../ledger/records.ts";
import { describeRules } from "../orders/rules.ts";
import { trackRecord } from "../performance/track-record.ts";
import { type AccountView, viewAccount } from "../views/account.ts";
import type { OrderView } from "../views/orders.ts";
import { mandateOf } from "./changes.ts";
import { describeMandate, sizesIn } from "./mandate.ts";

const MAX_LISTED_HOLDINGS = 40;
const MAX_NAMED_SYMBOLS = 8;
const TICKERS =
  /(?<![\w&'])(?:\$[A-Za-z]{1,5}|[A-Z]{1,5}(?:-USD|[.-][A-Z])?|[Bb]itcoin|[Ee]thereum)(?![\w&]|'[^s])/g;
/** Looking one up would cost a provider's call, and would mostly find a company that was not meant. */
const NO_TICKER =
  /^(A|I|OK|US|USA|USD|EU|UK|AI|CEO|CFO|ETF|IPO|SEC|GDP|EPS|RSI|MACD|UTC|AM|PM|BUY|SELL|NOT|DO|IF|OR|AND|THE|OF)$/;

const QUESTION_NOTE = "The message asks a question. Place no order unless it also tells you to.";

const MARKET_NOTES = {
  live: "Prices are live.",
  simulated: "Prices are simulated; say so in your answer.",
  files: "Prices come from files; say so in your answer.",
};

/** What an agent knows of its account as a task begins, which saves it a round of tool calls. */
export async function accountBrief(
  context: OwnerContext & { readonly task?: RunningTask },
  more?: (account: Account) => Promise<string | undefined>,
): Promise<string> {
  const { owner, scope, task } = context;
  const accounts = context.use(accountsService);
  const [current, prices] = await Promise.all([
    accounts.current({ owner, scope }),
    namedPrices(accounts.market, task?.message ?? ""),
  ]);
  const view = viewAccount(current);
  const record = await trackRecord(context, current);
  const holdings = view.holdings.toSorted((a, b) => b.weight - a.weight).map(describeHolding);
  if (holdings.length > MAX_LISTED_HOLDINGS) {
    holdings.splice(MAX_LISTED_HOLDINGS, holdings.length, "and smaller ones");
  }
  const list = (label: string, items: readonly string[]) =>
    items.length > 0 && `${label}: ${items.join("; ")}`;
  return lines(
    `Paper account "${view.account}". ${MARKET_NOTES[current.facts.kind]} ${marketHours(accounts.market)}`,
    `Cash $${view.cash} ($${view.available_cash} available), total value $${view.total_value}, profit ${view.profit_loss}.`,
    `Holdings: ${holdings.join("; ") || "none"}`,
    list("Prices now", prices),
    list("Orders already placed (do not repeat them)", view.open_orders.map(describeOrder)),
    list("The owner's rules", describeRules(current.account)),
    list("Warnings", view.warnings),
    record,
    await more?.(current.account),
    `Strategy: ${view.strategy || "none set"}`,
    task && (describeMandate(mandateOf(task)) ?? (task.message.includes("?") && QUESTION_NOTE)),
    task && sizeNote(task.message, view.holdings),
  );
}

/** Told to cut a holding by some shares, a small model orders the number that would be left. */
function sizeNote(message: string, holdings: AccountView["holdings"]): string | undefined {
  const [size, another] = sizesIn(message);
  const isPartOfHolding = holdings.some(
    ({ symbol, quantity }) => message.includes(symbol) && Number(size) < Number(quantity),
  );
  return isPartOfHolding && !another && !message.includes("?")
    ? `The message gives the size ${size}.`
    : undefined;
}

function marketHours(market: Market): string {
  const [calendar, now] = [market.calendar("SPY"), market.now()];
  return isInSession(calendar, now)
    ? "The stock market is open."
    : `The stock market is closed until ${isoTime(calendar.nextOpen(now))}.`;
}

/** The words of a text that look like tickers. */
export function namedSymbols(text: string): string[] {
  const words = (text.replace(/https?:\S+/g, " ").match(TICKERS) ?? []).filter(
    (word) => !NO_TICKER.test(word),
  );
  return [...new Set(words.flatMap((word) => toSymbol(word) ?? []))].slice(0, MAX_NAMED_SYMBOLS);
}

/** A word that only looks like a ticker has no price, and is left out. */
async function namedPrices(market: Market, message: string): Promise<string[]> {
  const symbols = namedSymbols(message);
  if (symbols.length === 0) return [];
  return [...(await market.quotes(symbols)).values()].flatMap((quote) => {
    if (quote instanceof BullpenError) return [];
    const name = quote.name === quote.symbol ? "" : ` (${quote.name})`;
    const age = quote.state === "current" ? "" : `, which is ${describeAge(quote, market.now())}`;
    return `${quote.symbol}${name} $${priceText(quote.price)}${age}`;
  });
}

function describeHolding({
  quantity,
  symbol,
  price,
  value,
  weight,
  profit_loss,
}: AccountView["holdings"][number]) {
  return `${quantity} ${symbol} at ${price} = $${value} (${(weight * 100).toFixed(1)}%, profit ${profit_loss})`;
}

function describeOrder(order: OrderView): string {
  return [
    `${order.order_id}: ${order.side} ${order.quantity ?? `$${order.amount} of`} ${order.symbol}`,
    order.limit_price && `limit ${order.limit_price}`,
    order.stop_price && `stop ${order.stop_price}`,
    order.trail_percent && `trailing ${order.trail_percent}%`,
    order.take_profit && `then take profit ${order.take_profit}`,
    order.stop_loss && `then stop loss ${order.stop_loss}`,
    order.exit_of && "a bracket's exit",
    order.rebalance_id && "part of a rebalance",
    order.status === "open" && order.expires_at && `expires ${order.expires_at}`,
    order.fills_after ? `open, can fill from ${order.fills_after}` : "awaiting approval",
  ]
    .filter(Boolean)
    .join(", ");
}
