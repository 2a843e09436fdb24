import { defineCollection, z } from "../../../lib.ts";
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

export const orderSchema = motive.extend({
  ...belonging,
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
  placedAt: z.number(),
  /** The latest price that was known as it was placed. A split after that time changes its terms. */
  quoted: z.object({ price: z.number().optional(), at: z.number() }).optional(),
  /** The cash that a waiting buy holds back. */
  reserved: amount.optional(),
  /** The most that the owner's cap on a position lets a buy cost, should it open higher. */
  ceiling: amount.optional(),
  /** What is left, after all its orders, of each total that a task's waiting buy counts against. */
  leeway: z.record(z.string(), amount).optional(),
  /** Only a price from this time or later can fill it, and none from after `cancelledAt`. */
  barsFrom: z.number().optional(),
  cancelledAt: z.number().optional(),
  fillsAfter: z.number().optional(),
  expiresAt: z.number().optional(),
  reason: z.string().optional(),
  fill: fill.optional(),
});
export type Order = z.infer<typeof orderSchema>;

/** One line of the ledger. It balances: `cash + cost = flow + profit`, where the profit is implied. */
const entrySchema = motive.partial().extend({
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
  /** Value that came from outside the account or from another holding, or left for there. */
  flow: amount.optional(),
  /** The current prices at a deposit or a withdrawal, by symbol. One that had none is left out. */
  prices: z.record(z.string(), z.number()).optional(),
  /** What older transfers have in place of `prices`: the account's value just before. */
  valueBefore: amount.optional(),
  /** The change in one holding and in what it cost. */
  shares: z.object({ symbol: z.string(), name: z.string(), quantity: amount, cost: amount }).optional(),
  price: amount.optional(),
  /** A dividend's amount for each share, by which it is known if its date moves. Older ones lack it. */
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
  /** The last price seen, per share as they are now. Both are zero until there has been one. */
  price: amount,
  pricedAt: z.number(),
  /** The date from which the account has followed it, and the date on which shares last came or went. */
  since: z.string(),
  tradedOn: z.string().optional(),
  /** When its splits and dividends were last found to be in the ledger. */
  checkedAt: z.number(),
  /** The listed actions up to a date that were then held against the ledger. */
  reviewed: z.object({ through: z.string(), digest: z.string() }).optional(),
  /** A listed split that its prices do not show, in words. */
  doubtedSplit: z.string().optional(),
  /** A price that the account saw, and that the provider's history has since been rewritten to deny. */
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

/** Where the benchmark starts: at a price seen on the date, at the first open from it, or at its close. */
const benchmarkStart = z.object({ date: z.string(), at: z.union([z.number(), z.enum(["open", "close"])]) });
export type BenchmarkStart = z.infer<typeof benchmarkStart>;

/** All that a read or an order needs, so that neither ever scans the ledger. */
const accountSchema = z.object({
  id: z.string(),
  owner: z.string(),
  name: z.string(),
  /** Set by the first accepted order. */
  market: marketKind.optional(),
  /** The opening or the latest reset: the ledger's entries after `sequence` lead from here to the balance. */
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
  /** All dividends since the start. An account of the first format lacks it until its ledger is read. */
  dividends: amount.optional(),
  /** What imported holdings had gained over their cost basis as they came in. */
  gainBeforeImport: amount.optional(),
  positions: z.array(positionSchema),
  /** Orders that are open or await approval, oldest first. */
  waiting: z.array(orderSchema),
  /** Orders that were cancelled before the prices up to that moment were known, which may have filled them. */
  withdrawn: z.array(orderSchema),
  /** When trading was paused, as far back as an order may still be settled. */
  pauses: z.array(z.object({ from: z.number(), to: z.number().optional() })),
  /** Cash that recent fills set free at an unknown moment within a bar, and when that bar ends. */
  freedInBars: z.array(z.object({ cash: amount, by: z.number() })).optional(),
  /** When the tick should next look at the account. */
  dueAt: z.number().optional(),
  ordersToday: z.object({ date: z.string(), count: z.number() }).optional(),
  rules: rulesSchema,
  strategy: z.string(),
  strategyVersion: z.number(),
  /** The summary of its performance in the Trader's brief, and the day for which it was made. */
  trackRecord: z.object({ date: z.string(), text: z.string() }).optional(),
  /** The keys of the latest changes other than orders, so that a commit that runs again does nothing. */
  recentKeys: z.array(z.string()),
});
export type Account = z.infer<typeof accountSchema>;

/** The first format kept a week of each holding's past, where the ledger is now read. */
function upgradeAccount(record: unknown): Account {
  type OldPosition = Position & { openings: { date: string }[]; lastSplit?: { at: number } };
  const old = record as Omit<Account, "positions"> & { positions: OldPosition[] };
  const positions = old.positions.map(({ openings, lastSplit, ...position }) => ({
    ...position,
    // Its price is in the shares of its last split.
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
    owner: (account) => [account.owner, account.name.toLowerCase()],
    due: (account) => (account.dueAt === undefined ? undefined : [account.dueAt]),
  },
});

export const orderRecords = defineCollection({
  name: "orders",
  version: 1,
  schema: orderSchema,
  indexes: { owner: (order) => [order.owner, order.accountId, order.placedAt] },
});

export const ledgerRecords = defineCollection({
  name: "ledger",
  version: 1,
  schema: entrySchema,
  indexes: {
    owner: (entry) => [entry.owner, entry.accountId, entry.sequence],
    time: (entry) => [entry.accountId, entry.time, entry.sequence],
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
