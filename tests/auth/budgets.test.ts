// A model that loops, against the budgets. What counts is what its provider would bill.
import { describe, expect, test } from "vitest";
import type { Script, ScriptedReply, Turn } from "../../functions/demo/model-stand-in.ts";
import { defineAgency, defineAgent, defineTool, report, z } from "../../functions/lib.ts";
import { metered } from "../support/firestore-bill.ts";
import { keyFor } from "../support/keys.ts";
import { testPlatform } from "../support/platform.ts";
import { order, playing } from "../support/scripts.ts";
import { type CallOptions, gate, startServer } from "../support/server.ts";
import { STORES } from "../support/stores.ts";

/** At this price each scripted reply costs two cents. */
const PRICE = { BULLPEN_MODEL_PRICE: "0/4" };
const CALL_DOLLARS = 0.02;

function costly(name: string, args: object): ScriptedReply {
  const output = [
    { type: "function_call", call_id: crypto.randomUUID(), name, arguments: JSON.stringify(args) },
  ];
  return {
    status: 200,
    body: { status: "completed", output, usage: { input_tokens: 10, output_tokens: 5000 } },
  };
}

const loops: Script = ({ agent }: Turn) =>
  agent === "CEO"
    ? costly("SendMessage", { recipient: "Trader", message: crypto.randomUUID() })
    : costly("get_balance", {});

type Server = Awaited<ReturnType<typeof startServer>>;

async function atRest(server: Server, as?: CallOptions) {
  const unfinished = async () => {
    const { tasks } = await server.call("ListTasks", {}, as);
    const states = tasks.flatMap((task: any) => [task, ...task.delegated]).map(({ status }: any) => status);
    return states.filter((status: string) => status === "queued" || status === "running");
  };
  await expect.poll(unfinished, { timeout: 100_000, interval: 300 }).toEqual([]);
}

const billed = ({ model }: Server) => model.turns.length * CALL_DOLLARS;

describe.for(STORES)("two servers on $store", { timeout: 150_000 }, ({ missing, settings }) => {
  async function startTwo(env: Record<string, string>) {
    const first = await startServer({ script: loops, env: { ...PRICE, ...env, ...(await settings()) } });
    return [first, await startServer({ env: first.env })] as const;
  }

  test.skipIf(missing)(
    "hold a key to its budget, in one thread or many, and leave other keys theirs",
    async () => {
      const servers = await startTwo({ BULLPEN_DOLLARS_PER_DAY: "1", BULLPEN_TOTAL_DOLLARS_PER_DAY: "1.5" });
      const [first] = servers;
      const alice = await keyFor(first, "alice");
      const send = (n: number) =>
        servers[n % 2]!.call(
          n < 2 ? "Chat" : "SendMessage",
          { ...(n >= 2 && { recipient: "Trader" }), message: `${n}`, wait_seconds: 0 },
          { ...alice, conversation: `${Math.min(n, 5)}` },
        );
      const sent = await Promise.all(Array.from({ length: 10 }, (_, n) => send(n)));
      await atRest(first, alice);
      expect(billed(first)).toBeLessThanOrEqual(1.1);
      expect(billed(first)).toBeGreaterThanOrEqual(0.85);
      expect(Number((await first.call("GetUsage", {}, alice)).today.dollars)).toBeCloseTo(billed(first));
      const ended = await Promise.all(
        sent.map(({ task_id }) => first.call("GetResponse", { task_id }, alice)),
      );
      expect(ended.map(({ error }) => error)).toContainEqual(
        expect.objectContaining({
          code: "limit_reached",
          message: expect.stringContaining("BULLPEN_DOLLARS_PER_DAY"),
        }),
      );

      const other = await first.ask("Trader", "Go", await keyFor(first, "bob"));
      expect(other.usage.model_calls).toBeGreaterThan(10);
      expect(billed(first)).toBeLessThanOrEqual(1.65);
    },
  );

  test.skipIf(missing)("hold a guest to its own", async () => {
    const servers = await startTwo({ BULLPEN_GUEST_DOLLARS: "0.3" });
    const guest = { ...(await keyFor(servers[0], "public", true)), conversation: "one" };
    const send = (recipient: string, n: number) =>
      servers[n]!.call("SendMessage", { recipient, message: "Go" }, guest);
    await Promise.all(["Trader", "Researcher"].map(send));
    await atRest(servers[0], guest);
    expect(billed(servers[0])).toBeLessThanOrEqual(0.33);
    expect(billed(servers[0])).toBeGreaterThanOrEqual(0.22);
  });
});

test("a burst of calls that each cost far more than their estimates stays within the budget", async () => {
  const output = [{ type: "function_call", call_id: "1", name: "get_balance", arguments: "{}" }];
  const dear = {
    status: 200,
    body: { status: "completed", output, usage: { input_tokens: 10, output_tokens: 400_000 } },
  };
  const server = await startServer({ script: () => dear });
  const send = (n: number) => server.ask("Trader", "Go", { conversation: `${n}` });
  await Promise.all(Array.from({ length: 100 }, (_, n) => send(n)));
  expect(server.model.turns.length * 0.2).toBeGreaterThan(9);
  expect(server.model.turns.length * 0.2).toBeLessThanOrEqual(11);
});

test("what a tool says that it cost counts, whether it reads or writes", async () => {
  const paid = { description: "Costs.", input: z.object({}) };
  const tools = [
    defineTool({ ...paid, name: "read", run: () => report("Read.", { dollars: 0.4 }) }),
    defineTool({
      ...paid,
      name: "write",
      prepare: () => ({ commit: () => report("Written.", { dollars: 0.7 }) }),
    }),
  ];
  const agency = defineAgency({
    name: "Shop",
    agents: [
      defineAgent({ name: "Clerk", description: "Works.", instructions: "You are the Clerk.", tools }),
    ],
  });
  const script = playing({ Clerk: [[["read"]], [["write"]]] });
  const { ask } = await startServer({ agency, script, env: { BULLPEN_DOLLARS_PER_DAY: "1" } });
  expect(await ask("Clerk", "Go")).toMatchObject({
    error: { code: "limit_reached" },
    usage: { model_calls: 2 },
  });
});

test("the children of a task do not each get a last call past its limit", async () => {
  const send = (n: number) => ["researcher", { message: `${n}` }] as [string, object];
  const script: Script = ({ agent, results }) =>
    agent === "Trader" && !results.length
      ? Array.from({ length: 16 }, (_, n) => send(n))
      : costly("recall_notes", {});
  const { ask } = await startServer({ script, env: { ...PRICE, BULLPEN_TASK_DOLLARS: "0.4" } });
  expect(Number((await ask("Trader", "Go")).usage.dollars)).toBeLessThanOrEqual(0.44);
});

test("a task that cannot get more ends with what it had, and Usage says that work is blocked", async () => {
  const script = playing({
    Trader: [[["researcher", { message: "Look." }]], ...Array(9).fill(costly("get_balance", {}))],
    Researcher: [[["recall_notes"]], "Half an answer."],
  });
  const { ask, call } = await startServer({ script, env: { ...PRICE, BULLPEN_DOLLARS_PER_DAY: "0.05" } });
  expect(await ask("Trader", "Go")).toMatchObject({
    status: "failed",
    error: { code: "limit_reached" },
    response: "Half an answer.",
  });
  expect((await call("GetUsage")).blocked).toContain("daily budget of $0.05");
});

test("a budget takes no write for each model call, and no record takes one for each job", async () => {
  const { store } = testPlatform();
  const writes = new Map<string, number>();
  const counting = metered(store, (path) => writes.set(path, (writes.get(path) ?? 0) + 1));
  const { ask } = await startServer({
    store: counting.store,
    script: playing({ Trader: [[["get_balance"]], [["get_balance"]]] }),
  });
  for (let job = 0; job < 40; job++) await ask("Trader", "Go", { conversation: `${job}` });
  expect(Math.max(...writes.values())).toBeLessThan(20);
  expect([...writes].filter(([path]) => path.startsWith("budgets")).map(([, count]) => count <= 5)).toEqual([
    true,
    true,
  ]);
});

test("a restart gives back what was drawn and not spent, and forgets nothing that was", async () => {
  const env = { ...PRICE, BULLPEN_DOLLARS_PER_DAY: "0.2", BULLPEN_TASK_TURNS: "2" };
  const restarted = await startServer({ script: loops, env });
  for (let run = 0; run < 7; run++) {
    const server = await startServer({ env: restarted.env });
    await server.ask("Trader", `${run}`);
    await server.close();
  }
  expect(billed(restarted)).toBeCloseTo(0.2);
});

describe("calls that bring no answer are charged by estimate", () => {
  test("when a cancel cuts them short", async () => {
    const held = gate();
    const script: Script = (turn) =>
      turn.agent === "Trader" ? [["researcher", { message: "Look." }]] : held.pass().then(() => "Late.");
    const { call } = await startServer({ script });
    const { task_id } = await call("SendMessage", { recipient: "Trader", message: "Go" });
    await held.reached;
    const { usage } = await call("CancelTask", { task_id });
    const tokensNow = async () => (await call("GetUsage")).today.tokens;
    await expect.poll(tokensNow).toBeGreaterThan(usage.input_tokens + 1000);
    const shown = (await call("GetResponse", { task_id })).usage;
    expect(shown.input_tokens + shown.output_tokens).toBe(await tokensNow());
  });

  test("or when the answer is too large to keep", async () => {
    const { ask, call } = await startServer({ script: () => "x".repeat(1_200_000) });
    expect(await ask("Trader", "Go")).toMatchObject({ status: "failed" });
    expect((await call("GetUsage")).today.tokens).toBeGreaterThan(300_000);
  });
});

test("with a model whose price is not known, start-up and Usage name the limit that holds", async () => {
  const { runtime, call } = await startServer({ env: { BULLPEN_MODEL: "home-made" } });
  expect(runtime.describe().Budget).toMatch(/^50,000,000 tokens a day.*home-made is not known/);
  expect((await call("GetUsage")).unpriced_models).toEqual(["home-made"]);
});

test("revoking a key ends its tasks, also those that outlived their parent, and no other key's", async () => {
  const held = gate();
  const moves = playing({
    CEO: [[["SendMessage", { recipient: "Trader", message: "Buy" }]], "Under way."],
    Trader: [[order("buy", "KO", "$5")]],
  });
  const server = await startServer({
    script: (turn) => (turn.agent === "Trader" ? held.pass().then(() => moves(turn)) : moves(turn)),
  });
  const old = await server.call("CreateKey", { name: "alice" });
  await server.call("Chat", { message: "Go" }, old);
  for (let n = 0; n < 20; n++)
    await server.call(
      "SendMessage",
      { recipient: "Trader", message: `${n}` },
      { ...old, conversation: `${n % 2}` },
    );
  const fresh = await server.call("CreateKey", { name: "Alice" });
  expect([old.has_data, fresh.has_data]).toEqual([false, true]);
  const kept = await server.call(
    "SendMessage",
    { recipient: "Trader", message: "Mine" },
    { ...fresh, conversation: "0" },
  );

  await server.call("RevokeKey", { key: old.key_id });
  held.open();
  await atRest(server, fresh);
  expect((await server.call("ListTransactions", {}, fresh)).transactions).toMatchObject([
    { task_id: kept.task_id },
  ]);
});

test("delegated tasks count against the cap, and a full pool can still finish", async () => {
  const held = gate();
  const sends = Array.from(
    { length: 8 },
    (_, n) => ["SendMessage", { recipient: "Trader", message: `${n}` }] as [string, object],
  );
  const moves = playing({ CEO: [sends, "Under way."] });
  const script: Script = (turn) => (turn.agent === "CEO" ? moves(turn) : held.pass().then(() => "Done."));
  const { call, post } = await startServer({ script, env: { BULLPEN_UNFINISHED_TASKS: "2" } });
  expect((await call("Chat", { message: "Go" })).delegated).toHaveLength(5);
  const another = () =>
    post("SendMessage", { recipient: "Trader", message: "More" }).then(({ status }) => status);
  expect([await another(), (await post("Chat", { message: "More" })).status]).toEqual([200, 429]);
});

test("one owner cannot take every worker", async () => {
  const held = gate();
  const script: Script = ({ message }) => (message === "Mine" ? "Done." : held.pass().then(() => "Late."));
  const server = await startServer({ script, env: { BULLPEN_WORKERS: "10" } });
  for (let n = 0; n < 30; n++)
    await server.call("SendMessage", { recipient: "Trader", message: "Wait" }, { conversation: `${n}` });
  expect(await server.ask("Trader", "Mine", await keyFor(server, "bob"))).toMatchObject({
    status: "completed",
  });
  expect(server.model.turns).toHaveLength(10);
});
