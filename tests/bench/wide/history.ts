// Years of one heavy user's trades and tasks, among many other owners. They pass the product's own rules.

import { OPERATOR } from "../../../functions/actions/action.ts";
import { invoke } from "../../../functions/actions/invoke.ts";
import type { PastClock } from "../../../functions/demo/history.ts";
import { NOTE_LIMITS, notebooks } from "../../../functions/plugins/research/notes.ts";
import { accountsService } from "../../../functions/plugins/trading/accounts/service.ts";
import { placeOrder } from "../../../functions/plugins/trading/orders/place.ts";
import { operatorClient, type Runtime } from "../../../functions/runtime/runtime.ts";
import { inParallel } from "../measure.ts";
import { prose, ticker, words } from "./samples.ts";

export const NO_HISTORY = { trades: 0, holdings: 0, tasks: 0, owners: 0, schedules: 0, notes: 0, alerts: 0 };
export type History = typeof NO_HISTORY;
export const DAYS = 500;

export async function fillHistory(runtime: Runtime, clock: PastClock, scale: History): Promise<void> {
  const call = operatorClient(runtime);
  await call("MoveFunds", { amount: 100_000_000 });
  for (const account of ["Agent", "Quiet", "Plans"]) await call("OpenAccount", { account, cash: 1_000_000 });
  for (let day = 0; day < DAYS; day++) {
    clock.skipTo(DAYS - 1 - day);
    const share = (total: number) => {
      const [from, to] = [day, day + 1].map((edge) => Math.ceil((total * edge) / DAYS)) as [number, number];
      return Array.from({ length: to - from }, (_, offset) => from + offset);
    };
    await trade(runtime, share(scale.trades), scale.holdings);
    await Promise.all(share(scale.tasks).map((index) => runTask(runtime, index)));
  }
  await inParallel(scale.owners, 8, (index) => addOwner(runtime, `owner${index}`));
  for (let index = 0; index < scale.schedules; index++) {
    const timing = { cron: `${index} 10 29 2 *`, time_zone: "America/New_York" };
    await call("SetSchedule", { recipient: "Trader", message: `Review ${ticker(index)}.`, ...timing });
  }
  await inParallel(scale.alerts, 8, (index) =>
    call("SetAlert", { symbol: ticker(index % scale.holdings), above: 100_000 + index }),
  );
  await addNotes(runtime, scale.notes);
}

/** Whole notebooks are stored, since saving each note by itself would read all the earlier ones. */
async function addNotes({ platform: { store, clock, newId } }: Runtime, count: number): Promise<void> {
  for (let volume = 0; volume * NOTE_LIMITS.perNotebook < count; volume++) {
    const length = Math.min(NOTE_LIMITS.perNotebook, count - volume * NOTE_LIMITS.perNotebook);
    const notes = Array.from({ length }, () => ({
      id: newId(),
      subject: words(2),
      text: prose(1),
      savedAt: clock.now(),
    }));
    await store.transact((tx) => tx.put(notebooks, { id: newId(), owner: OPERATOR, volume, notes }));
  }
}

/** A day's orders share one commit, which only makes the history quicker to write. */
async function trade({ platform }: Runtime, indexes: number[], holdings: number): Promise<void> {
  const requests = indexes.map((index) => {
    const sells = Math.floor(index / holdings) % 3 === 2;
    return {
      side: sells ? ("sell" as const) : ("buy" as const),
      symbol: ticker(index % holdings),
      quantity: sells ? "0.75" : String(1 + (index % 97) / 64),
      rationale: `Trade ${index}: the position had drifted from its target weight.`,
    };
  });
  const needs = { valuation: false, symbols: requests.map(({ symbol }) => symbol) };
  const { commit, lock } = await platform
    .use(accountsService)
    .change({ owner: OPERATOR }, platform.newId(), needs, (books, facts) => {
      for (const request of requests) {
        const { status, reason } = placeOrder(books, platform.newId(), request, facts);
        if (status !== "filled") throw new Error(`An order did not fill: ${reason}`);
      }
    });
  await platform.store.transact(commit, { lock });
}

/** No task is bound to the heavy account, so nothing has prepared its value series. */
async function runTask(runtime: Runtime, index: number): Promise<void> {
  const common = { message: `Question ${index}: anything to do?`, account: "Agent", wait_seconds: 40 };
  const call = operatorClient(runtime);
  const task = await (index % 2
    ? call<{ status: string }>("Chat", { ...common, conversation_id: "dashboard" })
    : call<{ status: string }>("SendMessage", {
        ...common,
        recipient: "Trader",
        conversation_id: `c${index % 300}`,
      }));
  if (task.status !== "completed") throw new Error(`A task went wrong: ${JSON.stringify(task)}`);
}

async function addOwner(runtime: Runtime, name: string): Promise<void> {
  const { key_id } = await operatorClient(runtime)<{ key_id: string }>("CreateKey", { name });
  const caller = { owner: name, keyId: key_id, role: "owner" } as const;
  const action = runtime.actions.find((known) => known.name === "PlaceOrder")!;
  const order = { side: "buy", symbol: "SPY", amount: 500, rationale: "A start." };
  await invoke(runtime, action, order, { caller, signal: new AbortController().signal });
}
