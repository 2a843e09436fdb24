import { pino } from "pino";
import { OPERATOR_CALLER } from "../../../functions/actions/action.ts";
import { invoke } from "../../../functions/actions/invoke.ts";
import { sleep } from "../../../functions/core/clock.ts";
import { BullpenError } from "../../../functions/core/errors.ts";
import { derivedId } from "../../../functions/core/ids.ts";
import { createRuntime, type Runtime } from "../../../functions/runtime/runtime.ts";
import { agency } from "./agency.ts";
import { DELIVERY_FAULTS, LEASE_MS } from "./faults.ts";
import { faultyStore } from "./faulty-store.ts";
import { simulatedFetch } from "./network.ts";
import { Life } from "./timeline.ts";
import type { World } from "./world.ts";

const SWEEP_EVERY_MS = 2000;
const UNLIMITED = "1000000000";
const ENV = {
  OPENAI_API_KEY: "simulated",
  OPENAI_BASE_URL: "http://127.0.0.1/v1",
  BULLPEN_MARKET: "simulated",
  BULLPEN_LEASE_SECONDS: String(LEASE_MS / 1000),
  BULLPEN_APPROVAL_HOURS: "0.004",
  BULLPEN_TASK_MODEL_CALLS: UNLIMITED,
  BULLPEN_TASK_TOKENS: UNLIMITED,
  BULLPEN_TASK_DOLLARS: UNLIMITED,
  BULLPEN_TASK_SECONDS: UNLIMITED,
};

/** Servers that share one database and a queue of deliveries. One that crashes is replaced by a new one. */
export class Cluster {
  readonly #world: World;
  readonly #servers = new Map<Life, Runtime>();
  #started = 0;
  /** A simulation of one feature can bring its own agency, and start that feature's background work. */
  agency = agency;
  onStart = (_life: Life, _runtime: Runtime) => {};

  constructor(world: World) {
    this.#world = world;
  }

  async startServer(): Promise<void> {
    const world = this.#world;
    const { dice, faults, timeline } = world;
    const life = new Life(timeline);
    const starting = createRuntime({
      env: { ...ENV, BULLPEN_TOKENS_PER_DAY: world.tokenBudget?.toString() },
      agency: this.agency,
      clock: life,
      store: faultyStore(world, life, `server${++this.#started}`),
      fetch: simulatedFetch(world, life),
      newId: () => derivedId(dice.between(0, 2 ** 32), timeline.now()),
      log: pino(
        { level: "error" },
        { write: (line) => life.death.aborted || this.#logged(JSON.parse(line)) },
      ),
      dispatch: (taskId) => this.#dispatch(taskId),
    });
    const runtime = await timeline.hold(starting);
    this.#servers.set(life, runtime);
    this.onStart(life, runtime);
    life.death.addEventListener("abort", () => {
      this.#servers.delete(life);
      timeline.after(dice.between(50, 3000), () => this.startServer());
    });
    void this.#sweep(life, runtime, this.#started > 2 && !!faults.draw(["live leases taken at a restart"]));
  }

  /** Gives nothing if the outcome is unknown to the caller: a 503, or a server that died. */
  async request(name: string, input: object, conversation: string): Promise<any> {
    const server = this.#anyServer();
    if (!server) return undefined;
    const [life, runtime] = server;
    const action = runtime.actions.find((one) => one.name === name)!;
    const died = sleep(this.#world.timeline, 45_000, life.death).catch(() => {});
    const invocation = { caller: OPERATOR_CALLER, conversation, signal: new AbortController().signal };
    try {
      await Promise.race([died, sleep(life, 1)]);
      return (await Promise.race([died, invoke(runtime, action, input, invocation)]))?.reply;
    } catch (error) {
      if (error instanceof BullpenError && error.code === "unavailable") return undefined;
      if (error instanceof BullpenError && error.code === "limit_reached") return { error };
      throw error;
    }
  }

  /** Resolves when a frozen server has woken, and late deliveries and replies have arrived. */
  awake(): Promise<void> {
    return sleep(this.#world.timeline, 2 * LEASE_MS + 1000);
  }

  stop(): void {
    for (const life of this.#servers.keys()) life.crash();
  }

  async #sweep(life: Life, { engine }: Runtime, takeAllLeases: boolean): Promise<void> {
    const logged = (err: unknown) => this.#logged({ msg: "sweep failed", err });
    if (takeAllLeases) await engine.expireLeases(() => true).catch(logged);
    for (;;) {
      await engine.sweep().catch(logged);
      await sleep(life, SWEEP_EVERY_MS);
    }
  }

  #dispatch(taskId: string): void {
    const { dice, faults, timeline } = this.#world;
    const fault = faults.draw(DELIVERY_FAULTS);
    if (fault === "dispatch failed") throw new BullpenError("unavailable", "The queue is unavailable.");
    const deliver = () => {
      const [life, runtime] = this.#anyServer() ?? [];
      const deadline = new AbortController();
      if (fault === "deadline") life?.after(dice.between(1, 600), () => deadline.abort());
      life?.after(1, () => runtime?.engine.work(taskId, deadline.signal));
    };
    if (fault !== "delivery lost") timeline.after(dice.between(1, 100), deliver);
    if (fault === "delivery doubled") timeline.after(dice.between(1, dice.pick([100, 5000])), deliver);
  }

  #anyServer(): [Life, Runtime] | undefined {
    return this.#servers.size ? this.#world.dice.pick([...this.#servers]) : undefined;
  }

  #logged({ msg, err }: { msg: string; err: any }): void {
    this.#world.check(err?.code === "unavailable", `the server logged "${msg}": ${err?.stack}`);
  }
}
