// What finished tasks have cost, for people to read. The budgets themselves are held in purse.ts.
import {
  DAY_MS,
  defineTallies,
  derivedId,
  isoTime,
  NO_SPEND,
  type Reader,
  type Spend,
  type Task,
  type Transaction,
} from "../../lib.ts";

/** Firestore takes about one write a second to a document, so each total is spread over several. */
const SHARD_ENDINGS = ["", "-1", "-2", "-3", "-4", "-5", "-6", "-7"];

/** Totals with no names in them. They stay when an owner's data is erased. */
export const spending = defineTallies("spending");

/** Where a running total is kept: the id of a tally, and the suffix of its two fields in that tally. */
export interface Counter {
  id: string;
  suffix: string;
}

/** One tally holds a month's days, so that one read gives both the day and the month. Days are UTC. */
export function dayCounter(keyId: string, nowMs: number): Counter {
  const date = isoTime(nowMs);
  return { id: `${keyId}-${date.slice(0, 7)}`, suffix: date.slice(8, 10) };
}

export const deploymentCounter = (nowMs: number) => dayCounter("deployment", nowMs);

export const guestCounter = (owner: string): Counter => ({ id: `guest-${derivedId(owner)}`, suffix: "" });

export const nextDayStart = (nowMs: number) => nowMs - (nowMs % DAY_MS) + DAY_MS;

/** The counter's own total, and that of its whole tally. */
export async function readCounter(
  reader: Reader,
  { id, suffix }: Counter,
): Promise<{ own: Spend; whole: Spend }> {
  const shards = await Promise.all(SHARD_ENDINGS.map((ending) => reader.get(spending, id + ending)));
  const [own, whole] = [{ ...NO_SPEND }, { ...NO_SPEND }];
  for (const [field, amount] of shards.flatMap((shard) => Object.entries(shard?.totals ?? {}))) {
    const unit = field.startsWith("dollars") ? "dollars" : "tokens";
    whole[unit] += amount;
    if (field === unit + suffix) own[unit] += amount;
  }
  return { own, whole };
}

export function chargeTask(tx: Transaction, task: Task, { dollars, tokens }: Spend, nowMs: number): void {
  if (dollars + tokens === 0) return;
  const ending = SHARD_ENDINGS[Number.parseInt(task.id.slice(-2), 16) % SHARD_ENDINGS.length] ?? "";
  for (const { id, suffix } of [dayCounter(task.keyId, nowMs), deploymentCounter(nowMs)]) {
    tx.increment(spending, id + ending, { [`dollars${suffix}`]: dollars, [`tokens${suffix}`]: tokens });
  }
}
