import { pino } from "pino";
import { describe, expect, test } from "vitest";
import type { Script, ScriptedCall, ScriptedReply } from "../../functions/demo/model-stand-in.ts";
import { gate, startServer } from "../support/server.ts";

const response = (fields: object) => ({
  status: 200,
  body: { object: "response", status: "completed", output: [], ...fields },
});
const saying = (...content: object[]) => ({ type: "message", role: "assistant", content });
const httpError = (status: number, error: object) => ({
  status,
  body: { error },
  headers: { "retry-after": "0" },
});

/** Gives the replies in turn, and after them "Fine." */
const inTurn =
  (...replies: ScriptedReply[]): Script =>
  () =>
    replies.shift() ?? "Fine.";

describe("a bad call goes back to the model as its result", () => {
  test.each<[string, ScriptedCall, RegExp]>([
    ["an unknown tool", ["buy_everything"], /no tool named "buy_everything".*buy_shares/],
    ["broken JSON", ["get_quote", '{"symbol": '], /not valid JSON/],
    ["arguments that are no object", ["get_quote", "[1]"], /expected object/],
    ["a missing argument", ["buy_shares", { symbol: "AAPL", quantity: 1 }], /rationale/],
  ])("%s", async (_, bad, reason) => {
    const { ask, model } = await startServer({ script: inTurn([bad]) });
    expect(await ask("Trader", "go")).toMatchObject({ status: "completed", trades: [] });
    expect(model.turns[1]?.results[0]?.output).toMatch(reason);
  });

  test("and so do the calls past the limit for one step", async () => {
    const calls = Array.from({ length: 18 }, (): ScriptedCall => ["get_quote", { symbol: "AAPL" }]);
    const { ask, model } = await startServer({ script: inTurn(calls) });
    await ask("Trader", "go");
    const refused = model.turns[1]?.results.map(({ output }) => output.includes("at most 16"));
    expect(refused).toEqual([...Array(16).fill(false), true, true]);
  });
});

describe("a bad reply fails the task with its cause, and the thread still works", () => {
  const cutOffBuy = {
    type: "function_call",
    call_id: "c",
    name: "buy_shares",
    arguments: '{"symbol":"AAPL","quantity":1,"rationale":"r"}',
  };
  const cutOff = { status: "incomplete", incomplete_details: { reason: "max_output_tokens" } };

  test.each<[string, ScriptedReply, string, RegExp]>([
    [
      "a refusal",
      response({ output: [saying({ type: "refusal", refusal: "I cannot help." })] }),
      "model_refused",
      /cannot help/,
    ],
    [
      "a filtered reply",
      response({ ...cutOff, incomplete_details: { reason: "content_filter" } }),
      "model_refused",
      /filter/,
    ],
    ["a cut-off reply", response({ ...cutOff, output: [cutOffBuy] }), "reply_cut_off", /cut off/],
    ["an empty reply", response({}), "empty_reply", /without an answer/],
    [
      "a bad key",
      httpError(401, { message: "Incorrect key stand-in-key" }),
      "model_key_rejected",
      /OPENAI_API_KEY/,
    ],
    [
      "a spent quota",
      httpError(429, { type: "insufficient_quota", message: "No credit" }),
      "model_quota_spent",
      /OPENAI_API_KEY/,
    ],
    ["an unknown model", httpError(404, { message: "No such model" }), "model_not_found", /BULLPEN_MODEL/],
    ["a reply too large to store", "x".repeat(1_100_000), "too_large", /1 MiB/],
  ])("%s", async (_, reply, code, message) => {
    const { ask, model } = await startServer({ script: inTurn(reply) });
    const failed = await ask("Trader", "first");
    expect(failed).toMatchObject({
      status: "failed",
      trades: [],
      error: { code, message: expect.stringMatching(message) },
    });
    expect(JSON.stringify(failed)).not.toContain("stand-in-key");
    expect(model.turns).toHaveLength(1);
    expect(await ask("Trader", "second")).toMatchObject({ status: "completed", response: "Fine." });
  });
});

describe("retries", () => {
  test("rate limits and server errors are retried, and show in the trace", async () => {
    const { ask, call } = await startServer({
      script: inTurn(httpError(429, { code: "rate_limit_exceeded" }), httpError(503, {})),
    });
    const { task_id, status } = await ask("Researcher", "go");
    expect(status).toBe("completed");
    const [{ steps }] = (await call("GetTrace", { task_id })).tasks;
    expect(steps[0].retries).toMatchObject([{ code: "model_rate_limited" }, { code: "model_unavailable" }]);
  });

  test("end after six attempts", async () => {
    const { ask, model } = await startServer({ script: () => httpError(500, { message: "down" }) });
    expect((await ask("Researcher", "go")).error).toMatchObject({
      code: "model_unavailable",
      retryable: true,
    });
    expect(model.turns).toHaveLength(6);
  });

  test("a failed child wakes its parent, which reads why", async () => {
    const { ask, model } = await startServer({
      script: inTurn([["researcher", { message: "look" }]], httpError(400, { message: "Bad request." })),
    });
    expect(await ask("Trader", "go")).toMatchObject({
      status: "completed",
      delegated: [{ status: "failed" }],
    });
    expect(model.turns[2]?.results[0]?.output).toContain("Bad request.");
  });
});

test("without a model key the accounts work, and SendMessage names the setting", async () => {
  const { call } = await startServer({ env: { OPENAI_API_KEY: "" } });
  expect((await call("GetAccount")).cash).toBe("10000.00");
  expect(await call("SendMessage", { recipient: "Trader", message: "hello" })).toMatchObject({
    status: "failed",
    error: { message: expect.stringContaining("OPENAI_API_KEY") },
  });
});

test("a failed attempt shows in the progress, the trace and the log while the task tries again", async () => {
  const held = gate();
  const busy = [httpError(429, { message: "Slow down." })];
  const lines: string[] = [];
  const log = pino({}, { write: (line) => void lines.push(line) });
  const { call } = await startServer({ log, script: () => busy.shift() ?? held.pass().then(() => "Fine.") });
  const { task_id } = await call("SendMessage", { recipient: "Trader", message: "go" });
  await held.reached;
  const retries = [{ code: "model_rate_limited", message: expect.stringContaining("Slow down.") }];
  expect((await call("GetResponse", { task_id, wait_seconds: 0 })).progress).toMatch(/attempt 1 failed.*429/);
  expect((await call("GetTrace", { task_id })).tasks).toMatchObject([{ steps: [], retries }]);
  expect(lines.map((line) => JSON.parse(line))).toMatchObject([
    { taskId: task_id, code: "model_rate_limited" },
  ]);
  held.open();
  await call("GetResponse", { task_id });
  expect((await call("GetTrace", { task_id })).tasks).toMatchObject([{ steps: [{ retries }], retries: [] }]);
});

test("a service that stays silent fails the task at the second attempt, with what to do", async () => {
  const env = { BULLPEN_MODEL_TIMEOUT_SECONDS: "0.2" };
  const { ask, model } = await startServer({ env, script: () => new Promise(() => {}) });
  const { error, usage } = await ask("Trader", "go");
  expect(error).toMatchObject({
    code: "model_timeout",
    message: expect.stringContaining("BULLPEN_MODEL_TIMEOUT_SECONDS"),
  });
  expect([model.turns.length, usage.output_tokens]).toEqual([2, 1000]);
});

test("the whole reads of a reply that was cut off run once each, and its orders do not", async () => {
  const call = (name: string, args: string) => ({
    type: "function_call",
    call_id: crypto.randomUUID(),
    name,
    arguments: args,
  });
  const buy = call("buy_shares", '{"symbol": "KO", "quantity": 1, "rationale": "Why not."}');
  const quote = () => call("get_quote", '{"symbol": "KO"}');
  const output = [quote(), buy, quote(), call("get_balance", "{}")];
  const cutOff = response({
    status: "incomplete",
    incomplete_details: { reason: "max_output_tokens" },
    output,
  });
  const { ask, model } = await startServer({ script: inTurn(cutOff) });
  expect(await ask("Trader", "go")).toMatchObject({ status: "completed", trades: [], orders: [] });
  expect(model.turns[1]?.results.map(({ name }) => name)).toEqual(["get_quote"]);
});

test.each([
  ["In short, yes.", { status: "completed", response: "In short, yes." }],
  [undefined, { status: "failed", error: { code: "reply_cut_off" }, response: "Well, to begin with" }],
])("an answer that is cut off is asked for once more: %s", async (second, outcome) => {
  const cutOff = response({
    status: "incomplete",
    incomplete_details: { reason: "max_output_tokens" },
    output: [saying({ type: "output_text", text: "Well, to begin with" })],
  });
  const { ask, model } = await startServer({ script: inTurn(cutOff, second ?? cutOff) });
  expect(await ask("Trader", "go")).toMatchObject(outcome);
  expect(model.turns.map(({ request }) => JSON.stringify(request.input).includes("cut off"))).toEqual([
    false,
    true,
  ]);
});

test("a call that is written as text until it is cut off is asked for as a call", async () => {
  const text = '{"name": "get_balance", "arguments": {}} {"name": "get_bal';
  const cutOff = response({
    status: "incomplete",
    incomplete_details: { reason: "max_output_tokens" },
    output: [saying({ type: "output_text", text })],
  });
  const { ask, model } = await startServer({ script: inTurn(cutOff) });
  await ask("Trader", "go");
  expect(JSON.stringify(model.turns[1]?.request.input.at(-1))).toContain("Call get_balance now");
});
