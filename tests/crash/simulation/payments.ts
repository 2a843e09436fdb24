// Calls that need approval: an owner who decides on them, and the checks that none runs unapproved or after a cancel.
import { DEFAULT_NOTICES } from "../../../functions/engine/notices.ts";
import { type Approval, isFinished } from "../../../functions/engine/records.ts";
import type { Caller } from "./caller.ts";
import type { Commit } from "./observer.ts";
import type { World } from "./world.ts";

export class Payments {
  /** Without an owner, every request lapses. */
  owner: Caller | undefined;
  readonly #world: World;
  /** By their labels, as the sets below are. */
  readonly #statuses = new Map<string, Approval["status"]>();
  readonly #approvedByOwner = new Set<string>();
  readonly #started = new Set<string>();

  constructor(world: World) {
    this.#world = world;
  }

  /** Runs before the observer has taken in the commit's tasks. */
  committing({ tasks, steps }: Commit): void {
    const { observer, faults } = this.#world;
    for (const call of steps.flatMap(({ calls }) => calls)) {
      const label = call.name === "pay_outside" && call.startedAt && labelOf(call);
      if (!label || this.#started.has(label)) continue;
      this.#started.add(label);
      const task = observer.tasks.values().find(({ message }) => message === label.replace(/\.\d+$/, ""))!;
      this.#world.check(!isFinished(task), `${label} began after its task was ${task.status}`);
      this.#world.check(this.#statuses.get(label) === "approved", `${label} began without an approval`);
    }
    for (const task of tasks) {
      if (task.status === "cancelled" && observer.tasks.get(task.id)?.status === "awaiting_approval")
        faults.saw("cancelled while awaiting approval");
      for (const approval of task.approvals ?? []) this.#stored(approval);
    }
  }

  /** The outside service has got a call. */
  arrived(label: string): void {
    const move = this.#world.plans.get(label.replace(/\.\d+$/, ""))?.moves.find((one) => one.label === label);
    const isInOrder = this.#started.has(label) && this.#approvedByOwner.has(label);
    this.#world.check(move?.kind !== "payment" || isInOrder, `${label} ran without its owner's approval`);
  }

  toldTheTruth(label: string, told: string): boolean {
    const status = this.#statuses.get(label);
    if (status === undefined || status === "pending") return false;
    this.#world.faults.saw(`payment ${status}`);
    const ran = this.#world.outsideCalls.includes(label);
    if (status !== "approved") return !ran && told.includes(DEFAULT_NOTICES.notApproved(status, undefined));
    return told.includes(DEFAULT_NOTICES.unknownOutcome()) || (ran && told === "Received.");
  }

  #stored(approval: Approval): void {
    const label = labelOf(approval);
    const before = this.#statuses.get(label);
    this.#statuses.set(label, approval.status);
    if (before === undefined) this.#decide(approval.id, label);
    else this.#world.check([approval.status, "pending"].includes(before), `${label} was decided twice`);
  }

  /** The owner may ignore a request, answer it late, or answer it twice and differently. */
  #decide(approval_id: string, label: string): void {
    const { owner } = this;
    const { dice } = this.#world;
    for (const approve of dice.pick([[], [true], [true], [false], [true, true], [true, false]])) {
      owner
        ?.pause(dice.pick([50, 3000, 20_000]))
        .then(() => {
          if (approve) this.#approvedByOwner.add(label);
          return owner.insist("Decide", { approval_id, approve });
        })
        .catch((error) => this.#world.check(error.code === "conflict", `Decide gave ${error.stack}`));
    }
  }
}

const labelOf = (call: { arguments: string }): string => JSON.parse(call.arguments).label;
