// Keeps the orders of a task and its subtasks within their mandate. The check and the running total are part
// of each order's own commit, so neither a crash nor a race between tasks can get around them.
import { DAY_MS, defineCollection, derivedId, type Transaction, z } from "../../../lib.ts";
import { cashText, type Decimal, decimal, greatest, sum, toSymbol, ZERO } from "../../market/index.ts";
import { totalValue } from "../ledger/balance.ts";
import type { Books } from "../ledger/books.ts";
import { type Order, orderRecords } from "../ledger/records.ts";
import type { OrderRequest, TaskBounds } from "../orders/place.ts";
import { type Ceiling, renewLeeway, taskLimitOf } from "../orders/rules.ts";
import { type Mandate, whyNoOrder, without } from "./mandate.ts";

/** The record must outlive its tasks, and none runs nearly this long. */
const RECORD_LIFE_MS = 90 * DAY_MS;

/** This limit keeps a task's receipts within its stored record. */
const MAX_ORDERS = 1000;

const placedSchema = z.object({
  orderId: z.string(),
  /** A hash of the side, symbol, size and prices, by which a repeated order is recognised. */
  terms: z.string(),
  side: z.enum(["buy", "sell"]),
  dollars: z.string(),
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
  const { side, symbol, quantity, amount, limitPrice, stopPrice } = request;
  return derivedId(side, toSymbol(symbol) ?? symbol, quantity, amount, limitPrice, stopPrice);
}

/** Places an order under a mandate, or gives the earlier one that it repeats. */
export async function placeWithin(
  tx: Transaction,
  { mandate, request, now }: { mandate: Mandate; request: OrderRequest; now: number },
  place: (tx: Transaction, bounds: TaskBounds) => Promise<Order>,
): Promise<{ order: Order; repeated: boolean }> {
  const placed = (await tx.get(treeOrderRecords, mandate.treeId))?.placed ?? [];
  const twin = placed.find(({ terms }) => terms === termsOf(request));
  const first = twin && (await tx.get(orderRecords, twin.orderId));
  if (first) return { order: first, repeated: true };

  const waited = placed.filter((one) => one.waited).map(({ orderId }) => tx.get(orderRecords, orderId));
  const bounds = new TreeBounds(mandate, request, placed, await Promise.all(waited));
  const order = await place(tx, bounds);
  if (bounds.added) {
    const { treeId: id } = mandate;
    tx.put(treeOrderRecords, { id, owner: order.owner, changedAt: now, placed: [...placed, bounds.added] });
  }
  return { order, repeated: false };
}

/** The dollars that are left under one of the tree's limits. */
type RunningTotal = Ceiling & { id: string };

class TreeBounds implements TaskBounds {
  added: PlacedOrder | undefined;
  readonly #mandate: Mandate;
  readonly #placed: readonly PlacedOrder[];
  readonly #waited: readonly (Order | undefined)[];
  readonly #request: OrderRequest;

  constructor(mandate: Mandate, request: OrderRequest, placed: PlacedOrder[], waited: (Order | undefined)[]) {
    this.#mandate = mandate;
    this.#request = request;
    this.#placed = placed;
    this.#waited = waited;
  }

  forbids(order: Order): string | undefined {
    if (this.#placed.length >= MAX_ORDERS)
      return `A task can place ${MAX_ORDERS} orders. Send the rest in another.`;
    return whyNoOrder(this.#mandate, order);
  }

  ceilings({ side }: Order, books: Books): RunningTotal[] {
    return this.#mandate.grants.flatMap(({ taskId, allow: { [side]: limit = "0" } }) => {
      if (limit === "any") return [];
      const used = this.#total(books, (one) => one.side === side && one.under.includes(taskId));
      const rest = used.gt(0) ? `, of which $${cashText(used)} is used` : "";
      const cause = `the user's request allows this task to ${side} $${cashText(limit)}${rest}`;
      return [{ id: `${side} ${taskId}`, dollars: decimal(limit).minus(used), cause }];
    });
  }

  needsOwner(order: Order, dollars: Decimal, books: Books): string | undefined {
    const [limit] = this.#defaultLimit(books);
    if (!limit || this.#namedSize(order) || dollars.lte(limit.dollars)) return undefined;
    return `It comes to $${cashText(dollars)}, the user did not name that size, and ${limit.cause}.`;
  }

  accept(order: Order, dollars: Decimal, books: Books): void {
    const { id: orderId, side, status } = order;
    const { grants } = this.#mandate;
    const leftOf = (totals: RunningTotal[]) =>
      Object.fromEntries(totals.map((total) => [total.id, String(total.dollars.minus(dollars))]));
    const allowed = this.ceilings(order, books);
    if (status !== "awaiting_approval")
      renewLeeway(books.account, leftOf([...allowed, ...this.#defaultLimit(books)]));
    const binding = [...allowed, ...(this.#namedSize(order) ? [] : this.#defaultLimit(books))];
    if (status === "open" && side === "buy" && binding.length) order.leeway = leftOf(binding);
    this.added = {
      orderId,
      terms: termsOf(this.#request),
      side,
      dollars: String(dollars),
      under: grants.map(({ taskId }) => taskId),
      namedSize: this.#namedSize(order),
      waited: status !== "filled",
    };
  }

  /** The order's size, if the user named it and no earlier order used it. "all" counts as its shares. */
  #namedSize({ quantity }: Order): string | undefined {
    const size = this.#request.amount ? `$${this.#request.amount}` : quantity;
    const usedUp = this.#placed.flatMap(({ namedSize }) => namedSize ?? []);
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
    return [{ id: this.#mandate.treeId, dollars: greatest(limit.minus(used), ZERO), cause }];
  }

  /** The dollars used so far. By default this counts orders that the owner may still approve. */
  #total(books: Books, counts: (placed: PlacedOrder) => boolean, { withUnapproved = true } = {}): Decimal {
    const latest = new Map([...this.#waited, ...books.orders].map((order) => [order?.id, order]));
    const amounts = this.#placed.filter(counts).map(({ orderId, dollars }) => {
      const { status = "open", fill } = latest.get(orderId) ?? {};
      // A price from before its cancel may yet fill an order that was withdrawn.
      const mayFill = status === "open" || books.account.withdrawn.some(({ id }) => id === orderId);
      const stands = mayFill || (status === "awaiting_approval" && withUnapproved);
      return fill?.total ?? (stands ? dollars : 0);
    });
    return sum(amounts);
  }
}
