// What must be true once the faults have stopped and the work has come to rest.

import { OPERATOR } from "../../../functions/actions/action.ts";
import { DEFAULT_NOTICES } from "../../../functions/engine/notices.ts";
import { isFinished, type Task, taskRecords, threadRecords } from "../../../functions/engine/records.ts";
import { usedOf } from "../../../functions/engine/usage.ts";
import { slots } from "../../../functions/plugins/keys/slots.ts";
import { dayCounter, readCounter } from "../../../functions/plugins/keys/spending.ts";
import { sum } from "../../../functions/plugins/market/decimal.ts";
import { accountRecords, ledgerRecords } from "../../../functions/plugins/trading/ledger/records.ts";
import { STORE_DOWN } from "./faulty-store.ts";
import { answerTo } from "./network.ts";
import { isWithin, type Move } from "./plans.ts";
import type { World } from "./world.ts";

const EVERYTHING = { limit: 1000 };

export async function audit(world: World): Promise<void> {
  const { database, outsideCalls } = world;
  const stored = (await database.scan(taskRecords, EVERYTHING)).records;
  const byMessage = new Map(stored.map((task) => [task.message, task]));
  world.check(byMessage.size === stored.length, "one message became two tasks");
  world.check(new Set(outsideCalls).size === outsideCalls.length, "an outside call was made twice");
  for (const task of stored) {
    auditOutcome(world, task);
    if (task.status !== "completed") continue;
    for (const move of world.plans.get(task.message)!.moves) {
      const told = world.told.get(move.label) ?? "nothing";
      const subject = byMessage.get("sent" in move ? `${task.message}.${move.sent}` : move.label);
      world.check(toldTheTruth(world, move, told, subject), `${move.label} (${move.kind}) was told ${told}`);
    }
  }
  for (const { queue } of (await database.scan(threadRecords, EVERYTHING)).records) {
    world.check(queue.length === 0, "a thread is still busy");
  }
  await auditBooks(world);
  await auditCharges(world, stored);
}

/** A task completes, as it would with no faults, unless it has a good reason not to. */
function auditOutcome(world: World, task: Task): void {
  const { message, status, error } = task;
  const { faults, observer, plans } = world;
  const outcome = `${message} is ${status}${error ? ` (${error.code}: ${error.message})` : ""}`;
  if (status === "cancelled") {
    const asked = plans.entries().some(([other, plan]) => plan.cancelAsked && isWithin(message, other));
    world.check(asked, `${outcome}, which nobody asked for`);
  } else if (error?.code === "worker_lost") {
    faults.saw("failed as worker_lost");
    world.check((observer.takeovers.get(task.id) ?? 0) >= 4, `${outcome} before its fifth lease had expired`);
  } else if (error?.code === "limit_reached") {
    faults.saw("stopped by the key's budget");
    world.check(world.tokenBudget !== undefined, `${outcome} with no budget to reach`);
  } else if (error?.code.startsWith("model_")) {
    faults.saw("failed after model retries");
    world.check(plans.get(message)!.modelFaults >= 6, `${outcome} before its sixth attempt`);
  } else world.check(task.response === answerTo(message) && status === "completed", outcome);
}

function toldTheTruth(world: World, move: Move, told: string, subject: Task | undefined): boolean {
  const { faults, observer, outsideCalls } = world;
  const endOfSubject = () =>
    subject !== undefined &&
    isFinished(subject) &&
    told.includes(subject.response ?? `"status":"${subject.status}"`);
  switch (move.kind) {
    case "own order":
    case "buy":
    case "repeat": {
      if (move.kind === "own order") faults.saw("hosted agent's own order");
      if (move.kind === "repeat" && told.includes("already placed")) {
        faults.saw("order repeated by a model");
        return told.includes('"status":"filled"') && !observer.orders.has(move.label);
      }
      // A repeat of an order that was never placed is the first of its kind.
      const status = observer.orders.get(move.label)?.status;
      const mayBeRejected = world.allowed.has(move.label.split(".")[0]!);
      return (
        told.includes(status ? `"status":"${status}"` : STORE_DOWN) &&
        (status !== "rejected" || mayBeRejected)
      );
    }
    case "rebalance":
    case "bracket": {
      const [first] = observer.wholePlans.ordersOf(move.label);
      return first ? /"status":"(filled|awaiting_approval)"/.test(told) : told.includes(STORE_DOWN);
    }
    case "limit order":
      if (observer.orders.get(move.label)?.status === "rejected") return told.includes('"status":"rejected"');
      return told.includes(observer.orders.get(move.label)?.id ?? STORE_DOWN);
    case "payment":
      return world.payments.toldTheTruth(move.label, told);
    case "outside":
      if (!told.includes(DEFAULT_NOTICES.unknownOutcome())) return outsideCalls.includes(move.label);
      faults.saw("outside call's outcome unknown");
      return true;
    case "handoff":
      faults.saw("handoff link");
      return told === DEFAULT_NOTICES.handedOff(move.to);
    case "message":
      faults.saw("message link");
      return subject !== undefined && told.includes(subject.id);
    case "tool":
      faults.saw("tool link");
      return endOfSubject();
    default:
      if (move.kind === "cancel" && subject?.status === "cancelled") faults.saw("cancelled by an agent");
      return endOfSubject();
  }
}

async function auditBooks(world: World): Promise<void> {
  const { database, observer } = world;
  const ledger = (await database.scan(ledgerRecords, EVERYTHING)).records;
  world.check(ledger.length === observer.entries.length, "a ledger entry was overwritten");
  for (const account of (await database.scan(accountRecords, EVERYTHING)).records) {
    const own = ledger.filter(({ accountId }) => accountId === account.id);
    const cash = sum(own.map((entry) => entry.cash)).plus(account.start.cash);
    world.check(cash.eq(account.cash), `the ledger sums to $${cash}, and the account has $${account.cash}`);
    for (const { symbol, quantity } of account.positions) {
      const shares = sum(own.map((entry) => (entry.shares?.symbol === symbol ? entry.shares.quantity : 0)));
      world.check(
        shares.eq(quantity),
        `the ledger sums to ${shares} ${symbol}, and the account has ${quantity}`,
      );
    }
  }
}

async function auditCharges(world: World, stored: readonly Task[]): Promise<void> {
  const used = stored.reduce((total, { work }) => total + usedOf("tokens", work.usage), 0);
  const { tokens } = (await readCounter(world.database, dayCounter(OPERATOR, world.timeline.now()))).own;
  world.check(tokens === used, `the tasks used ${used} tokens, and their key was charged ${tokens}`);
  const billed = world.billedCalls.reduce((total, call) => total + call, 0);
  const budget = world.tokenBudget ?? Number.POSITIVE_INFINITY;
  const margin = Math.max(budget / 10, ...world.billedCalls);
  world.check(billed <= budget + margin, `${billed} tokens were billed against a budget of ${budget}`);
  const held = (await world.database.scan(slots, EVERYTHING)).records.length;
  world.check(held === 0, `${held} tasks still count as unfinished for their key`);
}
