// A caller with an account of its own, in which it or its Trader places brackets and a rebalance.
import { Caller } from "./caller.ts";
import type { Cluster } from "./cluster.ts";
import { bracketOf, rebalanceOf } from "./network.ts";
import { INVESTOR } from "./whole-plans.ts";
import type { World } from "./world.ts";

const [REBALANCE, BRACKET] = [`${INVESTOR}.0`, `${INVESTOR}.1`];

export class Investor {
  readonly #world: World;
  readonly #caller: Caller;
  #wasApproved = false;

  constructor(world: World, cluster: Cluster) {
    this.#world = world;
    this.#caller = new Caller(world, cluster, INVESTOR);
  }

  async run(): Promise<void> {
    const { dice, faults } = this.#world;
    await this.#send("OpenAccount", { account: INVESTOR }, "account");
    const needsApproval = dice.chance(0.5);
    if (needsApproval) await this.#send("SetRules", { account: INVESTOR, approval_above: 4000 }, "account");
    await this.#send(
      "PlaceOrder",
      { account: INVESTOR, side: "buy", ...bracketOf(`${INVESTOR}.own`) },
      "order_id",
    );
    await this.#takeProfit(`${INVESTOR}.own`);
    if (dice.chance(0.5)) await this.#askTrader();
    else {
      faults.saw("rebalance by a caller");
      const plan = await this.#send(
        "Rebalance",
        { account: INVESTOR, ...rebalanceOf(REBALANCE) },
        "rebalance_id",
      );
      this.#world.check(
        plan.status === this.#statusOf(REBALANCE),
        `${REBALANCE} was answered ${plan.status}`,
      );
    }
    if (this.#statusOf(REBALANCE) === "awaiting_approval") await this.#decide();
  }

  /** Once all work has ended. */
  async review(): Promise<void> {
    const { holdings, total_value } = await this.#caller.insist("GetAccount", { account: INVESTOR });
    const worth = (symbol: string) => Number(holdings.find((one: any) => one.symbol === symbol)?.value ?? 0);
    const status = this.#statusOf(REBALANCE);
    // A bracket that was bought while the plan awaited approval is no part of the value that it divides.
    const divided = total_value - (this.#wasApproved ? worth(bracketOf(BRACKET).symbol) : 0);
    for (const { symbol, weight } of rebalanceOf(REBALANCE).targets) {
      const isRight = Math.abs(worth(symbol) / divided - (status === "filled" ? weight : 0)) < 0.005;
      this.#world.check(isRight, `the rebalance is ${status}, and ${symbol} is worth $${worth(symbol)}`);
    }
  }

  async #askTrader(): Promise<void> {
    const moves = [
      { kind: "rebalance", label: REBALANCE },
      { kind: "bracket", label: BRACKET },
    ] as const;
    this.#world.plans.set(INVESTOR, { moves: [...moves], modelFaults: 0, cancelAsked: false });
    const message = { account: INVESTOR, recipient: "Trader", message: INVESTOR, allow: { buy: 9900 } };
    let task = await this.#send("SendMessage", { ...message, wait_seconds: 0 }, "task_id");
    while (task.task_id && !task.finished_at)
      task = await this.#caller.insist("GetResponse", { task_id: task.task_id });
    if (this.#statusOf(REBALANCE)) this.#world.faults.saw("rebalance by a task");
  }

  async #takeProfit(label: string): Promise<void> {
    const exit = this.#world.observer.wholePlans.ordersOf(label).find(({ limitPrice }) => limitPrice);
    const sale = await this.#send("ChangeOrder", { order_id: exit?.id, limit_price: 2 }, "order_id");
    this.#world.check(sale.status === "filled", `the take-profit of ${label} is ${JSON.stringify(sale)}`);
    this.#world.faults.saw("bracket closed by an exit");
  }

  async #decide(): Promise<void> {
    const { dice, faults, observer } = this.#world;
    const approves = dice.chance(0.7);
    this.#wasApproved = approves;
    const { id } = dice.pick(observer.wholePlans.ordersOf(REBALANCE));
    await this.#send(approves ? "ApproveOrder" : "CancelOrder", { order_id: id }, "order_id");
    faults.saw(approves ? "rebalance approved" : "rebalance declined");
    const status = this.#statusOf(REBALANCE);
    this.#world.check(
      status === (approves ? "filled" : "cancelled"),
      `${REBALANCE} is ${status} after its decision`,
    );
  }

  #statusOf(label: string) {
    return this.#world.observer.wholePlans.ordersOf(label)[0]?.status;
  }

  #send(action: string, input: object, idField: string) {
    return this.#caller.sendOnce(action, input, `${INVESTOR} ${action}`, idField);
  }
}
