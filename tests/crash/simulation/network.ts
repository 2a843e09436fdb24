// The model and the outside service, behind the platform's `fetch`.
import { sleep } from "../../../functions/core/clock.ts";
import {
  answer,
  onTheWire,
  type ScriptedCall,
  type ScriptedReply,
  type Turn,
  toTurn,
} from "../../../functions/demo/model-stand-in.ts";
import { DEFAULT_NOTICES } from "../../../functions/engine/notices.ts";
import { OUTSIDE_URL } from "./agency.ts";
import { LEASE_MS, MODEL_FAULTS } from "./faults.ts";
import type { Move } from "./plans.ts";
import type { Life } from "./timeline.ts";
import type { World } from "./world.ts";

export const answerTo = (message: string) => `Done with ${message}! The rest is under way.`;

/** From $20 to $30, and another for each move of a job, so that only a planned repeat is one. */
const amountOf = (label: string) =>
  20 + (Number.parseInt(`1${label.split(".").slice(1).join("")}`, 9) % 1000) / 100;
export const buyOrder = (label: string) => ({
  symbol: "AMZN",
  amount: amountOf(label).toFixed(2),
  rationale: label,
});

export const rebalanceOf = (label: string) => ({
  targets: [
    { symbol: "AMZN", weight: 0.1 },
    { symbol: "AAPL", weight: 0.3 },
    { symbol: "SPY", weight: 0.5 },
  ],
  rationale: label,
});

/** Its exits are out of the market's reach. */
export const bracketOf = (label: string) => ({
  symbol: "KO",
  quantity: 2,
  take_profit: 100_000,
  stop_loss: 1,
  rationale: label,
});

export function simulatedFetch(world: World, life: Life): typeof fetch {
  const { dice, faults } = world;
  return async (url, init) => {
    // The model's client keeps a real timer for as long as a request is open, so a crash ends the request.
    const signal = AbortSignal.any([life.death, init!.signal!]);
    const body = String(init?.body);
    if (url === OUTSIDE_URL) {
      world.outsideCalls.push(body);
      world.payments.arrived(body);
      if (faults.draw(["crash in an outside call"])) life.crash();
      await sleep(life, dice.between(20, 200), signal);
      return new Response("Received.");
    }

    const turn = toTurn(JSON.parse(body));
    const fault = faults.draw(MODEL_FAULTS);
    world.note(`model asked by ${turn.message}${fault ? `: ${fault}` : ""}`);
    if (fault) world.plans.get(turn.message)!.modelFaults++;
    // The provider bills a call once it has begun, whether or not anyone lives to hear the reply.
    else world.billedCalls.push(Math.ceil(body.length / 4));
    await sleep(life, fault === "model timeout" ? 1.5 * LEASE_MS : dice.between(20, 400), signal);
    if (fault === "model timeout") throw new DOMException("The request timed out.", "TimeoutError");
    const breaksOff = fault === "model 5xx" && dice.chance(0.5);
    if (breaksOff) {
      // The stream has a whole order in it, which must not be placed.
      const { text, ...head } = onTheWire(
        turn,
        await answer(() => [["buy_shares", buyOrder("broken off")]], turn),
      );
      return new Response(text.slice(0, text.indexOf("event: response.completed")), head);
    }
    if (fault) {
      const [status, headers] = fault === "model 429" ? [429, { "retry-after": "1" }] : [503, {}];
      return Response.json({ error: { message: "Try again later." } }, { status, headers });
    }
    const reply = await answer(() => nextReply(world, turn), turn);
    world.check(reply.status === 200, `a model request of ${turn.message} had a call without its result`);
    const { text, ...head } = onTheWire(turn, reply);
    return new Response(text, head);
  };
}

/**
 * Follows the task's plan. Like a real model, it does not give the same reply twice: the moves come in
 * other groups and at other positions, so a repeated turn would have other keys.
 */
function nextReply(world: World, { agent, message, results }: Turn): ScriptedReply {
  const { dice, plans, told } = world;
  const { moves } = plans.get(message)!;
  // A call that was put off is made again.
  const outputs = results
    .filter(({ name, output }) => name !== "get_quote" && output !== DEFAULT_NOTICES.putOff())
    .map(({ output }) => output);
  for (const [position, output] of outputs.entries()) told.set(moves[position]!.label, output);
  if (outputs.length === moves.length) return answerTo(message);

  const calls: ScriptedCall[] = [];
  for (const move of moves.slice(outputs.length, outputs.length + dice.between(1, 3))) {
    if ("sent" in move && move.sent >= outputs.length) break;
    if (agent !== "CEO" && dice.chance(0.3)) calls.push(["get_quote", { symbol: "AMZN" }]);
    if (move.kind === "cancel") plans.get(moves[move.sent]!.label)!.cancelAsked = true;
    calls.push(callFor(move, outputs));
    if (move.kind === "handoff") break;
  }
  return calls;
}

function callFor(move: Move, outputs: readonly string[]): ScriptedCall {
  switch (move.kind) {
    case "buy":
      return ["buy_shares", buyOrder(move.label)];
    case "limit order":
      return ["buy_shares", { ...buyOrder(move.label), limit_price: 1 }];
    case "rebalance":
      return ["rebalance", rebalanceOf(move.label)];
    case "bracket":
      return ["buy_shares", bracketOf(move.label)];
    case "own order":
      return ["PlaceOrder", { side: "buy", ...buyOrder(move.label) }];
    case "repeat":
      return ["buy_shares", { ...buyOrder(move.of), rationale: move.label }];
    case "outside":
      return ["call_outside", { label: move.label }];
    case "payment":
      return ["pay_outside", { label: move.label }];
    case "tool":
      return [move.to.toLowerCase(), { message: move.label }];
    case "message":
      return ["SendMessage", { recipient: move.to, message: move.label }];
    case "handoff":
      return [`transfer_to_${move.to.toLowerCase()}`];
    default: {
      const { task_id } = JSON.parse(outputs[move.sent]!);
      return [move.kind === "collect" ? "GetResponse" : "CancelTask", { task_id }];
    }
  }
}
