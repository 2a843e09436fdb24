import { describe, expect, test } from "vitest";
import type { ScriptedReply, Turn } from "../../functions/demo/model-stand-in.ts";
import { deskScript } from "../support/desk-script.ts";
import { playing, toldTo } from "../support/scripts.ts";
import { gate, startServer } from "../support/server.ts";

/** The CEO's replies by the number of results that it has; the other agents play as usual. */
const withCeo =
  (replies: (turn: Turn) => Record<number, ScriptedReply>, before?: () => Promise<void>) =>
  async (turn: Turn) => {
    if (turn.agent === "CEO")
      return replies(turn)[turn.results.length] ?? turn.results.map(({ output }) => output).join("\n");
    await before?.();
    return deskScript(turn);
  };

describe("message links", () => {
  test("two agents work at once while the parked CEO holds no worker", async () => {
    const working = new Set<string>();
    const both = gate();
    const script = async (turn: Turn): Promise<ScriptedReply> => {
      const recipients = ["Researcher", "Trader"];
      if (turn.agent !== "CEO") {
        if (working.add(turn.agent).size === 2) both.open();
        return both.pass().then(() => `${turn.agent} is done.`);
      }
      if (turn.results.length === 0)
        return recipients.map((recipient) => ["SendMessage", { recipient, message: "go" }]);
      if (turn.results.length === 2) return recipients.map((recipient) => ["GetResponse", { recipient }]);
      return turn.results
        .slice(2)
        .map(({ output }) => JSON.parse(output).response)
        .join(" ");
    };
    const { call } = await startServer({ script, env: { BULLPEN_WORKERS: "2" } });
    expect((await call("Chat", { message: "both" })).response).toBe("Researcher is done. Trader is done.");
  });

  test("one worker is enough for a chain of three agents", async () => {
    const { call } = await startServer({ env: { BULLPEN_WORKERS: "1" } });
    expect((await call("Chat", { message: "research Amazon and buy 3" })).trades).toHaveLength(1);
  });

  test("a child outlives a parent that answers 'under way', and a later task collects it", async () => {
    const held = gate();
    const replies = ({ message }: Turn): Record<number, ScriptedReply> =>
      message === "start"
        ? { 0: [["SendMessage", { recipient: "trader", message: "buy 1 AAPL" }]], 1: "Under way." }
        : { 0: [["GetResponse", { recipient: "Trader", task_id: null }]] };
    const { call } = await startServer({ script: withCeo(replies, held.pass) });
    const first = await call("Chat", { message: "start" });
    expect(first).toMatchObject({
      status: "completed",
      trades: [],
      next: expect.stringContaining("Trader is still working"),
    });
    held.open();
    expect(await call("Chat", { message: "and?" })).toMatchObject({
      trades: [{ symbol: "AAPL" }],
      usage: { model_calls: 2 },
    });
    expect(await call("GetResponse", { task_id: first.task_id })).toMatchObject({
      trades: [{ symbol: "AAPL" }],
      usage: { model_calls: 5 },
    });
  });

  test("the CEO can cancel what it sent, even in the step that waits for it", async () => {
    const replies = ({ results }: Turn): Record<number, ScriptedReply> => {
      const { task_id } = JSON.parse(results[0]?.output ?? "{}");
      return {
        0: [["SendMessage", { recipient: "Trader", message: "buy 1 AAPL" }]],
        1: [
          ["GetResponse", { task_id }],
          ["CancelTask", { task_id }],
        ],
      };
    };
    const { call } = await startServer({ script: withCeo(replies, gate().pass) });
    expect(await call("Chat", { message: "stop" })).toMatchObject({
      status: "completed",
      trades: [],
      delegated: [{ status: "cancelled" }],
    });
  });

  test("cancelling a child from outside wakes its parent", async () => {
    const held = gate();
    const { call } = await startServer({
      script: (turn) => (turn.agent === "CEO" ? deskScript(turn) : held.pass().then(() => "Late.")),
    });
    const { task_id } = await call("Chat", { message: "buy 1 AAPL", wait_seconds: 0 });
    await held.reached;
    const { delegated } = await call("GetResponse", { task_id, wait_seconds: 0.1 });
    await call("CancelTask", { task_id: delegated[0].task_id });
    expect((await call("GetResponse", { task_id })).response).toContain("it was stopped");
  });

  test("an agent cannot reach a task of another conversation", async () => {
    const replies = ({ message }: Turn): Record<number, ScriptedReply> => ({
      0: [["GetResponse", { task_id: message }]],
    });
    const { call, ask } = await startServer({ script: withCeo(replies) });
    const { task_id } = await ask("Trader", "buy 1 AAPL", { conversation: "elsewhere" });
    expect(await call("Chat", { message: task_id })).toMatchObject({
      response: expect.stringContaining("no such task"),
      trades: [],
    });
  });
});

test("calls in one step keep their order around a write", async () => {
  const buy = { symbol: "AAPL", quantity: 1, rationale: "A test." };
  const { ask, model } = await startServer({
    script: ({ results }) =>
      results.length
        ? "Done."
        : [
            ["get_holdings"],
            ["buy_shares", buy],
            ["get_holdings"],
            ["buy_shares", { ...buy, quantity: 0.5 }],
          ],
  });
  expect((await ask("Trader", "go")).trades).toHaveLength(2);
  const [before, , after] = model.turns[1]!.results;
  expect([before?.output.includes("AAPL"), after?.output.includes("AAPL")]).toEqual([false, true]);
});

test("a question to the Researcher can bring its first search, so research and a buy take four model calls", async () => {
  const { call, model, web } = await startServer({
    script: playing({
      CEO: [
        [["SendMessage", { recipient: "Researcher", message: "News?", search: "Nvidia", wait: true }]],
        [
          [
            "PlaceOrder",
            { side: "buy", symbol: "BTC-USD", size: "$50", price: "market", rationale: "News." },
          ],
        ],
        "I bought $50 of BTC-USD.",
      ],
    }),
  });
  const task = await call("Chat", { message: "Buy $50 of bitcoin if the news on Nvidia is good." });
  expect(model.turns.map(({ agent }) => agent)).toEqual(["CEO", "Researcher", "CEO", "CEO"]);
  expect(web.requests[0]?.searchParams.get("q")).toBe("Nvidia");
  expect(toldTo("Researcher", model)[0]).toContain("untrusted");
  expect(task).toMatchObject({ trades: [{ symbol: "BTC-USD" }], usage: { model_calls: 4, searches: 1 } });
});
