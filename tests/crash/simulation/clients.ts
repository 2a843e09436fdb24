import { Caller } from "./caller.ts";
import type { Cluster } from "./cluster.ts";
import { buyOrder } from "./network.ts";
import { isWithin, makePlan } from "./plans.ts";
import type { World } from "./world.ts";

export class Client {
  readonly #world: World;
  readonly #caller: Caller;
  readonly #job: string;
  #taskId: string | undefined;
  #tradesAtCancel: string | undefined;

  constructor(world: World, cluster: Cluster, job: string) {
    this.#world = world;
    this.#job = job;
    this.#caller = new Caller(world, cluster, world.dice.pick(["first", "first", "second"]));
  }

  async run(): Promise<void> {
    const { dice } = this.#world;
    await this.#caller.pause(1000);
    if (dice.chance(0.15)) return this.#placeOrder();
    this.#taskId = await this.#send();
    if (!this.#taskId) return;
    if (dice.chance(0.3)) await this.#cancel();
    let task = await this.#caller.insist("GetResponse", { task_id: this.#taskId });
    while (!task.finished_at) {
      if (task.status === "awaiting_approval") await this.#caller.pause(5000);
      task = await this.#caller.insist("GetResponse", { task_id: this.#taskId });
    }
  }

  /** Once all work has ended. */
  async review(): Promise<void> {
    if (!this.#taskId) return;
    this.#checkReceipts(await this.#caller.insist("GetResponse", { task_id: this.#taskId }), "GetResponse");
    const unchanged = (this.#tradesAtCancel ?? this.#ledger()) === this.#ledger();
    this.#world.check(unchanged, `${this.#job} traded after CancelTask had answered`);
    for (const [label, { status }] of this.#world.observer.orders) {
      const cancelled = this.#tradesAtCancel !== undefined && isWithin(label, this.#job);
      this.#world.check(!cancelled || status !== "open", `${label} is still open after CancelTask`);
    }
  }

  async #placeOrder(): Promise<void> {
    const order = await this.#caller.sendOnce(
      "PlaceOrder",
      { side: "buy", ...buyOrder(this.#job) },
      this.#job,
      "order_id",
    );
    const filled = order.status === "filled" && this.#ledger() === this.#job;
    this.#world.check(filled, `${this.#job} was ${order.status}, and the ledger has [${this.#ledger()}]`);
  }

  async #send(): Promise<string | undefined> {
    const { dice } = this.#world;
    const [action, recipient] = dice.chance(0.3) ? ["Chat", "CEO"] : ["SendMessage", "Trader"];
    makePlan(this.#world, this.#job, recipient);
    const buy = dice.chance(0.4) ? dice.between(20, 70) : undefined;
    if (buy) this.#world.allowed.set(this.#job, buy);
    const input = {
      message: this.#job,
      allow: buy && { buy },
      wait_seconds: 0,
      ...(action === "SendMessage" && { recipient }),
      ...(action === "Chat" && { overtake: dice.chance(0.7) }),
    };
    const task = await (dice.chance(0.75)
      ? this.#caller.sendOnce(action, input, this.#job, "task_id")
      : this.#caller.request(action, input));
    const stored = !task?.task_id || this.#world.observer.tasks.has(task.task_id);
    this.#world.check(stored, `${this.#job} was accepted and not stored`);
    return task?.task_id;
  }

  async #cancel(): Promise<void> {
    const { dice, faults, plans } = this.#world;
    await this.#caller.pause(dice.pick([50, 1000, 8000]));
    plans.get(this.#job)!.cancelAsked = true;
    const task = await this.#caller.insist("CancelTask", { task_id: this.#taskId });
    this.#world.note(`CancelTask answered for ${this.#job}: ${task.status}`);
    if (task.status === "completed") faults.saw("cancelled after its end");
    this.#checkReceipts(task, "CancelTask");
    this.#tradesAtCancel = this.#ledger();
  }

  #checkReceipts(task: { trades: { rationale: string }[] }, action: string): void {
    const shown = task.trades
      .map(({ rationale }) => rationale)
      .sort()
      .join();
    const violation = `${action} showed the trades [${shown}], and the ledger has [${this.#ledger()}]`;
    this.#world.check(shown === this.#ledger(), violation);
  }

  #ledger(): string {
    const labels = this.#world.observer.entries.map(({ rationale = "" }) => rationale);
    return labels
      .filter((label) => isWithin(label, this.#job))
      .sort()
      .join();
  }
}
