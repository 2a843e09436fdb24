import { expect, test } from "vitest";
import { deskScript } from "../support/desk-script.ts";
import { spawnServer } from "../support/process.ts";
import { startSurroundings } from "../support/server.ts";

const MODEL_CALLS = 7;

test("killed during each model call in turn, the job ends by itself with one trade", async () => {
  const killedAt = new Set<string>();
  const answered = Promise.withResolvers<void>();
  const { env, model } = await startSurroundings(async (turn) => {
    const point = `${turn.agent} ${turn.results.length}`;
    if (!killedAt.has(point)) {
      killedAt.add(point);
      server = server.then(({ kill }) => kill()).then(() => spawnServer(env));
      await server;
    } else if (killedAt.size === MODEL_CALLS) answered.resolve();
    return deskScript(turn);
  });
  const message = "research Amazon and buy 3 shares if the news is good";
  const first = await spawnServer(env);
  const sent = first.call("SendMessage", { recipient: "Trader", message });
  let server = sent.then(() => first);

  await answered.promise;
  const { call } = await server;
  expect(await call("GetResponse", { recipient: "Trader" })).toMatchObject({
    status: "completed",
    trades: [{ quantity: "3" }],
  });
  expect((await call("ListTransactions")).transactions).toHaveLength(1);
  expect(model.turns).toHaveLength(2 * MODEL_CALLS);
}, 240_000);
