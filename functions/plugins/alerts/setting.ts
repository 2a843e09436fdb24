// Making and deleting alerts. The action and the agents' tool both come through here, so one set of rules binds them.
import {
  BullpenError,
  type Effect,
  MINUTE_MS,
  type Platform,
  type Reader,
  type Receipt,
  type RunningTask,
  type Transaction,
  withDraft,
} from "../../lib.ts";
import { isGuest } from "../keys/index.ts";
import { findQuote, marketService, priceText, type Quote } from "../market/index.ts";
import { whyUnheard } from "../notify/index.ts";
import type { Errand } from "../schedules/index.ts";
import { countAlert, countId } from "./counts.ts";
import { FIRED_EVENT, firedBy } from "./firing.ts";
import { type Alert, alertRecords, isReached, levelsOf, roundLevel, termsOf } from "./records.ts";
import { following } from "./splits.ts";
import { conditionOf } from "./view.ts";
import { including, renewWatch, saveWatch, watchOn } from "./watches.ts";

/** A page could otherwise have a task use up its owner's limit, or flood the owner's phone. */
const MAX_ALERTS_OF_A_TASK = 50;
/** For this long, an alert that is already true counts as a repeat of the same one that has just fired. */
const REPEAT_MS = 5 * MINUTE_MS;

export interface Condition {
  above?: number | undefined;
  below?: number | undefined;
  change_percent?: number | undefined;
  direction?: "up" | "down" | undefined;
}

interface Request extends Condition {
  id: string;
  owner: string;
  keyId: string;
  symbol: string;
  errand?: Errand | undefined;
  note?: string | undefined;
}

type Context = Platform & { readonly task?: RunningTask | undefined; readonly receipts: readonly Receipt[] };

export const invalid = (message: string) => new BullpenError("invalid_request", message);

/** A shared key's users are strangers to its owner, and an alert would go on after they had left. */
export function refuseGuest(owner: string): void {
  if (isGuest(owner))
    throw new BullpenError("not_allowed", "Alerts need a personal key, and this one is shared.");
}

export async function prepareAlert(context: Context, request: Request): Promise<Effect<Alert>> {
  const { id, owner, keyId, errand, note } = request;
  refuseGuest(owner);
  checkTask(context, request);
  checkCondition(request);
  const market = context.use(marketService);
  const quote = await findQuote(market, request.symbol);
  const { symbol, price, asOf, source } = quote;
  const alert: Alert = {
    id,
    owner,
    keyId,
    createdAt: context.clock.now(),
    market: market.kind,
    symbol,
    start: { price, asOf, source },
    ...levelsFor(request, price),
    splitFactor: 1,
    errand,
    note,
  };
  const isTrue = isReached(levelsOf(alert), price);
  // An alert's task could otherwise set off the next one, without end.
  if (isTrue && context.task?.origin)
    throw invalid(
      `${symbol} is already at $${priceText(price)}, so no alert was set. Say so in your answer.`,
    );
  return {
    lock: countId(owner),
    commit: (tx) => withDraft(tx, (draft) => save(draft, alert, isTrue && quote)),
  };
}

/**
 * An alert outlives the task that sets it, and its message is later read as the owner's own words. So only a task
 * that speaks for the user may write one. Any other can only have the owner told of a price.
 */
function checkTask({ task, receipts }: Context, { errand, note }: Request): void {
  if (task && !task.speaksForUser && (errand || note)) {
    throw new BullpenError(
      "not_allowed",
      "This task may set only an alert that notifies: leave out recipient, message and allow. For more, the user can ask in a message of its own.",
    );
  }
  if (receipts.filter(({ kind }) => kind === "alert").length >= MAX_ALERTS_OF_A_TASK)
    throw new BullpenError("alert_limit", `A task can set ${MAX_ALERTS_OF_A_TASK} alerts.`);
}

function checkCondition({ above, below, change_percent: percent, direction }: Condition): void {
  if ([above, below, percent].filter((one) => one !== undefined).length !== 1)
    throw invalid("Give exactly one of above, below and change_percent. For two levels, set two alerts.");
  if ((above && direction === "down") || (below && direction === "up"))
    throw invalid("direction: leave it out. Use below for a fall to a price, and above for a rise to one.");
  if (percent === undefined) return;
  if (percent < 0 && direction === "up") throw invalid("change_percent: a rise is a positive number.");
  if (percent <= -100 || (percent >= 100 && direction === "down"))
    throw invalid("change_percent: a price cannot fall by 100% or more.");
}

function levelsFor(condition: Condition, price: number): Pick<Alert, "asked" | "percent"> {
  const { above, below, change_percent: signed } = condition;
  if (signed === undefined) return { asked: above ? { above } : { below } };
  const [percent, direction] = [Math.abs(signed), signed < 0 ? "down" : condition.direction];
  const moved = (by: number) => roundLevel(price * (1 + by / 100));
  const asked = {
    ...(direction !== "down" && { above: moved(percent) }),
    ...(direction !== "up" && percent < 100 && { below: moved(-percent) }),
  };
  return { asked, percent };
}

/** `reachedBy` is the price at which the alert is already true, if it is. */
async function save(draft: Transaction, fresh: Alert, reachedBy: Quote | false): Promise<Alert> {
  const committed = await draft.get(alertRecords, fresh.id);
  if (committed) return committed;
  // A model that repeats its call must not double the notice or the trade.
  const query = { prefix: [fresh.owner, termsOf(fresh)], descending: true, limit: 1 };
  const [twin] = (await draft.query(alertRecords, "terms", query)).records;
  if (twin?.fired && reachedBy && fresh.createdAt - twin.fired.at < REPEAT_MS) return twin;

  if (twin && !twin.fired) {
    const updated = { ...twin, keyId: fresh.keyId, errand: fresh.errand };
    draft.put(alertRecords, updated);
    return updated;
  }

  const watch = await watchOn(draft, fresh);
  const alert = reachedBy
    ? firedBy(fresh, reachedBy, fresh.createdAt)
    : following(fresh, watch?.splits ?? []);
  if (!alert.fired) await countAlert(draft, alert, 1);
  await saveWatch(draft, alert, including(watch, alert));
  draft.put(alertRecords, alert);
  return alert;
}

export function deletion(owner: string, id: string): Effect<Alert> {
  const commit = async (draft: Transaction) => {
    const alert = await draft.get(alertRecords, id);
    if (alert?.owner !== owner)
      throw new BullpenError("not_found", "alert_id: there is no such alert. ListAlerts has the ids.");
    draft.delete(alertRecords, id);
    if (!alert.fired) await countAlert(draft, alert, -1);
    await renewWatch(draft, alert, id);
    return alert;
  };
  return { lock: countId(owner), commit: (tx) => withDraft(tx, commit) };
}

export function alertReceipts(alert: Alert): Receipt[] {
  return [{ kind: "alert", id: alert.id, data: { alert_id: alert.id, when: conditionOf(alert) } }];
}

/** Why the owner would not hear of it, if that is so. */
export const whyUnsent = (reader: Reader, owner: string, givesTask: boolean) =>
  whyUnheard(reader, owner, givesTask ? "task.ended" : FIRED_EVENT);
