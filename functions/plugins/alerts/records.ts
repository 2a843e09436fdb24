import { DAY_MS, defineCollection, derivedId, z } from "../../lib.ts";
import { type MarketKind, marketKind } from "../market/index.ts";
import { errandSchema, missSchema } from "../schedules/index.ts";

const FIRED_LIFE_MS = 90 * DAY_MS;

const priceSchema = z.object({ price: z.number(), asOf: z.number(), source: z.string() });

const alertSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** The key that last set it, which pays for its task. */
  keyId: z.string(),
  createdAt: z.number(),
  /** Only this market's prices can fire it, so one that was tried on simulated prices never acts on live ones. */
  market: marketKind,
  symbol: z.string(),
  /** The latest price when it was set. */
  start: priceSchema,
  /** The prices at which it fires, in the shares of `start`. A move in either direction has both. */
  asked: z.object({ above: z.number().optional(), below: z.number().optional() }),
  /** Set if the levels were worked out from a move of this size. */
  percent: z.number().optional(),
  /** How many shares one share at `start` has since become. */
  splitFactor: z.number(),
  /** It gives an agent this task. Without one it notifies its owner, and adds the `note`. */
  errand: errandSchema.optional(),
  note: z.string().optional(),

  fired: priceSchema.extend({ at: z.number() }).optional(),
  /** It has fired, and its notice or its task is still to be made, at this time. */
  dueAt: z.number().optional(),
  taskId: z.string().optional(),
  miss: missSchema.optional(),
});
export type Alert = z.infer<typeof alertSchema>;

/** A symbol on one market. */
export type Listing = { market: MarketKind; symbol: string };

export type Levels = Alert["asked"];

/** Drops the error of binary arithmetic, so that 5% above 100 is 105. */
export const roundLevel = (price: number) => Number(price.toPrecision(10));

/** The prices at which it fires, in today's shares. */
export function levelsOf({ asked: { above, below }, splitFactor }: Alert): Levels {
  return { above: above && roundLevel(above / splitFactor), below: below && roundLevel(below / splitFactor) };
}

export const isReached = ({ above = Infinity, below = 0 }: Levels, price: number) =>
  price >= above || price <= below;

/** The bytes of positive numbers sort as the numbers do. */
export function levelKey(level: number): string {
  const bytes = Buffer.alloc(8);
  bytes.writeDoubleBE(level);
  return bytes.toString("hex");
}

const byLevel = (side: "above" | "below") => (alert: Alert) => {
  const level = levelsOf(alert)[side];
  return level && !alert.fired ? [alert.market, alert.symbol, levelKey(level)] : undefined;
};

/** What makes two alerts the same one. A move is the same if it was asked for on the same day's prices. */
export function termsOf(alert: Alert): string {
  const { market, symbol, percent, asked, start, errand, note } = alert;
  const condition = percent
    ? [percent, Object.keys(asked), Math.floor(start.asOf / DAY_MS)]
    : levelsOf(alert);
  return derivedId(market, symbol, condition, note, errand && { ...errand, allow: undefined });
}

export const alertRecords = defineCollection({
  name: "alerts",
  version: 1,
  schema: alertSchema,
  indexes: {
    owner: (alert) => [alert.owner, alert.createdAt],
    ownerSymbol: (alert) => [alert.owner, alert.symbol, alert.createdAt],
    terms: (alert) => [alert.owner, termsOf(alert), alert.createdAt],
    above: byLevel("above"),
    below: byLevel("below"),
    // One that is still due keeps its symbol watched, so a tick that finds no watch has nothing else to look for.
    start: (alert) =>
      alert.fired && alert.dueAt === undefined ? undefined : [alert.market, alert.symbol, alert.start.asOf],
    due: (alert) => (alert.dueAt === undefined ? undefined : [alert.dueAt]),
  },
  expiresAt: ({ fired, dueAt }) => (fired && dueAt === undefined ? fired.at + FIRED_LIFE_MS : undefined),
});
