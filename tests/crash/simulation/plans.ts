import { agency } from "./agency.ts";
import type { World } from "./world.ts";

/** One tool call that a task is to make, once. */
export type Move =
  | {
      kind: "buy" | "limit order" | "own order" | "outside" | "payment" | "rebalance" | "bracket";
      label: string;
    }
  /** It orders again what the move with the label `of` did. */
  | { kind: "repeat"; label: string; of: string }
  | { kind: "tool" | "message"; label: string; to: string }
  | { kind: "handoff"; label: string; to: string }
  /** `sent` is the position of the move that sent the message. */
  | { kind: "collect" | "cancel"; label: string; sent: number };

export interface Plan {
  moves: Move[];
  /** How many of the task's model calls the simulation has made fail. */
  modelFaults: number;
  /** Whether a caller or an agent has asked to cancel the task. */
  cancelAsked: boolean;
}

/** Labels spell out the tree: `job1.2.0` is the first move of the task that `job1` started with its third. */
export const isWithin = (label: string, ancestor: string) => `${label}.`.startsWith(`${ancestor}.`);

/** Plans the task with that message and every task under it, by a random walk along the chart. */
export function makePlan(world: World, job: string, recipient: string): void {
  const { dice, plans } = world;
  const { chart } = agency;
  const moves: Move[] = [];
  const nextLabel = () => `${job}.${moves.length}`;
  plans.set(job, { moves, modelFaults: 0, cancelAsked: false });

  let agent = chart.find(recipient)!;
  for (let left = agent.name === "Trader" ? dice.between(1, 3) : 1; left > 0; left--) {
    const links = chart.links.filter(({ from }) => from === agent);
    const label = nextLabel();
    const bought = moves.find(({ kind }) => kind === "buy");
    if (bought && dice.chance(0.3)) {
      moves.push({ kind: "repeat", label, of: bought.label });
      continue;
    }
    if (agent === chart.entry && dice.chance(0.4)) moves.push({ kind: "own order", label });
    if (agent.tools.length > 0 && (links.length === 0 || dice.chance(0.5))) {
      moves.push({
        kind: dice.chance(0.65)
          ? "buy"
          : dice.pick(["limit order", "outside", "payment", "payment"] as const),
        label,
      });
      continue;
    }
    const { kind, to } = dice.pick(links) as (typeof links)[number] & {
      kind: "tool" | "message" | "handoff";
    };
    const message = nextLabel();
    const sent = moves.push({ kind, label: message, to: to.name }) - 1;
    if (kind === "handoff") {
      agent = to;
      left++;
    } else makePlan(world, message, to.name);
    const sequel = kind === "message" && dice.pick(["collect", "collect", "cancel", undefined] as const);
    if (sequel) moves.push({ kind: sequel, label: nextLabel(), sent });
  }
}
