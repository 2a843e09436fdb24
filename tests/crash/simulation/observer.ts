import {
  isFinished,
  type Step,
  stepRecords,
  type Task,
  taskRecords,
} from "../../../functions/engine/records.ts";
import { budgets } from "../../../functions/plugins/keys/purse.ts";
import { sum } from "../../../functions/plugins/market/decimal.ts";
import {
  type Entry,
  ledgerRecords,
  type Order,
  orderRecords,
} from "../../../functions/plugins/trading/ledger/records.ts";
import type { Transaction } from "../../../functions/store/store.ts";
import { recordsPut } from "../writes.ts";
import type { CommitKind } from "./faults.ts";
import { isWithin } from "./plans.ts";
import { INVESTOR, WholePlans } from "./whole-plans.ts";
import type { World } from "./world.ts";

export interface Commit {
  kind: CommitKind;
  tasks: Task[];
  steps: Step[];
  entries: Entry[];
  orders: Order[];
}

/** Sees every commit, and checks what must hold at each moment and not only in the end. */
export class Observer {
  /** In the order in which they were accepted. */
  readonly tasks = new Map<string, Task>();
  readonly entries: Entry[] = [];
  /** By their labels. */
  readonly orders = new Map<string, Order>();
  /** How often each task's lease has been taken from a worker since its last step was stored. */
  readonly takeovers = new Map<string, number>();
  readonly wholePlans: WholePlans;
  readonly #steps = new Map<string, Step>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
    this.wholePlans = new WholePlans(world);
  }

  /** What a transaction would commit; nothing if it leaves tasks, orders and budgets alone. */
  inspect(tx: Transaction): Commit | undefined {
    const written = {
      tasks: recordsPut(tx, taskRecords),
      steps: recordsPut(tx, stepRecords),
      entries: recordsPut(tx, ledgerRecords),
      orders: recordsPut(tx, orderRecords),
    };
    if (recordsPut(tx, budgets).length) return { ...written, kind: "budget" };
    if (Object.values(written).every((records) => records.length === 0)) return undefined;
    return { ...written, kind: this.#kindOf(written) };
  }

  committed(commit: Commit): void {
    if (commit.orders.some(({ accountName }) => accountName === INVESTOR)) {
      this.wholePlans.committed(commit);
      this.entries.push(...commit.entries);
    } else {
      for (const entry of commit.entries) this.#filled(entry);
      for (const order of commit.orders) this.#orderStored(order);
    }
    this.#world.payments.committing(commit);
    for (const step of commit.steps) this.#stepStored(step);
    for (const task of commit.tasks) this.#taskStored(task, commit.kind);
    for (const task of commit.tasks) {
      if (task.status !== "running") continue;
      if (task.overtakes && !this.#firstOnThread(task)) {
        this.#world.faults.saw("overtook a waiting task");
        const hasActed = task.work.children.length + task.work.receipts.length > 0;
        this.#world.check(!hasActed, `${task.message} acted out of turn on its thread`);
        continue;
      }
      this.#world.check(this.#firstOnThread(task), `${task.message} ran out of turn on its thread`);
    }
  }

  #kindOf(written: Omit<Commit, "kind">): CommitKind {
    const some = (test: (task: Task, before: Task) => boolean) =>
      written.tasks.some((task) => this.tasks.has(task.id) && test(task, this.tasks.get(task.id)!));
    if (written.orders.some(({ status }) => status === "cancelled")) return "cancel";
    if (written.orders.length) return "trade";
    if (written.tasks.some((task) => !task.parentId && !this.tasks.has(task.id))) return "accept";
    if (some((task, before) => task.status === "cancelled" && !isFinished(before))) return "cancel";
    if (some((task, before) => isFinished(task) && !isFinished(before))) return "end";
    if (some((task, before) => JSON.stringify(task.approvals) !== JSON.stringify(before.approvals)))
      return "approval";
    if (some((task, before) => task.waitingFor.length > before.waitingFor.length)) return "park";
    if (some((task, before) => before.holder !== null && task.holder === null)) return "yield";
    if (written.steps.length) return "step";
    return some((task, before) => task.epoch > before.epoch) ? "claim" : "renewal";
  }

  #filled(entry: Entry): void {
    const twice = this.entries.some(({ rationale }) => rationale === entry.rationale);
    this.#world.check(!twice, `${entry.rationale} filled twice`);
    const task = this.tasks.get(entry.taskId ?? "");
    this.#world.check(!task?.finishedAt, `${entry.rationale} filled after its task was ${task?.status}`);
    this.entries.push(entry);
  }

  #orderStored(order: Order): void {
    const { id } = this.orders.get(order.rationale) ?? order;
    this.#world.check(id === order.id, `${order.rationale} was placed twice`);
    if (order.status === "cancelled") this.#world.faults.saw("open order withdrawn by a cancel");
    this.orders.set(order.rationale, order);
    this.#checkMandate(order);
  }

  #checkMandate({ rationale, status, amount }: Order): void {
    const job = rationale.split(".")[0]!;
    const standing = [...this.orders.values()].filter(
      (other) => isWithin(other.rationale, job) && (other.status === "filled" || other.status === "open"),
    );
    const total = sum(standing.map((other) => other.amount ?? 0));
    const allowed = this.#world.allowed.get(job) ?? 1000;
    this.#world.check(total.lte(allowed), `${job} has ordered $${total}, and may order $${allowed}`);
    const twins = standing.filter((other) => other.amount === amount);
    this.#world.check(twins.length <= 1, `${rationale} repeats an order of its job`);
    if (status === "rejected") this.#world.faults.saw("order past its allow");
  }

  #stepStored(step: Step): void {
    const before = this.#steps.get(step.id);
    const kept = before?.calls.every((call, position) => {
      const now = step.calls[position];
      // An action's reply replaces the result that was committed with its effect.
      const text = (result: typeof call.result) =>
        call.name === "PlaceOrder" ? result?.finishedAt : result?.text;
      return now?.id === call.id && (!call.result || text(now.result) === text(call.result));
    });
    this.#world.check(kept ?? true, `a stored reply or result of the ${step.agent} was overwritten`);
    this.#steps.set(step.id, step);
  }

  #taskStored(task: Task, kind: CommitKind): void {
    const { faults } = this.#world;
    const before = this.tasks.get(task.id);
    if (before && isFinished(before)) {
      const outcome = ({ status, finishedAt, response }: Task) => `${status} ${finishedAt} ${response}`;
      this.#world.check(outcome(task) === outcome(before), `${task.message} changed after it had ended`);
    } else if (before && task.status === "cancelled") {
      if (!this.#firstOnThread(before)) faults.saw("cancelled behind another task");
      else if (before.waitingFor.length) faults.saw("cancelled while parked");
      else faults.saw(before.holder ? "cancelled while running" : "cancelled while runnable");
    } else if (isFinished(task) && this.tasks.get(task.parentId ?? "")?.status === "completed") {
      faults.saw("child outlived its parent");
    }
    if (before && task.work.stepCount > before.work.stepCount) this.takeovers.delete(task.id);
    if (kind === "claim" && before?.holder)
      this.takeovers.set(task.id, (this.takeovers.get(task.id) ?? 0) + 1);
    this.tasks.set(task.id, task);
    if (!before && !this.#firstOnThread(task)) faults.saw("queued on a busy thread");
  }

  #firstOnThread({ id, threadId }: Task): boolean {
    return this.tasks.values().find((task) => task.threadId === threadId && !isFinished(task))?.id === id;
  }
}
