// A message that overtakes, as the dashboard sends each one.
import { describe, expect, test } from "vitest";
import type { ScriptedCall, Turn } from "../../functions/demo/model-stand-in.ts";
import { order, playing } from "../support/scripts.ts";
import { gate, startServer } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

const BUY: ScriptedCall = ["PlaceOrder", { side: "buy", symbol: "AAPL", quantity: 2, rationale: "Asked." }];

const briefOf = ({ request }: Turn) =>
  String(request.input.findLast(({ role }) => role === "developer")?.content);
const cancelEarlier = (turn: Turn): ScriptedCall => [
  "CancelTask",
  { task_id: /"task_id":"(\w+)"/.exec(briefOf(turn))?.[1] },
];

/** The Trader is slow to buy. What the CEO does depends on the message. */
async function slowDesk(env = {}) {
  const [trader, ceo] = [gate(), gate()];
  const delegate = (wait: boolean): ScriptedCall[] => [
    ["SendMessage", { recipient: "Trader", message: "Buy 3 AMZN", wait }],
  ];
  const moves = playing(({ message }) => ({
    Trader: [[order("buy", "AMZN", "3")]],
    CEO:
      {
        "Buy 3": [delegate(true)],
        "Buy 3 later": [delegate(false), "It is under way."],
        "Never mind": [(turn: Turn) => [cancelEarlier(turn)]],
        "Buy 2 instead": [(turn: Turn) => [BUY, cancelEarlier(turn)], [BUY]],
        "Buy 2 too": [[BUY], [BUY]],
        "Buy 3, I said": [delegate(true)],
        "Think, then buy 2": [[BUY]],
      }[message] ?? [],
  }));
  const server = await startServer({
    env,
    async script(turn) {
      if (turn.agent === "Trader") await trader.pass();
      if (turn.message.startsWith("Think")) await ceo.pass();
      return moves(turn);
    },
  });
  const { call, model } = server;
  const send = (message: string, more = {}) =>
    call("Chat", { message, overtake: true, wait_seconds: 0, ...more });
  const ended = ({ task_id }: { task_id: string }) => call("GetResponse", { task_id });
  return {
    ...server,
    trader,
    ceo,
    send,
    ended,
    ask: async (message: string) => ended(await send(message)),
    parked: ({ task_id }: { task_id: string }) =>
      expect
        .poll(async () => (await call("GetRun", { task_id })).progress, { timeout: 20_000 })
        .toMatch(/earlier message/),
    held: async () =>
      (await call("GetAccount")).holdings.map((one: any) => `${one.quantity} ${one.symbol}`).sort(),
    lastSeen: (message: string) =>
      JSON.stringify(model.turns.findLast((turn) => turn.message === message)?.request.input),
  };
}

describe.for(STORES)("on $store", ({ missing, settings }) => {
  test.skipIf(missing)("it is answered while the CEO waits, and can stop the earlier message", async () => {
    const desk = await slowDesk(await settings());
    const first = await desk.send("Buy 3");
    expect(await desk.ask("How is it going?")).toMatchObject({ status: "completed" });
    expect(desk.lastSeen("How is it going?")).toContain(first.task_id);
    expect(await desk.send("Buy 3", { request_id: "new" })).toMatchObject({ task_id: first.task_id });
    await desk.ask("Never mind");
    desk.trader.open();
    expect(await desk.ended(first)).toMatchObject({
      status: "cancelled",
      delegated: [{ status: "cancelled" }],
    });
    expect(await desk.held()).toEqual([]);
    expect((await desk.call("ListChats")).chats).toMatchObject([{ title: "Buy 3", account: "default" }]);
  });
});

test("its changes wait until the earlier message has ended, and its model first sees that one's receipts", async () => {
  const desk = await slowDesk();
  const first = await desk.send("Buy 3");
  const [repeat, more] = [await desk.send("Buy 3, I said"), await desk.send("Buy 2 too")];
  await desk.parked(more);
  expect(await desk.held()).toEqual([]);
  desk.trader.open();
  expect(await desk.ended(more)).toMatchObject({ trades: [{ symbol: "AAPL" }] });
  expect(await desk.ended(first)).toMatchObject({ status: "completed", trades: [{ symbol: "AMZN" }] });
  expect(await desk.ended(repeat)).toMatchObject({ trades: [], delegated: [] });
  expect(desk.lastSeen("Buy 3, I said")).toMatch(/receipts:.*AMZN.*Not run, because earlier/);
  expect(await desk.held()).toEqual(["2 AAPL", "3 AMZN"]);
});

test("a change that was decided on before the earlier message ended is not made either", async () => {
  const desk = await slowDesk();
  const first = await desk.send("Buy 3");
  const second = await desk.send("Think, then buy 2");
  await desk.ceo.reached;
  desk.trader.open();
  await desk.ended(first);
  desk.ceo.open();
  await desk.ended(second);
  expect(desk.lastSeen("Think, then buy 2")).toMatch(/receipts:.*AMZN.*Not run, because earlier/);
  expect(await desk.held()).toEqual(["3 AMZN"]);
});

test("it can replace the earlier message, or stop what that left in the background", async () => {
  const desk = await slowDesk();
  await desk.send("Buy 3");
  await desk.ask("Buy 2 instead");
  const { task_id } = await desk.ask("Buy 3 later");
  await desk.ask("Never mind");
  expect(await desk.call("GetRun", { task_id })).toMatchObject({ delegated: [{ status: "cancelled" }] });
  expect(await desk.held()).toEqual(["2 AAPL"]);
});

test("a message without it keeps its place in line, and StopChat ends the whole line and no other chat", async () => {
  const desk = await slowDesk();
  const other = await desk.send("Buy 3", { conversation_id: "other" });
  const background = await desk.ask("Buy 3 later");
  const sent = [
    await desk.send("Buy 3"),
    await desk.send("Buy 2 too", { overtake: false }),
    await desk.send("Hello"),
  ];
  const statuses = async () => (await desk.call("GetChat")).tasks.map((task: any) => task.run_status);
  await expect.poll(statuses, { timeout: 20_000 }).toEqual(["queued", "queued", "running", "running"]);

  const { task_ids } = await desk.call("StopChat");
  expect(task_ids.sort()).toEqual([background, ...sent].map(({ task_id }) => task_id).sort());
  desk.trader.open();
  expect(await desk.ended(other)).toMatchObject({ status: "completed" });
  expect(await statuses()).toEqual(["cancelled", "cancelled", "cancelled", "completed"]);
  expect(desk.lastSeen("Buy 2 too")).toBeUndefined();
  expect(await desk.held()).toEqual(["3 AMZN"]);
});
