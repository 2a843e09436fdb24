// One commit marks an alert as fired and stores its notice or its task, so it fires once however many instances see
// the price, and wherever one of them dies.
import {
  derivedId,
  isoTime,
  lines,
  queryBatches,
  type RunningAgency,
  type Transaction,
  withDraft,
} from "../../lib.ts";
import { isRevoked } from "../keys/index.ts";
import { priceText, type Quote } from "../market/index.ts";
import { outboxService } from "../notify/index.ts";
import { KEY_REVOKED, type Miss, type Start, startErrand } from "../schedules/index.ts";
import { countAlert, countId } from "./counts.ts";
import { type Alert, alertRecords, isReached, levelsOf } from "./records.ts";
import { following, type Splits } from "./splits.ts";
import { conditionOf, viewAlert } from "./view.ts";
import { renewWatch } from "./watches.ts";

export const FIRED_EVENT = "alert.fired";
const BATCH = 50;

type Fired = Alert & Required<Pick<Alert, "fired">>;

export function firedBy(alert: Alert, { price, asOf, source }: Quote, now: number): Alert {
  return { ...alert, fired: { price, asOf, source, at: now }, dueAt: now };
}

/** The alert is judged again by its own record, so a watch or an index that is out of date fires nothing. */
export function fire(running: RunningAgency, seen: Alert, quote: Quote, splits: Splits) {
  return advance(running, seen, async (draft, stored) => {
    const alert = following(stored, splits);
    // Another instance may have set it on a newer price than this one has.
    if (alert.fired || quote.asOf < alert.start.asOf || !isReached(levelsOf(alert), quote.price))
      return stored;
    await countAlert(draft, alert, -1);
    return firedBy(alert, quote, running.platform.clock.now());
  });
}

/** Makes the notice or the task of an alert that has fired, unless that is done. */
export const deliver = (running: RunningAgency, seen: Alert) => advance(running, seen, (_, stored) => stored);

/** These were already true when they were set, or a limit has held their task back. */
export async function deliverOverdue(running: RunningAgency): Promise<void> {
  const { store, clock } = running.platform;
  for await (const due of queryBatches(store, alertRecords, "due", { to: clock.now(), limit: BATCH }))
    await Promise.all(due.map((alert) => deliver(running, alert)));
}

/** If the commit fails, the alert stays as it was for the next tick. */
async function advance(
  running: RunningAgency,
  { id, owner }: Alert,
  judge: (draft: Transaction, stored: Alert) => Promise<Alert> | Alert,
): Promise<void> {
  const { store, clock, log } = running.platform;
  const commit = async (draft: Transaction) => {
    const stored = await draft.get(alertRecords, id);
    const alert = stored && (await judge(draft, stored));
    if (!alert?.fired || (alert.dueAt ?? Infinity) > clock.now()) return undefined;
    const after = await carryOut(running, draft, { ...alert, fired: alert.fired, dueAt: undefined });
    draft.put(alertRecords, after);
    if (stored?.fired && after.dueAt === undefined) await renewWatch(draft, after, id);
    return after.taskId;
  };
  try {
    const taskId = await store.transact((tx) => withDraft(tx, commit), {
      lock: countId(owner),
      durable: true,
    });
    if (taskId) await running.engine.dispatch({ id: taskId, owner });
  } catch (err) {
    log.error({ err, alertId: id }, "an alert could not be fired");
  }
}

/** An alert whose task starts sends no notice of its own, because the task's end has one. */
async function carryOut(running: RunningAgency, draft: Transaction, alert: Fired): Promise<Alert> {
  const start = await startTask(running, draft, alert);
  if (start?.outcome === "started") return { ...alert, taskId: start.taskId };
  if (start?.outcome === "postponed") return { ...alert, dueAt: start.tryAt };
  // Whoever held a revoked key no longer gets to put words on the owner's phone.
  const dropsNote = alert.note !== undefined && (await isRevoked(draft, alert.keyId));
  const after = dropsNote
    ? { ...alert, note: undefined, miss: KEY_REVOKED }
    : { ...alert, miss: start?.miss };
  const notice = async () => ({
    title: `Alert: ${conditionOf(after)}`,
    text: lines(newsOf(after), after.note, after.errand && noTask(after.errand.recipient, after.miss)),
    data: await viewAlert(running.agency, after, draft),
  });
  await running.platform
    .use(outboxService)
    .announce(draft, alert.owner, [{ event: FIRED_EVENT, key: alert.id, notice }]);
  return after;
}

const noTask = (recipient: string, miss: Miss | undefined) =>
  `${recipient} did not get its task. ${miss?.reason}`;

async function startTask(
  running: RunningAgency,
  draft: Transaction,
  alert: Fired,
): Promise<Start | undefined> {
  const { id, owner, keyId, errand, fired } = alert;
  if (!errand) return undefined;
  return startErrand(running, draft, {
    owner,
    keyId,
    errand,
    origin: { kind: "alert", id, name: conditionOf(alert) },
    taskId: derivedId("alert", id),
    dueAt: fired.at,
    // The message stays the owner's own words, because a number in it can count as the size of an order.
    additionalInstructions: `The alert "${conditionOf(alert)}" has fired. ${newsOf(alert)}`,
  });
}

function newsOf({ symbol, fired, splitFactor }: Fired): string {
  const price = `${symbol} was at $${priceText(fired.price)} at ${isoTime(fired.asOf)} (${fired.source}).`;
  const shares = Number(splitFactor.toPrecision(6));
  return splitFactor === 1
    ? price
    : `${price} Since the alert was set, splits have made each share ${shares}.`;
}
