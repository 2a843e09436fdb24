import { describe, expect, test } from "vitest";
import type { ScriptedCall } from "../../functions/demo/model-stand-in.ts";
import {
  defineAction,
  defineAgency,
  defineAgent,
  definePlugin,
  defineTool,
  report,
  z,
} from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { order, playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

const buy = { side: "buy", symbol: "AAPL", size: "3 shares", price: "market", rationale: "Asked." };

test("the hosted CEO has every chat action, and a plain buy takes two model calls", async () => {
  const { call, model, runtime } = await startServer({ script: playing({ CEO: [[["PlaceOrder", buy]]] }) });
  const task = await call("Chat", { message: "Buy 3 AAPL" });
  expect(task).toMatchObject({
    trades: [{ quantity: "3", task_id: task.task_id }],
    usage: { model_calls: 2 },
  });
  const chatActions = runtime.actions.filter(({ audience }) => audience === "chat").map(({ name }) => name);
  expect(model.turns[0]?.request.tools?.map(({ name }) => name).sort()).toEqual(chatActions.sort());
});

describe("a call that is the whole request", () => {
  const whole = { ...buy, whole_request: true };
  const plan = { targets: [{ symbol: "KO", weight: 0.05 }], rationale: "Asked.", whole_request: true };
  const chat = async (...moves: ScriptedCall[][]) =>
    (await startServer({ script: playing({ CEO: [...moves, "In my words."] }) })).call("Chat", {
      message: "Buy 3 AAPL, please.",
    });

  test.each<ScriptedCall>([
    ["PlaceOrder", whole],
    ["Rebalance", plan],
  ])("%s is answered from its receipt, in one model call", async (...call) => {
    const { trades, ...task } = await chat([call]);
    const [{ quantity, symbol, price, total }] = trades;
    expect(task).toMatchObject({
      status: "completed",
      response: `Bought ${quantity} ${symbol} at $${price}, for $${total} in all. Source: simulated prices.`,
      unverified: [],
      usage: { model_calls: 1 },
    });
  });

  test.each([
    ["Yes, sell 1 KO.", true, /^Sold 1 KO at \$[\d.]+, for/],
    ["Sell 1 KO and 2 AAPL.", true, /^In my words/],
    ["Sell everything.", true, /^In my words/],
    ["Sell 1 KO to buy MSFT.", true, /^In my words/],
    ["Sell 1 KO.", false, /^In my words/],
    ["Sell 1 KO, then tell me my cash.", true, /^In my words/],
  ])("the Trader answers %j, marked as whole: %s, with %s", async (message, whole_request, answer) => {
    const sale = { symbol: "KO", size: "1", price: "market", rationale: "Asked.", whole_request };
    const { call, ask } = await startServer({
      script: playing({ Trader: [[["sell_shares", sale]], "In my words."] }),
    });
    await call("PlaceOrder", { side: "buy", symbol: "KO", quantity: 2, rationale: "Held." });
    expect(await ask("Trader", message)).toMatchObject({
      response: expect.stringMatching(answer),
      trades: [{ side: "sell" }],
    });
  });

  const coin: ScriptedCall = ["PlaceOrder", { ...whole, symbol: "BTC-USD", size: "0.01" }];
  test.each<[string, ScriptedCall[][]]>([
    ["is rejected", [[["PlaceOrder", { ...whole, size: "9000 shares" }]]]],
    ["waits", [[["PlaceOrder", { ...whole, price: "limit 1" }]]]],
    ["has exits", [[["PlaceOrder", { ...whole, price: "market, stop loss 1" }]]]],
    ["is a preview", [[["Rebalance", { ...plan, preview: true }]]]],
    ["has another beside it", [[["PlaceOrder", whole], coin]]],
    ["follows another", [[["PlaceOrder", buy]], [coin]]],
  ])("goes back to the model if it %s", async (_, moves) => {
    expect((await chat(...moves)).response).toBe("In my words.");
  });

  test("goes back to the model if the message asks for more", async () => {
    const { call } = await startServer({
      script: playing({ CEO: [[["PlaceOrder", whole]], "In my words."] }),
    });
    for (const more of [
      ". Find the news.",
      " and find the news",
      ", then tell me my cash",
      "? How much is left",
    ]) {
      const task = await call("Chat", { message: `Buy 3 AAPL${more}`, conversation_id: `${more.length}` });
      expect(task.response).toBe("In my words.");
    }
  });
});

test("a tool's answer ends its task, unless a guardrail objects to it", async () => {
  const echo = defineTool({
    name: "echo",
    description: "Echoes.",
    input: z.object({ answer: z.string() }),
    run: ({ answer }) => report("Echoed.", { answer }),
  });
  const guard = definePlugin({
    name: "manners",
    hooks: { guardAnswer: ({ text }) => (text.includes("rude") ? "Be polite." : undefined) },
  });
  const agency = defineAgency({
    name: "Shop",
    agents: [agent("Clerk", { tools: [echo] })],
    plugins: [guard],
  });
  const script = playing(({ message }) => ({ Clerk: [[["echo", { answer: message }]], "Sorry.", "Sorry."] }));
  const { ask } = await startServer({ agency, script });
  expect(await ask("Clerk", "kind")).toMatchObject({ response: "kind", usage: { model_calls: 1 } });
  expect(await ask("Clerk", "rude")).toMatchObject({ response: "Sorry.", usage: { model_calls: 2 } });
});

test("research with a buy takes seven", async () => {
  const script = playing({
    CEO: [
      [
        [
          "SendMessage",
          { recipient: "Trader", message: "Buy 3 AMZN on good news", wait: true, allow: { buy: "any" } },
        ],
      ],
      "We bought 3 AMZN.",
    ],
    Trader: [[["researcher", { message: "News on AMZN?" }]], [order("buy", "AMZN", "3")], "I bought 3 AMZN."],
    Researcher: [[["search_news", { query: "AMZN margins", read: true }]]],
  });
  const { call, model } = await startServer({ script });
  const task = await call("Chat", { message: "Research Amazon and buy 3 if the news is good" });
  expect(task).toMatchObject({ trades: [{ symbol: "AMZN" }], usage: { model_calls: 7, searches: 1 } });
  expect(task.usage.page_reads).toBeGreaterThan(0);
  expect(toldTo("Researcher", model)[0]).toContain('"passages":["');
});

test("it sets a schedule, changes the strategy and cancels an order, in its chat's account", async () => {
  const schedule = {
    recipient: "Trader",
    message: "Check.",
    cron: "0 9 * * MON",
    time_zone: "UTC",
    request_id: "1",
  };
  const script = playing(({ message }) => ({
    CEO: [
      [
        ["SetSchedule", schedule],
        ["SetStrategy", { strategy: "Funds." }],
        ["CancelOrder", { order_id: message }],
      ],
      [
        ["PlaceOrder", { ...buy, account: "default" }],
        ["GetAccount", { account: "default" }],
        ["GetDashboardLink"],
      ],
    ],
  }));
  const { call, model, runtime } = await startServer({ script });
  await call("OpenAccount", { account: "Kids" });
  const limit = {
    side: "buy",
    symbol: "KO",
    quantity: 1,
    limit_price: 1,
    rationale: "Low.",
    account: "Kids",
  };
  const task = await call("Chat", { message: (await call("PlaceOrder", limit)).order_id, account: "kids" });
  expect(task).toMatchObject({
    receipts: [{ kind: "schedule" }, { kind: "strategy" }],
    orders: [{ status: "cancelled" }],
    trades: [],
  });
  expect((await call("ListSchedules")).schedules).toMatchObject([{ account: "Kids" }]);
  expect(await call("GetAccount", { account: "Kids" })).toMatchObject({
    strategy: "Funds.",
    open_orders: [],
  });
  const [scheduled, , , elsewhere, read] = toldTo("CEO", model);
  expect([scheduled, elsewhere, read]).toEqual(
    ["next_runs", 'only the account "Kids"', '"account":"default"'].map((text) =>
      expect.stringContaining(text),
    ),
  );
  expect(JSON.stringify(await storedRecords(runtime))).not.toContain("#link=");
});

test("a wrong call is told what was wrong, and a long reply is paged to fit beside other calls", async () => {
  const beside: ScriptedCall[] = Array.from({ length: 15 }, () => ["GetAccount"]);
  const script = playing({
    CEO: [[["PlaceOrder", { side: "buy", symbol: "KO", rationale: "Asked." }], ...beside]],
  });
  const { call, model } = await startServer({ script });
  const csv = Array.from(
    { length: 60 },
    (_, at) => `Z${"ABCDEFGHIJ"[at % 10]}${"KLMNOP"[Math.floor(at / 10)]} 1`,
  ).join("\n");
  await call("ImportPositions", { account: "Many", csv });
  await call("Chat", { message: "Buy some.", account: "Many" });
  const [refusal, page] = toldTo("CEO", model);
  expect(refusal).toMatch(/size: it is missing.*again as \{"side": "buy", "symbol": "KO", "size": <.*shares/);
  expect(JSON.parse(page!).next_cursor).toMatch(/^\d+$/);
});

test("a builder's chat actions become tools too, except one that a host would ask its user about", async () => {
  const action = (name: string, consequential: boolean) =>
    defineAction({
      name,
      description: "Does it.",
      audience: "chat",
      writes: true,
      consequential,
      input: z.object({ text: z.string() }),
      output: z.object({ echo: z.string() }),
      handler: async ({ text }, { once }) => ({ echo: `${await once(() => ({ commit: () => text }))}!` }),
    });
  const agent = (name: string) =>
    defineAgent({ name, description: "Helps.", instructions: `You are the ${name}.` });
  const agency = defineAgency({
    name: "Help",
    agents: [agent("CEO"), agent("Clerk")],
    links: [["CEO", "message", "Clerk"]],
    actions: [action("Note", false), action("Refund", true)],
  });
  const script = playing({
    CEO: [
      [
        ["Note", { text: "Hi" }],
        ["Refund", { text: "Hi" }],
      ],
    ],
  });
  const { call, model } = await startServer({ agency, script });
  await call("Chat", { message: "Go." });
  expect(toldTo("CEO", model)).toEqual(['{"echo":"Hi!"}', expect.stringContaining('no tool named "Refund"')]);
  expect(JSON.stringify(model.turns[0]?.request.tools)).not.toContain('"allow"');
});

test("it reads a task of another conversation once a list has shown it", async () => {
  const script = playing(({ message }) => {
    const get: ScriptedCall[] = [["GetResponse", { task_id: message }]];
    return { CEO: [get, [["ListTasks"]], get], Trader: ["The whole report."] };
  });
  const { call, ask, model } = await startServer({ script });
  await call("Chat", { message: (await ask("Trader", "Report.", { conversation: "other" })).task_id });
  const [before, , after] = toldTo("CEO", model);
  expect([before, after]).toEqual([
    expect.stringContaining("no such task"),
    expect.stringContaining("The whole report."),
  ]);
});
