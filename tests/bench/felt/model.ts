// A model that follows a route. It is silent for the first half of each call, and streams through the second.
import { createServer } from "node:http";
import { json } from "node:stream/consumers";
import { setTimeout as pause } from "node:timers/promises";
import { answer, onTheWire, type Turn, toTurn } from "../../../functions/demo/model-stand-in.ts";
import { listenOnLoopback } from "../../../functions/net/loopback.ts";
import type { Route } from "./jobs.ts";

export async function startPacedModel(stack: AsyncDisposableStack) {
  let plan = { route: [] as Route, callMs: 0, taken: [] as string[] };

  function script(turn: Turn) {
    const [agent, replyTo] = plan.route[plan.taken.length] ?? [];
    if (agent !== turn.agent || !replyTo)
      throw new Error(
        `The ${turn.agent} was asked off the route: ${JSON.stringify(turn.request.input.at(-1))}`,
      );
    const reply = replyTo(turn);
    const tools = Array.isArray(reply) ? reply.map(([name]) => name) : undefined;
    const lacking = tools?.find((name) => !turn.request.tools?.some((tool) => tool.name === name));
    if (lacking) throw new Error(`The ${agent} has no tool ${lacking}.`);
    plan.taken.push(`${agent} ${tools?.join("+") ?? "answers"}`);
    return reply;
  }

  const server = createServer(async (request, response) => {
    const startedAt = performance.now();
    const turn = toTurn((await json(request)) as Turn["request"]);
    const refusal = ({ message }: Error) => ({ status: 400, body: { error: { message } } });
    const { status, headers, text } = onTheWire(turn, await answer(script, turn).catch(refusal));
    response.writeHead(status, headers).flushHeaders();
    const pieces = text.split(/(?<=output_text\.delta",.*\n\n)/);
    for (const [index, piece] of pieces.entries()) {
      const share = 1 - (pieces.length - 1 - index) / (2 * Math.max(1, pieces.length - 1));
      await pause(Math.max(0, startedAt + share * plan.callMs - performance.now()));
      response.write(piece);
    }
    response.end();
  });
  const { host } = await listenOnLoopback(server);
  stack.defer(() => server.close().closeAllConnections());
  return {
    url: `http://${host}/v1`,
    /** Gives the list to which each call is added as it is made. */
    follow(route: Route, callMs: number): string[] {
      plan = { route, callMs, taken: [] };
      return plan.taken;
    },
  };
}
