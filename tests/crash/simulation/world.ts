import { SqliteStore } from "../../../functions/store/sqlite.ts";
import { Dice } from "./dice.ts";
import { Faults } from "./faults.ts";
import { Observer } from "./observer.ts";
import { Payments } from "./payments.ts";
import type { Plan } from "./plans.ts";
import { Timeline } from "./timeline.ts";

/** All that outlasts a process: the database, the outside world, and the record of the run. */
export class World {
  readonly dice: Dice;
  readonly faults: Faults;
  readonly timeline = new Timeline();
  readonly database = new SqliteStore(":memory:");
  readonly observer = new Observer(this);
  readonly payments = new Payments(this);
  /** By the message of the task that carries each one out. */
  readonly plans = new Map<string, Plan>();
  /** What the model was told of each call, by the call's label. */
  readonly told = new Map<string, string>();
  /** The labels of the calls that reached the outside service. */
  readonly outsideCalls: string[] = [];
  /** The tokens of each model call that its provider would bill. */
  readonly billedCalls: number[] = [];
  /** The dollars that each job may buy for, where its caller gave an `allow`. */
  readonly allowed = new Map<string, number>();
  /** In some runs the key's tokens for the day run out. */
  readonly tokenBudget: number | undefined;
  readonly history: string[] = [];
  readonly violations: string[] = [];

  constructor(seed: number) {
    this.dice = new Dice(seed);
    this.faults = new Faults(this.dice, this.timeline);
    this.tokenBudget = this.dice.chance(0.15) ? this.dice.between(3000, 40_000) : undefined;
  }

  note(event: string): void {
    this.history.push(`${String(this.timeline.elapsedMs).padStart(7)} ${event}`);
  }

  check(holds: boolean, violation: string): void {
    if (holds) return;
    this.violations.push(violation);
    this.note(`VIOLATION ${violation}`);
  }
}
