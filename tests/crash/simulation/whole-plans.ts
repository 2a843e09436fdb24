// What must hold of rebalances and brackets at every commit: none is half applied, and none is doubled.
import type { Order } from "../../../functions/plugins/trading/ledger/records.ts";
import type { Commit } from "./observer.ts";
import type { World } from "./world.ts";

/** The name of the account, and the job, in which plans are tried. */
export const INVESTOR = "investor";

export class WholePlans {
  readonly #orders = new Map<string, Order>();
  readonly #filled = new Set<string | undefined>();
  readonly #world: World;

  constructor(world: World) {
    this.#world = world;
  }

  ordersOf(label: string): Order[] {
    return [...this.#orders.values()].filter(({ rationale }) => rationale === label);
  }

  committed({ orders, entries }: Commit): void {
    for (const order of orders) this.#orders.set(order.id, order);
    for (const { orderId, rationale } of entries) {
      this.#world.check(!this.#filled.has(orderId), `an order of ${rationale} filled twice`);
      this.#filled.add(orderId);
    }
    for (const [label, together] of Map.groupBy(this.#orders.values(), ({ rationale }) => rationale)) {
      const statuses = together.map(({ status }) => status).join();
      const isBooked = ({ id, status }: Order) => this.#filled.has(id) === (status === "filled");
      this.#world.check(together.every(isBooked), `the orders of ${label} and the ledger disagree`);
      // A bracket is its buy, its stop loss and its take-profit.
      const whole = together[0]!.planId ? /^(\w+),\1,\1$/ : /^filled,(open,open|cancelled,filled)$/;
      this.#world.check(whole.test(statuses), `${label} is half applied or doubled: ${statuses}`);
    }
  }
}
