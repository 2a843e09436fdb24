// Keeps the orders of a task and its subtasks within their mandate. The check and the running total are part
// of each order's own commit, so neither a crash nor a race between tasks can get around them.
import { DAY_MS, defineCollection, derivedId, type Reader, type Transaction, z } from "../../../lib.ts";
import { cashText, type Decimal, decimal, greatest, least, sum, toSymbol, ZERO } from "../../market/index.ts";
import { totalValue } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Order, orderRecords } from "../ledger/records.ts";
import type { OrderRequest, TaskBounds } from "../orders/place.ts";
import { planOrderId } from "../orders/plan-fills.ts";
import type { Target } from "../orders/rebalance-sizes.ts";
import { type Ceiling, renewLeeway, sideLimitId, taskLimitOf } from "../orders/rules.ts";
import { type Mandate, whyNoOrder, without } from "./mandate.ts";

/** The record must outlive its tasks, and none runs nearly this long. */
const RECORD_LIFE_MS = 90 * DAY_MS;

/** This limit keeps a task's receipts within its stored record. */
const MAX_ORDERS = 1000;

const placedSchema = z.object({
  orderId: z.string(),
  /**
   * A hash of the side, symbol, size and prices, or of a plan's weights, by which a repeated order is
   * recognised.
   */
  terms: z.string(),
  side: z.enum(["buy", "sell"]),
  dollars: z.string(),
  /** On an order that the task only changed: the dollars that it came to before, which do not count. */
  credit: z.string().optional(),
  /** The tasks whose `allow` it counts against. */
  under: z.array(z.string()),
  /** The size in the user's words that it used up. */
  namedSize: z.string().optional(),
  /** It did not fill at once, so its final cost must be read from the order's own record. */
  waited: z.boolean(),
});
type PlacedOrder = z.infer<typeof placedSchema>;

export const treeOrderRecords = defineCollection({
  name: "treeOrders",
  version: 1,
  schema: z.object({
    id: z.string(),
    owner: z.string(),
    changedAt: z.number(),
    placed: z.array(placedSchema),
  }),
  indexes: { owner: (record) => [record.owner] },
  expiresAt: (record) => record.changedAt + RECORD_LIFE_MS,
});

export function termsOf(request: Omit<OrderRequest, "rationale">): string {
  const { side, symbol, quantity, amount, limitPrice, stopPrice, trailPercent, takeProfit, stopLoss } =
    request;
  // Stored hashes of plain orders must stay the same.
  const more = (trailPercent ?? takeProfit ?? stopLoss) ? [trailPercent, takeProfit, stopLoss] : [];
  return derivedId(side, toSymbol(symbol) ?? symbol, quantity, amount, limitPrice, stopPrice, ...more);
}

export const planTermsOf = (targets: readonly Target[]): string =>
  derivedId(targets.flatMap(({ symbol, weight }) => (weight > 0 ? `${symbol} ${weight}` : [])).sort());

/** What a task asks for: new orders with these terms, or a change to the order with this id. */
export interface Asked {
  mandate: Mandate;
  terms?: string;
  changes?: string;
  /** The dollars, if the size was asked for in dollars. */
  amount?: string | undefined;
}

export async function readBounds(reader: Reader, asked: Asked): Promise<TreeBounds> {
  const placed = (await reader.get(treeOrderRecords, asked.mandate.treeId))?.placed ?? [];
  const waited = placed.filter((one) => one.waited).map(({ orderId }) => reader.get(orderRecords, orderId));
  return new TreeBounds(asked, placed, await Promise.all(waited));
}

/** Acts under a mandate. If the task has asked for the same before, `recall` reads that outcome instead. */
export async function actWithin<Result>(
  tx: Transaction,
  asked: Asked & { owner: string; now: number },
  act: (tx: Transaction, bounds: TaskBounds) => Promise<Result>,
  recall?: (orderId: string) => Promise<Result | undefined>,
): Promise<{ result: Result; repeated: boolean }> {
  const bounds = await readBounds(tx, asked);
  const twin = bounds.placed.find(({ terms }) => terms === asked.terms);
  const first = twin && (await recall?.(twin.orderId));
  if (first) return { result: first, repeated: true };
  const result = await act(tx, bounds);
  const { mandate, owner, now } = asked;
  if (bounds.changed)
    tx.put(treeOrderRecords, { id: mandate.treeId, owner, changedAt: now, placed: bounds.placed });
  return { result, repeated: false };
}

/** The dollars that are left under one of the tree's limits. */
type RunningTotal = Ceiling & { id: string };

const leftOf = (totals: RunningTotal[], spent: Decimal) =>
  Object.fromEntries(totals.map(({ id, dollars }) => [id, String(dollars.minus(spent))]));

class TreeBounds implements TaskBounds {
  readonly placed: PlacedOrder[];
  changed = false;
  readonly #asked: Asked;
  readonly #mandate: Mandate;
  readonly #waited: readonly (Order | undefined)[];
  /** What was counted for the order that is being changed. It is counted afresh. */
  readonly #replaced: PlacedOrder | undefined;
  #credit = ZERO;

  constructor(asked: Asked, placed: PlacedOrder[], waited: (Order | undefined)[]) {
    this.#asked = asked;
    this.#mandate = asked.mandate;
    this.#replaced = placed.find(({ orderId }) => orderId === asked.changes);
    this.placed = placed.filter((one) => one !== this.#replaced);
    this.#waited = waited;
  }

  forbids(order: Pick<Order, "side" | "symbol">): string | undefined {
    if (this.placed.length >= MAX_ORDERS)
      return `A task can place ${MAX_ORDERS} orders. Send the rest in another.`;
    return whyNoOrder(this.#mandate, order);
  }

  credit(dollars: Decimal): void {
    this.#credit = this.#replaced ? least(dollars, decimal(this.#replaced.credit ?? 0)) : dollars;
  }

  ceilings({ side }: Pick<Order, "side">, books: Books): RunningTotal[] {
    return this.#mandate.grants.flatMap(({ taskId, allow: { [side]: limit = "0" } }) => {
      if (limit === "any") return [];
      const used = this.#total(books, (one) => one.side === side && one.under.includes(taskId));
      const rest = used.gt(0) ? `, of which $${cashText(used)} is used` : "";
      const cause = `the user's request allows this task to ${side} $${cashText(limit)}${rest}`;
      return [{ id: sideLimitId(side, taskId), dollars: this.#credit.plus(limit).minus(used), cause }];
    });
  }

  needsOwner(order: Order, dollars: Decimal, books: Books): string | undefined {
    const [limit] = this.#defaultLimit(books);
    if (!limit || this.#namedSize(order) || dollars.lte(limit.dollars)) return undefined;
    return `It comes to $${cashText(dollars)}, the user did not name that size, and ${limit.cause}.`;
  }

  accept(order: Order, dollars: Decimal, books: Books): void {
    const { side, status } = order;
    if (this.#asked.changes && !this.#replaced && dollars.lte(this.#credit)) return;
    const allowed = this.ceilings(order, books);
    if (status !== "awaiting_approval")
      renewLeeway(books.account, leftOf([...allowed, ...this.#defaultLimit(books)], dollars));
    const binding = [...allowed, ...(this.#namedSize(order) ? [] : this.#defaultLimit(books))];
    if (status === "open" && side === "buy" && binding.length)
      order.leeway = { ...order.leeway, ...leftOf(binding, dollars) };
    this.#count(order.id, side, dollars, {
      terms: this.#replaced?.terms ?? this.#asked.terms ?? "",
      credit: this.#credit.gt(0) ? String(this.#credit) : undefined,
      namedSize: this.#namedSize(order),
      waited: status !== "filled",
    });
  }

  acceptPlan(lead: Order, dollars: ReadonlyMap<Order, Decimal>, books: Books): void {
    const bySymbol = new Map([...dollars.keys()].map((order) => [order.symbol, order]));
    // A symbol with no order yet is listed too, since it may get one when the plan is sized again.
    for (const { symbol } of lead.plan?.legs ?? []) {
      const order = bySymbol.get(symbol);
      const terms = order === lead ? (this.#asked.terms ?? "") : "";
      const id = order?.id ?? planOrderId(lead.id, symbol);
      this.#count(id, order?.side ?? "buy", (order && dollars.get(order)) ?? ZERO, { terms, waited: true });
    }
    const allowed = (["buy", "sell"] as const).flatMap((side) => this.ceilings({ side }, books));
    const needsApproval = lead.status === "awaiting_approval";
    lead.leeway = leftOf([...allowed, ...(needsApproval ? [] : this.#defaultLimit(books))], ZERO);
    if (!needsApproval) renewLeeway(books.account, lead.leeway);
  }

  #count(
    orderId: string,
    side: Order["side"],
    dollars: Decimal,
    rest: Pick<PlacedOrder, "terms" | "credit" | "namedSize" | "waited">,
  ): void {
    const under = [
      ...new Set([...(this.#replaced?.under ?? []), ...this.#mandate.grants.map(({ taskId }) => taskId)]),
    ];
    this.placed.push({ orderId, side, dollars: String(dollars), under, ...rest });
    this.changed = true;
  }

  /** The order's size, if the user named it and no earlier order used it. "all" counts as its shares. */
  #namedSize({ quantity, planId }: Order): string | undefined {
    if (planId) return undefined;
    const size = this.#asked.amount ? `$${this.#asked.amount}` : quantity;
    const usedUp = this.placed.flatMap(({ namedSize }) => namedSize ?? []);
    return without(this.#mandate.namedSizes ?? [], usedUp).find((named) => named === size);
  }

  /** What is left of the owner's `task_limit`, which applies only if the user gave no `allow`. */
  #defaultLimit(books: Books): RunningTotal[] {
    if (!this.#mandate.namedSizes) return [];
    const fraction = taskLimitOf(books.account.rules);
    const limit = totalValue(books.account).times(fraction);
    const used = this.#total(books, () => true, { withUnapproved: false });
    const rest = used.gt(0) ? `, of which this one has used $${cashText(used)}` : "";
    const share = `${decimal(fraction).times(100)}% of the account`;
    const cause = `a task may trade $${cashText(limit)} (${share}) on its own judgement${rest}`;
    return [
      { id: this.#mandate.treeId, dollars: greatest(limit.minus(used), ZERO).plus(this.#credit), cause },
    ];
  }

  /** The dollars used so far. By default this counts orders that the owner may still approve. */
  #total(books: Books, counts: (placed: PlacedOrder) => boolean, { withUnapproved = true } = {}): Decimal {
    const latest = new Map([...this.#waited, ...books.orders].map((order) => [order?.id, order]));
    // A plan's order may have changed its side when it was sized again.
    const placed = this.placed.map((one) => ({ ...one, side: latest.get(one.orderId)?.side ?? one.side }));
    const amounts = placed.filter(counts).map(({ orderId, dollars, credit = "0" }) => {
      const { status = "open", fill } = latest.get(orderId) ?? {};
      // A price from before its cancel may yet fill an order that was withdrawn.
      const mayFill = status === "open" || books.account.withdrawn.some(({ id }) => id === orderId);
      const stands = mayFill || (status === "awaiting_approval" && withUnapproved);
      return greatest(decimal(fill?.total ?? (stands ? dollars : 0)).minus(credit), ZERO);
    });
    return sum(amounts);
  }
}
