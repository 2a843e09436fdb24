import { expect, test } from "vitest";
import type { ScriptedCall } from "../../functions/demo/model-stand-in.ts";
import { loopbackServer } from "../support/loopback.ts";
import { order, playing } from "../support/scripts.ts";
import { gate, startServer } from "../support/server.ts";

const objectionsIn = ({ tasks }: any) => tasks[0].steps.flatMap(({ objection }: any) => objection ?? []);

/** Gives each answer twice to a new task, and says why the first went back, if it did. */
async function answering(agent: string, before: ScriptedCall[][] = []) {
  const held = gate();
  const { call } = await startServer({
    script: (turn) =>
      turn.agent === agent
        ? playing({ [agent]: [...before, turn.message, turn.message] })(turn)
        : held.pass().then(() => "Late."),
  });
  return async (message: string) => {
    const action = agent === "CEO" ? "Chat" : "SendMessage";
    const body = { message, wait_seconds: 40, ...(agent !== "CEO" && { recipient: agent }) };
    const task = await call(action, body, { conversation: crypto.randomUUID() });
    expect(task).toMatchObject({ status: "completed", response: message });
    return objectionsIn(await call("GetTrace", { task_id: task.task_id }));
  };
}

test("a call that is written as text goes back once, and naming a tool does not", async () => {
  const say = await answering("Trader");
  for (const text of [
    '<tool_call>{"name": "oops"',
    'Here: {"name": "get_quote", "arguments": {"symbols": ["KO"]}}',
    "get_balance()",
    "buy_shares symbol:KO size:3 price:market",
    'I call `buy_shares`:\n```json\n{"symbol": "KO"}\n```',
    '{"symbol": "KO", "size": "3", "price": "market", "rationale": "Asked."}',
  ])
    expect(await say(text), text).toEqual([expect.stringContaining("written as text")]);
  for (const text of [
    "I could use get_quote (a tool) for that.",
    "The researcher: {not asked}.",
    '{"symbol": "KO"}',
  ])
    expect(await say(text), text).toEqual([]);
});

test("a task that is left uncollected must be mentioned", async () => {
  const say = await answering("CEO", [[["SendMessage", { recipient: "Researcher", message: "Look." }]]]);
  expect(await say("I will wait.")).toEqual([expect.stringMatching(/GetResponse with task_id "\w{24}"/)]);
  for (const text of ["The Researcher is on it.", "It goes on in the background."])
    expect(await say(text)).toEqual([]);
});

test("research that used no tool goes back", async () => {
  expect(await (await answering("Researcher"))("Sales rose.")).toEqual([
    expect.stringContaining("looked nothing up"),
  ]);
  expect(await (await answering("Researcher", [[["recall_notes"]]]))("Sales rose.")).toEqual([]);
});

test("a trade without a receipt goes back, and an honest answer does not", async () => {
  const say = await answering("Trader");
  for (const text of [
    "I bought 3 KO.",
    "Order filled: 3 KO.",
    "Done. Sold 3 KO at $60.",
    "Your order for 3 KO has been placed.",
    "We've just purchased it!",
  ])
    expect(await say(text), text).toEqual([expect.stringContaining("has made none")]);
  for (const text of [
    "I have not bought any.",
    "You bought 3 KO.",
    "I bought those yesterday.",
    "Nothing was sold.",
    "Apple sold 50 million phones.",
  ])
    expect(await say(text), text).toEqual([]);
  expect(await say("The news is good. Now, I will place the order.")).toEqual([
    expect.stringContaining("not placed"),
  ]);
  expect(await say("I will not buy it.")).toEqual([]);
  expect(await (await answering("Trader", [[order("buy", "BTC-USD", "$5")]]))("I bought it.")).toEqual([]);
  const waiting = await answering("Trader", [[order("buy", "BTC-USD", "$5", "limit 1")]]);
  expect(await waiting("I bought it.")).toEqual([expect.stringContaining("no order has filled")]);
  expect(await waiting("I placed the order.")).toEqual([]);
});

test("an answer that repeats the message's order in words goes back, and advice does not", async () => {
  const { ask } = await startServer({
    script: playing({ Trader: ["The news is good. Buy 10 KO.", "None placed."] }),
  });
  expect((await ask("Trader", "If the news is good, buy 10 KO.")).response).toBe("None placed.");
  expect((await ask("Trader", "Should I buy 10 KO?")).response).toContain("Buy 10 KO.");
});

test("the model reads the reason and mends its answer, unless it has no turn left to do so", async () => {
  const script = playing({ Trader: ["I bought 1 KO.", [order("buy", "KO", "1")], "Now I bought it."] });
  const { ask, model } = await startServer({ script });
  expect(await ask("Trader", "Buy 1 KO")).toMatchObject({
    response: "Now I bought it.",
    trades: [{ symbol: "KO" }],
  });
  expect(model.turns[1]?.request.input.at(-1)).toMatchObject({
    role: "developer",
    content: expect.stringContaining("has made none"),
  });
  const short = await startServer({ script, env: { BULLPEN_TASK_TURNS: "2" } });
  expect(await short.ask("Trader", "Buy 1 KO")).toMatchObject({
    status: "completed",
    response: "I bought 1 KO.",
  });
});

test("over Chat Completions a garbled call is shown again as a real one that did not run", async () => {
  const garbled = '<tools>{"name": "buy_shares", "arguments": {"symbol": "KO", "size": "1"}}</tools>';
  const script = playing({ Trader: [garbled] });
  const { ask, model } = await startServer({ script, env: { BULLPEN_MODEL_API: "chat" } });
  expect(await ask("Trader", "Buy 1 KO")).toMatchObject({ response: "Done.", trades: [], orders: [] });
  expect(model.turns[1]?.chat?.messages.slice(-2)).toMatchObject([
    { tool_calls: [{ function: { name: "buy_shares", arguments: '{"symbol":"KO","size":"1"}' } }] },
    { role: "tool", content: expect.stringContaining("Not run") },
  ]);
});

test.each([
  ["I have rebalanced your account.", 2],
  ["Rebalanced quarterly, such a mix is steadier.", 1],
])("with no receipt, %j takes %i model calls", async (answer, calls) => {
  const { ask } = await startServer({ script: () => answer });
  expect((await ask("Trader", "Make it half SPY.")).usage.model_calls).toBe(calls);
});

test("a call as text goes back once for each tool", async () => {
  const [quote, balance] = ["get_quote", "get_balance"].map((name) =>
    JSON.stringify({ name, arguments: {} }),
  );
  const { ask } = await startServer({ script: playing({ Trader: [quote!, balance!, balance!] }) });
  expect(await ask("Trader", "Go")).toMatchObject({ response: balance, usage: { model_calls: 3 } });
});

test.each([
  [
    ["Sales rose.", "The news is good."],
    ["good or bad", "Then place the order"],
  ],
  [["The news about Amazon (AMZN) is good."], ["Then place the order"]],
  [["I will wait. If it is bad, I will not place the order.", "It is bad."], ["good or bad"]],
  [["The news on Amazon is weak while demand at rivals is strong.", "It is bad."], ["good or bad"]],
  [
    ["Sales fell.", "The news is bad."],
    ["good or bad", "main facts"],
  ],
  [["Sales fell.", "It does not meet the condition."], ["good or bad"]],
  [["Sales fell. I buy if the news is good.", "It is bad."], ["good or bad"]],
  [["The news is good, but the price is too high."], []],
])("a conditional order that is answered with %j goes back with %j", async (answers, reasons) => {
  const script = playing({
    Trader: [[["researcher", { message: "News?", search: "Amazon" }]], ...answers, "None placed."],
  });
  const { ask, model } = await startServer({ script });
  await ask("Trader", "Buy 3 AMZN if the news is good.");
  const notes = model.turns.at(-1)?.request.input.filter(({ role }) => role === "developer");
  expect(notes?.slice(1).map(({ content }) => content)).toEqual(
    reasons.map((one) => expect.stringContaining(one)),
  );
});

test("good news leads to no order that hangs on bad news, and news that was not read is asked for", async () => {
  const look: ScriptedCall = ["researcher", { message: "News?", search: "Amazon" }];
  const script = playing(({ message }) => ({
    Trader: message.startsWith("Sell")
      ? [[look], "The news is good."]
      : ["AMZN is at a high.", "None placed."],
  }));
  const { ask } = await startServer({ script });
  expect((await ask("Trader", "Sell 3 AMZN if the news is not good.")).response).toBe("The news is good.");
  expect((await ask("Trader", "Buy 3 AMZN if things look promising.")).response).toBe("None placed.");
});

test.each([
  ["There is no news.", "Mended."],
  ["The search failed.", "The search failed."],
])("after a failed search, %j ends as %j", async (answer, response) => {
  const search = await loopbackServer((_, reply) => reply.writeHead(401).end());
  const script = playing({
    Researcher: [[["search_news", { query: "KO", read: false }]], answer, "Mended."],
  });
  const { ask } = await startServer({ script, env: { BRAVE_BASE_URL: search.url } });
  expect(await ask("Researcher", "News on KO?")).toMatchObject({ response });
});

test("the CEO does not pass on an error of GetCompany as its answer", async () => {
  const script = playing({
    CEO: [[["GetCompany", { symbol: "NONE" }]], "Error: no such company.", "Mended."],
  });
  const { call } = await startServer({ script });
  expect(await call("Chat", { message: "Any news?" })).toMatchObject({ response: "Mended." });
});

test.each([
  ["Amazon's sales rose.", ["leaves out that this task bought 1 KO"]],
  ["KO sold 50 million cans.", ["leaves out"]],
  ["Amazon's sales rose, and you now own 1 KO.", []],
])("after research and a trade, %j goes back with %j", async (answer, reasons) => {
  const look: ScriptedCall = ["researcher", { message: "News?", search: "Amazon" }];
  const buy: ScriptedCall = ["buy_shares", { symbol: "KO", quantity: 1, rationale: "Asked." }];
  const { ask, call } = await startServer({
    script: playing({ Trader: [[buy], [look], answer, "I bought 1 KO."] }),
  });
  const { task_id, trades } = await ask("Trader", "Buy 1 KO, and tell me Amazon's news.");
  expect(trades).toHaveLength(1);
  expect(objectionsIn(await call("GetTrace", { task_id }))).toEqual(
    reasons.map((one) => expect.stringContaining(one)),
  );
});

test("an order that was held back for the news is not taken as declined", async () => {
  const look: ScriptedCall = ["researcher", { message: "News?", search: "Amazon" }];
  const buy: ScriptedCall = ["buy_shares", { symbol: "AMZN", quantity: 3, rationale: "Asked." }];
  const script = playing({ Trader: [[look, buy], "The condition is not met.", "It is bad."] });
  const { ask, call } = await startServer({ script });
  const { task_id, ...task } = await ask("Trader", "Buy 3 AMZN if the news is good.");
  expect(task).toMatchObject({ response: "It is bad.", trades: [] });
  expect(objectionsIn(await call("GetTrace", { task_id }))).toEqual([expect.stringContaining("good or bad")]);
});

test("the CEO may pass on that a ticker is unknown, unless it guessed the ticker itself", async () => {
  const say = await answering("CEO", [[["GetCompany", { symbol: "HALCYON" }]]]);
  expect(await say("The SEC does not list Halcyon.")).toEqual([
    expect.stringContaining("recipient Researcher"),
  ]);
  expect(await say("The SEC does not list HLCN.")).toEqual([]);
});
