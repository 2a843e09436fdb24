// The stored records. Amounts are decimal strings, and times are milliseconds on the market's clock.
import { defineCollection, type Reader, z } from "../../../lib.ts";
import { dateOf, marketKind } from "../../market/index.ts";

const amount = z.string();
const belonging = { id: z.string(), owner: z.string(), accountId: z.string() };

/** Why an order was placed. It stays with the order and with its trade. */
const motive = z.object({
  rationale: z.string(),
  taskId: z.string().optional(),
  sources: z.array(z.object({ url: z.string(), title: z.string() })).optional(),
});
export type Motive = z.infer<typeof motive>;

const fill = z.object({
  quantity: amount,
  price: amount,
  total: amount,
  time: z.number(),
  source: z.string(),
});

/** What a rebalance needs to be sized again when it fills. */
const plan = z.object({
  /**
   * Its targets and the holdings that it sells. A frozen symbol counts toward the value but may not trade.
   */
  legs: z.array(z.object({ symbol: z.string(), weight: z.number(), isFrozen: z.boolean().optional() })),
  /** The dollars that were counted against its task's limits when it was placed. */
  counted: z.object({ buy: amount, sell: amount }),
  isApproved: z.boolean().optional(),
  /**
   * Cash that has moved since it could first fill. If its prices come late, it is sized without what came
   * after them.
   */
  cashMoves: z.array(z.object({ time: z.number(), cash: amount })).optional(),
});

export const orderSchema = motive.extend({
  ...belonging,
  /** As of when it was last saved. The account may have been renamed since. */
  accountName: z.string(),
  status: z.enum(["filled", "open", "awaiting_approval", "rejected", "cancelled"]),
  side: z.enum(["buy", "sell"]),
  symbol: z.string(),
  name: z.string().optional(),
  /** An accepted order has one of these two, and a sale always has a quantity. */
  quantity: amount.optional(),
  amount: amount.optional(),
  limitPrice: amount.optional(),
  stopPrice: amount.optional(),
  /** On a trailing stop, whose `stopPrice` rises with the market. */
  trailPercent: amount.optional(),
  /** On a bracket's buy: the prices of the exits that its fill opens. */
  takeProfit: amount.optional(),
  stopLoss: amount.optional(),
  /** On a bracket's exit: the id of the buy, and the end of the bar within which that filled. */
  exitOf: z.string().optional(),
  enteredBy: z.number().optional(),
  /** On each order of a rebalance: the id of its first order, which alone has the `plan`. */
  planId: z.string().optional(),
  plan: plan.optional(),
  /** The ids of a bracket's exits, or of a plan's other orders. */
  ledTo: z.array(z.string()).optional(),
  placedAt: z.number(),
  changedAt: z.number().optional(),
  /** Someone other than its task has changed it, so cancelling a task does not cancel it. */
  outlivesTask: z.boolean().optional(),
  /** The latest known price when it was placed. A split after that time changes its quantity and prices. */
  quoted: z.object({ price: z.number().optional(), at: z.number() }).optional(),
  /** The cash that a waiting buy holds back. */
  reserved: amount.optional(),
  /** The most that a waiting buy may cost under the owner's cap on a position, if the price opens higher. */
  ceiling: amount.optional(),
  /**
   * For a task's waiting buy or plan: the dollars still unused under each of the task's limits, by their ids.
   */
  leeway: z.record(z.string(), amount).optional(),
  /** Only prices from `barsFrom` up to `cancelledAt` can fill it. Settlement moves `barsFrom` forward. */
  barsFrom: z.number().optional(),
  cancelledAt: z.number().optional(),
  fillsAfter: z.number().optional(),
  /** When it lapses if the owner has not approved it, and when it expires if it has not filled. */
  expiresAt: z.number().optional(),
  goodUntil: z.number().optional(),
  reason: z.string().optional(),
  fill: fill.optional(),
});
export type Order = z.infer<typeof orderSchema>;

/** One line of the ledger. Its profit is not stored, since it follows from `cash + cost = flow + profit`. */
export const entrySchema = motive.partial().extend({
  ...belonging,
  sequence: z.number(),
  time: z.number(),
  type: z.enum([
    "buy",
    "sell",
    "dividend",
    "split",
    "deposit",
    "withdrawal",
    "import",
    "adjustment",
    "reset",
  ]),
  /** The change in cash. */
  cash: amount,
  /** Value moved in or out that is no gain or loss, such as a deposit or a move between two holdings. */
  flow: amount.optional(),
  /** The current prices at a deposit or a withdrawal, by symbol. One that had none is left out. */
  prices: z.record(z.string(), z.number()).optional(),
  /** Older transfers store the account's value just before them in place of `prices`. */
  valueBefore: amount.optional(),
  /** The change in one holding and in what it cost. */
  shares: z.object({ symbol: z.string(), name: z.string(), quantity: amount, cost: amount }).optional(),
  price: amount.optional(),
  /** It identifies a dividend whose date the provider later moves. Older entries lack it. */
  perShare: z.number().optional(),
  source: z.string().optional(),
  orderId: z.string().optional(),
  note: z.string().optional(),
});
export type Entry = z.infer<typeof entrySchema>;

/** A symbol that the account holds, has an order for, or held in the last year. */
const positionSchema = z.object({
  symbol: z.string(),
  name: z.string(),
  quantity: amount,
  cost: amount,
  /** The last price seen, adjusted for splits since. It and `pricedAt` are zero until there is one. */
  price: amount,
  pricedAt: z.number(),
  /** The date from which the account has followed it, and the date on which shares last came or went. */
  since: z.string(),
  tradedOn: z.string().optional(),
  /** When its splits and dividends were last found to be in the ledger. */
  checkedAt: z.number(),
  /** A hash of the provider's splits and dividends up to a date, as they were at the last review. */
  reviewed: z.object({ through: z.string(), digest: z.string() }).optional(),
  /** Describes a split that the provider lists but the prices do not show. */
  doubtedSplit: z.string().optional(),
  /** A price that the account saw on a day for which the provider's history now shows a split-sized error. */
  deniedPrice: z.object({ date: z.string(), open: z.number(), close: z.number() }).optional(),
  /** A split that was probably a spin-off, and the shares that it added. */
  oddSplit: z.object({ date: z.string(), factor: z.number(), gained: amount }).optional(),
  /** It has had no price for a week, and the owner has been told. */
  stopped: z.boolean().optional(),
});
export type Position = z.infer<typeof positionSchema>;

const rulesSchema = z.object({
  maxPosition: z.number().optional(),
  maxOrder: amount.optional(),
  maxOrdersPerDay: z.number().optional(),
  paused: z.boolean().optional(),
  approvalAbove: amount.optional(),
  taskLimit: z.number().optional(),
});
export type Rules = z.infer<typeof rulesSchema>;

/** Where the benchmark starts: at a price seen on the date, at the next open, or at the date's close. */
const benchmarkStart = z.object({ date: z.string(), at: z.union([z.number(), z.enum(["open", "close"])]) });
export type BenchmarkStart = z.infer<typeof benchmarkStart>;

/** It holds everything that a read or an order needs, so that neither has to scan the ledger. */
const accountSchema = z.object({
  id: z.string(),
  owner: z.string(),
  name: z.string(),
  /** What its id is derived from, and what tasks, schedules and alerts call it. If absent, it is the name. */
  scope: z.string().optional(),
  isDeleted: z.boolean().optional(),
  /** Set by the first accepted order. */
  market: marketKind.optional(),
  /** The opening or the latest reset. This cash and the entries after `sequence` add up to the balance. */
  start: z.object({
    time: z.number(),
    cash: amount,
    sequence: z.number(),
    benchmark: benchmarkStart.optional(),
  }),
  sequence: z.number(),
  latestEntryAt: z.number(),
  cash: amount,
  /** The starting cash and every flow since. */
  contributed: amount,
  /** All dividends since the start. An account stored in format 1 lacks it until its ledger has been read. */
  dividends: amount.optional(),
  /** What imported holdings had gained over their cost basis as they came in. */
  gainBeforeImport: amount.optional(),
  positions: z.array(positionSchema),
  /** Orders that are open or await approval, oldest first. */
  waiting: z.array(orderSchema),
  /** Cancelled orders that may turn out to have filled, as prices from before the cancel are missing. */
  withdrawn: z.array(orderSchema),
  /** The periods in which trading was paused. Each is kept while it could affect an unsettled order. */
  pauses: z.array(z.object({ from: z.number(), to: z.number().optional() })),
  /** Cash that fills freed at an unknown moment within a bar. Buys may use it from `by`, the bar's end. */
  freedInBars: z.array(z.object({ cash: amount, by: z.number() })).optional(),
  /** When the tick should next look at the account. */
  dueAt: z.number().optional(),
  ordersToday: z.object({ date: z.string(), count: z.number() }).optional(),
  rules: rulesSchema,
  strategy: z.string(),
  strategyVersion: z.number(),
  /** The summary of its performance in the Trader's brief, and the day for which it was made. */
  trackRecord: z.object({ date: z.string(), text: z.string() }).optional(),
  /** The journal has a decision not to trade for it. Until then a brief need not look for one. */
  hasPasses: z.boolean().optional(),
  /** The keys of the latest changes other than orders, so that a commit that runs again does nothing. */
  recentKeys: z.array(z.string()),
});
export type Account = z.infer<typeof accountSchema>;

/** Format 1 kept a week of each holding's history on the account. Format 2 reads it from the ledger. */
function upgradeAccount(record: unknown): Account {
  type OldPosition = Position & { openings: { date: string }[]; lastSplit?: { at: number } };
  const old = record as Omit<Account, "positions"> & { positions: OldPosition[] };
  const positions = old.positions.map(({ openings, lastSplit, ...position }) => ({
    ...position,
    // The stored price was already adjusted for the last split.
    pricedAt: Math.max(position.pricedAt, lastSplit?.at ?? 0),
    since: dateOf(Math.min(old.start.time, position.pricedAt)),
    tradedOn: openings.at(-1)?.date,
  }));
  const inNewShares = (order: Order): Order => {
    const { lastSplit } = old.positions.find(({ symbol }) => symbol === order.symbol) ?? {};
    const wasAdjusted = lastSplit && lastSplit.at > order.placedAt;
    return wasAdjusted ? { ...order, quoted: { at: lastSplit.at } } : order;
  };
  const pauses = old.rules.paused ? [{ from: 0 }] : [];
  return { ...old, positions, waiting: old.waiting.map(inNewShares), withdrawn: [], pauses };
}

export const accountRecords = defineCollection({
  name: "accounts",
  version: 2,
  schema: accountSchema,
  upgrade: upgradeAccount,
  indexes: {
    owner: (account) => [account.owner, account.isDeleted ? "" : account.name.toLowerCase()],
    due: (account) => (account.dueAt === undefined ? undefined : [account.dueAt]),
  },
});

export const orderRecords = defineCollection({
  name: "orders",
  version: 1,
  schema: orderSchema,
  indexes: { owner: (order) => [order.owner, order.accountId, order.placedAt] },
});

export const isTrade = ({ type }: Entry) => type === "buy" || type === "sell";

/** All the orders of a plan, or undefined if there is no such plan. */
export async function readPlan(reader: Reader, planId: string): Promise<Order[] | undefined> {
  const lead = await reader.get(orderRecords, planId);
  const others = await Promise.all((lead?.ledTo ?? []).map((id) => reader.get(orderRecords, id)));
  return lead && [lead, ...others.flatMap((order) => order ?? [])];
}

export const ledgerRecords = defineCollection({
  name: "ledger",
  version: 1,
  schema: entrySchema,
  indexes: {
    owner: (entry) => [entry.owner, entry.accountId, entry.sequence],
    time: (entry) => [entry.accountId, entry.time, entry.sequence],
    trades: (entry) => (isTrade(entry) ? [entry.accountId, entry.sequence] : undefined),
    symbolTrades: (entry) =>
      isTrade(entry) ? [entry.accountId, entry.shares?.symbol ?? "", entry.sequence] : undefined,
  },
});

const strategySchema = z.object({
  ...belonging,
  version: z.number(),
  strategy: z.string(),
  time: z.number(),
  taskId: z.string().optional(),
});
export type StrategyVersion = z.infer<typeof strategySchema>;

export const strategyRecords = defineCollection({
  name: "strategies",
  version: 1,
  schema: strategySchema,
  indexes: { owner: (record) => [record.owner, record.accountId, record.version] },
});
