import type { Dice } from "./dice.ts";
import type { Timeline } from "./timeline.ts";

export const LEASE_MS = 6000;
/** Faults stop after this long, and then every task must come to its end. */
export const STORM_MS = 60_000;

export const COMMIT_KINDS = [
  "accept",
  "claim",
  "renewal",
  "step",
  "trade",
  "park",
  "yield",
  "end",
  "cancel",
  "budget",
  "approval",
] as const;
export type CommitKind = (typeof COMMIT_KINDS)[number];

export const COMMIT_FAULTS = [
  "crash before",
  "crash after",
  "freeze before",
  "refused",
  "done but reported failed",
  "aborted and run again",
  "done and run again",
] as const;
export const MODEL_FAULTS = ["model 429", "model 5xx", "model timeout"] as const;
export const DELIVERY_FAULTS = ["delivery lost", "delivery doubled", "dispatch failed", "deadline"] as const;
const OTHER_FAULTS = ["read failed", "crash in an outside call", "live leases taken at a restart"] as const;
const FAULTS = [...COMMIT_FAULTS, ...MODEL_FAULTS, ...DELIVERY_FAULTS, ...OTHER_FAULTS];
type Fault = (typeof FAULTS)[number];

/** What the faults and the workload should lead to. */
const SITUATIONS = [
  "old worker woke before its buy",
  "cancelled behind another task",
  "cancelled while runnable",
  "cancelled while running",
  "cancelled while parked",
  "cancelled after its end",
  "cancelled by an agent",
  "open order withdrawn by a cancel",
  "queued on a busy thread",
  "overtook a waiting task",
  "child outlived its parent",
  "tool link",
  "message link",
  "handoff link",
  "request_id repeated",
  "outside call's outcome unknown",
  "order past its allow",
  "order repeated by a model",
  "hosted agent's own order",
  "rebalance by a task",
  "rebalance by a caller",
  "rebalance approved",
  "rebalance declined",
  "bracket closed by an exit",
  "payment approved",
  "payment refused",
  "payment lapsed",
  "cancelled while awaiting approval",
  "stopped by the key's budget",
  "failed as worker_lost",
  "failed after model retries",
] as const;
export type Situation = (typeof SITUATIONS)[number];

/** A batch of seeds proves little unless each of these occurred in it. */
export const EXPECTED: readonly string[] = [
  ...COMMIT_KINDS.flatMap((kind) => COMMIT_FAULTS.map((fault) => `${kind}: ${fault}`)),
  ...MODEL_FAULTS,
  ...DELIVERY_FAULTS,
  ...OTHER_FAULTS,
  ...SITUATIONS,
];

/** Faults that have few chances to strike, or that a task should meet many times over. */
const BOOST: Partial<Record<Fault | CommitKind, number>> = {
  trade: 3,
  accept: 3,
  park: 3,
  approval: 3,
  renewal: 2,
  yield: 5,
  cancel: 5,
  deadline: 10,
  "delivery lost": 4,
  "delivery doubled": 4,
  "crash in an outside call": 8,
  "live leases taken at a restart": 8,
  "read failed": 0.5,
};

/** Each seed turns on its own few faults at its own rates, which reaches more states than one even mix. */
export class Faults {
  readonly counts = new Map<string, number>();
  readonly #dice: Dice;
  readonly #timeline: Timeline;
  readonly #rates: Map<Fault, number>;

  constructor(dice: Dice, timeline: Timeline) {
    this.#dice = dice;
    this.#timeline = timeline;
    this.#rates = new Map(FAULTS.map((fault) => [fault, dice.pick([0, 0, 0, 0.01, 0.03, 0.06])]));
    // Now and then one fault is relentless, so that retries and leases run out.
    if (dice.chance(0.2)) this.#rates.set(dice.pick([...FAULTS, ...MODEL_FAULTS]), 0.8);
  }

  /** The fault, if any, that strikes now. */
  draw<Drawn extends Fault>(candidates: readonly Drawn[], commit?: CommitKind): Drawn | undefined {
    if (this.#timeline.elapsedMs > STORM_MS) return undefined;
    const fault = candidates.find((one) =>
      this.#dice.chance(Math.min(0.8, this.#rates.get(one)! * (BOOST[commit ?? one] ?? 1))),
    );
    if (fault) this.#count(commit ? `${commit}: ${fault}` : fault);
    return fault;
  }

  saw(situation: Situation): void {
    this.#count(situation);
  }

  #count(name: string): void {
    this.counts.set(name, (this.counts.get(name) ?? 0) + 1);
  }
}
