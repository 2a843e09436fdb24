import { describe, expect, test } from "vitest";
import { type AgencyDefinition, defineAgency, z } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";

const start = (definition: Partial<AgencyDefinition>, moves: Parameters<typeof playing>[0], env = {}) =>
  startServer({
    agency: defineAgency({ name: "Test", agents: [agent("A")], ...definition }),
    script: playing(moves),
    env,
  });

describe("an agent with an output schema", () => {
  const agents = [
    agent("A", { output: z.object({ stars: z.int().max(5), tags: z.array(z.string()).default([]) }) }),
  ];

  test("is told the schema, mends a wrong answer, and gives the parsed one", async () => {
    const { ask, model } = await start(
      { agents },
      { A: ["Five stars.", '{"stars": 9}', '```json\n{"stars": 5}\n```'] },
    );
    expect(await ask("A", "Rate it.")).toMatchObject({ status: "completed", output: { stars: 5, tags: [] } });
    expect(model.turns[0]?.request.instructions).toContain('"stars":{"type":"integer"');
    expect(model.turns[2]?.request.input.at(-1)?.content).toContain("stars: Too big");
  });

  test.each([
    [{}, 3],
    [{ BULLPEN_TASK_TURNS: "2" }, 1],
  ])("fails if it cannot: %j", async (env, calls) => {
    const { ask } = await start({ agents }, {}, env);
    expect(await ask("A", "Rate it.")).toMatchObject({
      status: "failed",
      response: null,
      error: { code: "bad_output" },
      usage: { model_calls: calls },
    });
  });
});

describe("a guardrail", () => {
  const refuse = async (text: string) => (text.includes("4111") ? "It has a card number." : undefined);

  test("keeps a message from the model, also as history and as additional instructions", async () => {
    const { ask, call, model } = await start({ hooks: { guardMessage: refuse } }, {});
    const refused = {
      status: "failed",
      error: { code: "message_refused", message: "It has a card number." },
    };
    expect(await ask("A", "My card is 4111.")).toMatchObject(refused);
    const request = { recipient: "A", message: "Hi", additional_instructions: "4111", wait_seconds: 40 };
    expect(await call("SendMessage", request)).toMatchObject(refused);
    expect((await ask("A", "Hello")).status).toBe("completed");
    expect(JSON.stringify(model.turns)).not.toContain("4111.");
    expect(model.turns).toHaveLength(1);
  });

  test.each([
    ["that stays wrong", {}, "answer_withheld"],
    ["with no turn left", { BULLPEN_TASK_TURNS: "2" }, "answer_withheld"],
    ["that a limit cut short", { BULLPEN_TASK_TURNS: "1" }, "limit_reached"],
  ])("withholds an answer %s", async (_, env, code) => {
    const { ask } = await start(
      { hooks: { guardAnswer: ({ text }) => refuse(text) } },
      { A: ["It is 4111.", "Still 4111."] },
      env,
    );
    expect(await ask("A", "Which card?")).toMatchObject({
      status: "failed",
      response: null,
      error: { code },
    });
  });

  test("that breaks lets nothing through", async () => {
    const { ask } = await start({ hooks: { guardAnswer: () => Promise.reject(new Error("Down.")) } }, {});
    expect(await ask("A", "Hello")).toMatchObject({ status: "failed", response: null });
  });
});

test("a lasting handoff takes the conversation's later messages, until the next one", async () => {
  const definition: Partial<AgencyDefinition> = {
    agents: [agent("Triage"), agent("Billing"), agent("Legal")],
    links: [
      ["Triage", "lasting handoff", "Billing"],
      ["Billing", "handoff", "Legal"],
      ["Billing", "lasting handoff", "Triage"],
    ],
  };
  const { ask, call, model, env } = await start(definition, ({ message, agent, results }) => ({
    [agent]:
      message.startsWith("to ") && !results.length ? [[[`transfer_${message.replace(" ", "_")}`]]] : [],
  }));
  const answerers = async (...messages: string[]) => {
    const found = [];
    for (const message of messages)
      found.push(await ask("Triage", message).then(() => model.turns.at(-1)?.agent));
    return found;
  };
  expect(await answerers("hi", "to billing", "more", "to legal", "more")).toEqual([
    "Triage",
    "Billing",
    "Billing",
    "Legal",
    "Billing",
  ]);
  await call("Chat", { message: "hi", conversation_id: "another" });
  expect(model.turns.at(-1)?.agent).toBe("Triage");

  const withoutBilling = await start({ agents: [agent("Triage")] }, {}, env);
  expect((await withoutBilling.ask("Triage", "more")).status).toBe("completed");
  expect(await answerers("to triage", "more")).toEqual(["Triage", "Triage"]);
});
