import { describe, expect, test, vi } from "vitest";
import type { Script, Turn } from "../../functions/demo/model-stand-in.ts";
import { deskScript } from "../support/desk-script.ts";
import { gate, startServer } from "../support/server.ts";

const MAIN_JOB = "research Amazon and buy 3 shares if the news is good";
const echo: Script = ({ message }) => `You said: ${message}`;
const contextOf = (turn: Turn | undefined) => JSON.stringify(turn?.request.input);

describe("the main job", () => {
  test("the Trader consults the Researcher, trades, and answers with the receipt", async () => {
    const { call, model } = await startServer();
    const sent = await call("SendMessage", { recipient: "trader", message: MAIN_JOB });
    expect(sent).toMatchObject({
      recipient: "Trader",
      finished_at: null,
      next: expect.stringContaining("GetResponse"),
    });

    const task = await call("GetResponse", { recipient: "Trader" });
    expect(task).toMatchObject({
      task_id: sent.task_id,
      status: "completed",
      trades: [{ side: "buy", symbol: "AMZN", quantity: "3", rationale: "The Researcher found good news." }],
      orders: [],
      delegated: [{ recipient: "Researcher", status: "completed" }],
      usage: { model_calls: 7, tool_calls: 6, searches: 2, page_reads: 1 },
    });
    expect(task.response).toContain(task.sources[0].url);
    expect(model.turns.map(({ agent }) => agent[0]).join("")).toBe("TRRRTTT");
    expect((await call("ListTransactions")).transactions).toMatchObject([{ id: task.trades[0].id }]);
  });

  test("through the hosted CEO, the receipt reaches the user's task", async () => {
    const { call } = await startServer();
    const task = await call("Chat", { message: MAIN_JOB });
    expect(task).toMatchObject({
      status: "completed",
      recipient: "CEO",
      trades: [{ symbol: "AMZN" }],
      delegated: [{ recipient: "Trader", status: "completed" }],
      usage: { model_calls: 10 },
    });
    expect((await call("GetChat")).tasks).toMatchObject([task]);
    expect(await call("GetResponse", { recipient: "CEO" })).toEqual(task);
  });

  test("its trace has every call, without the raw search results", async () => {
    const { call, ask } = await startServer();
    const { task_id } = await ask("Trader", MAIN_JOB);
    const [trader, researcher] = (await call("GetTrace", { task_id })).tasks;
    const callsOf = (task: any) => task.steps.flatMap((step: any) => step.calls);
    expect(callsOf(trader)).toMatchObject([
      { name: "researcher", task_id: researcher.task_id },
      { name: "get_quote" },
      { name: "buy_shares", failed: false, result: expect.stringContaining("filled") },
    ]);
    expect(callsOf(researcher)).toMatchObject([
      { name: "search_news", erased: true, result: null },
      { name: "search_web", erased: true, result: null },
      { name: "fetch_page", erased: false },
    ]);
  });

  test("every agent is told the date, outside its instructions", async () => {
    const { call, model } = await startServer();
    const { created_at } = await call("Chat", { message: MAIN_JOB });
    for (const turn of model.turns) {
      expect(contextOf(turn)).toMatch(/It is now \w+day, \d{4}-\d\d-\d\dT\d\d:\d\d/);
      expect(turn.request.instructions).not.toContain(created_at.slice(0, 10));
    }
  });
});

test("an order that waits is named in the next step", async () => {
  const order = { symbol: "AAPL", quantity: 1, limit_price: 2, rationale: "A test." };
  const { ask } = await startServer({
    script: ({ results }) => (results.length ? "Placed." : [["buy_shares", order]]),
  });
  expect(await ask("Trader", "buy 1 AAPL at 2")).toMatchObject({
    orders: [{ status: "open" }],
    next: expect.stringContaining("each order in orders stands, and claim no trade"),
  });
});

test("a model that claims a trade but calls no tool has made none", async () => {
  const { ask, call } = await startServer({ script: () => "I bought 10 AAPL for you." });
  expect(await ask("Trader", "buy 10 AAPL")).toMatchObject({
    status: "completed",
    trades: [],
    next: expect.stringContaining("claim no trade"),
  });
  expect((await call("GetAccount")).cash).toBe("10000.00");
});

describe("threads", () => {
  test("two conversations have separate threads and the same account", async () => {
    const { ask, call, model } = await startServer();
    await ask("Trader", "buy 2 AAPL", { conversation: "first" });
    expect((await call("GetResponse", { recipient: "Trader" }, { conversation: "second" })).status).toBe(
      "idle",
    );
    const task = await ask("Trader", "what do I hold?", { conversation: "second" });
    expect(task.response).toContain("AAPL");
    expect(contextOf(model.turns.at(-1))).not.toContain("buy 2 AAPL");
  });

  test("the header names the conversation, and without it the body does", async () => {
    const { call } = await startServer({ script: echo });
    const body = { recipient: "Trader", message: "hello", conversation_id: "from-body" };
    expect((await call("SendMessage", body)).conversation_id).toBe("from-body");
    expect((await call("SendMessage", body, { conversation: "a/../b" })).conversation_id).toBe("a/../b");
  });

  test("a follow-up after a restart sees the earlier exchange and its receipt, but not its steps", async () => {
    const first = await startServer();
    const { trades } = await first.ask("Trader", "buy 2 AAPL");
    await first.close();
    const second = await startServer({ env: first.env });
    await second.ask("Trader", "what did you do?");
    const followUp = first.model.turns.find(({ message }) => message === "what did you do?");
    expect(contextOf(followUp)).toContain("buy 2 AAPL");
    expect(contextOf(followUp)).toContain(trades[0].id);
    expect(contextOf(followUp)).not.toContain("function_call");
  });

  test("two quick messages to one agent are both answered, in order", async () => {
    const held = gate();
    const { call, model } = await startServer({ script: (turn) => held.pass().then(() => echo(turn)) });
    const one = await call("SendMessage", { recipient: "Researcher", message: "one" });
    const two = await call("SendMessage", { recipient: "Researcher", message: "two" });
    await held.reached;
    expect((await call("GetResponse", { task_id: two.task_id, wait_seconds: 0.05 })).status).toBe("queued");
    held.open();
    expect((await call("GetResponse", { task_id: two.task_id })).response).toBe("You said: two");
    expect((await call("GetResponse", { task_id: one.task_id })).response).toBe("You said: one");
    expect(contextOf(model.turns[1])).toContain("You said: one");
  });

  test("different threads run in parallel", async () => {
    const held = gate();
    const { call, ask } = await startServer({
      script: (turn) => (turn.agent === "Trader" ? held.pass().then(() => "late") : "early"),
    });
    await call("SendMessage", { recipient: "Trader", message: "slow" });
    await held.reached;
    expect((await ask("Researcher", "quick")).response).toBe("early");
  });

  test("the context stops growing however long the thread gets", async () => {
    const { ask, model } = await startServer({ script: () => "x".repeat(5000) });
    for (let count = 10; count < 30; count++) await ask("Trader", `question ${count}`);
    expect(contextOf(model.turns[19]).length).toBe(contextOf(model.turns[12]).length);
    expect(contextOf(model.turns[19])).toContain("question 28");
  });
});

describe("repeats", () => {
  const order = { recipient: "Trader", message: "buy 1 AAPL", wait_seconds: 40 };

  test("a request_id returns the first task, even to a race, and is a conflict with other content", async () => {
    const { call, post } = await startServer();
    const replies = await Promise.all(
      [1, 2, 3].map(() => call("SendMessage", { ...order, request_id: "r1" })),
    );
    const later = await call("SendMessage", { ...order, request_id: "r1", wait_seconds: 0 });
    expect(new Set([...replies, later].map(({ task_id }) => task_id)).size).toBe(1);
    expect((await post("SendMessage", { ...order, request_id: "r1", message: "buy 2 AAPL" })).status).toBe(
      409,
    );
    await call("SendMessage", { ...order, request_id: "r1" }, { conversation: "another" });
    expect((await call("ListTransactions")).transactions).toHaveLength(2);
  });

  test("without one, the same message joins an unfinished task but not a finished one", async () => {
    const held = gate();
    const { call } = await startServer({ script: (turn) => held.pass().then(() => deskScript(turn)) });
    const send = async (more = {}) =>
      (await call("SendMessage", { ...order, wait_seconds: 0, ...more })).task_id;
    const first = await send();
    expect(await send()).toBe(first);
    expect(await send({ additional_instructions: "Be quick." })).not.toBe(first);
    held.open();
    await call("GetResponse", { recipient: "Trader" });
    expect(await send()).not.toBe(first);
  });
});

describe("cancelling", () => {
  test("stops the whole tree, and the thread goes on", async () => {
    const held = gate();
    const { call, ask, model } = await startServer({
      script: (turn) =>
        turn.agent === "Researcher" ? held.pass().then(() => "Good news.") : deskScript(turn),
    });
    const { task_id } = await call("Chat", { message: MAIN_JOB, wait_seconds: 0 });
    await held.reached;
    await vi.waitFor(async () =>
      expect((await call("GetResponse", { task_id, wait_seconds: 0 })).progress).toBe(
        "Waiting for Researcher",
      ),
    );
    expect(await call("CancelTask", { task_id })).toMatchObject({ status: "cancelled", trades: [] });
    held.open();

    const { tasks } = await call("GetTrace", { task_id });
    expect(tasks.map(({ status }: any) => status)).toEqual(["cancelled", "cancelled", "cancelled"]);
    expect((await ask("Trader", "what do I hold?")).status).toBe("completed");
    expect(contextOf(model.turns.at(-1))).toContain("cancelled");
    expect((await call("ListTransactions")).transactions).toEqual([]);
  });

  test("reports the fills already made, and changes nothing the second time", async () => {
    const held = gate();
    const { call } = await startServer({
      script: (turn) =>
        turn.agent === "Trader" && turn.results.length === 2
          ? held.pass().then(() => "Done.")
          : deskScript(turn),
    });
    const { task_id } = await call("Chat", { message: "buy 1 AAPL", wait_seconds: 0 });
    await held.reached;
    const cancelled = await call("CancelTask", { task_id });
    expect(cancelled).toMatchObject({ status: "cancelled", trades: [{ symbol: "AAPL" }] });
    // The call that was in flight is charged once it has been cut short.
    expect(await call("CancelTask", { task_id })).toEqual({ ...cancelled, usage: expect.anything() });
  });

  test("a queued task leaves the one ahead of it running", async () => {
    const held = gate();
    const { call } = await startServer({ script: (turn) => held.pass().then(() => echo(turn)) });
    const ids = [];
    for (const message of ["one", "two", "three"])
      ids.push((await call("SendMessage", { recipient: "Trader", message })).task_id);
    await call("CancelTask", { task_id: ids[1] });
    held.open();
    const ended = await Promise.all(ids.map((task_id) => call("GetResponse", { task_id })));
    expect(ended.map(({ status }) => status)).toEqual(["completed", "cancelled", "completed"]);
  });
});

test("ListTasks filters and pages the tasks of all conversations", async () => {
  const { call, ask } = await startServer({ script: ({ message }) => (message === "3" ? "" : "ok") });
  for (let count = 0; count < 23; count++)
    await ask("Researcher", `${count}`, { conversation: `c${count % 2}` });
  const first = await call("ListTasks");
  const rest = await call("ListTasks", { cursor: first.next_cursor });
  expect([first.tasks.length, rest.tasks.length, rest.next_cursor]).toEqual([20, 3, null]);
  const { account, created_at } = first.tasks[0];
  expect((await call("ListTasks", { status: "failed", account: account.toUpperCase() })).tasks).toMatchObject(
    [{ message: "3" }],
  );
  expect((await call("ListTasks", { since: created_at })).tasks[0].message).toBe("22");
  expect((await call("ListTasks", { since: "2999-01-01" })).tasks).toEqual([]);
});
