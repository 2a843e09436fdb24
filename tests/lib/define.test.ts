import { describe, expect, expectTypeOf, test } from "vitest";
import {
  type AgencyDefinition,
  defineAction,
  defineAgency,
  defineAgent,
  defineCollection,
  definePlugin,
  defineService,
  defineTool,
  mcpServer,
  z,
} from "../../functions/lib.ts";
import { catalogOf } from "../../functions/runtime/catalog.ts";
import { testAgency } from "../../functions/testing.ts";

const agent = (name: string, more = {}) =>
  defineAgent({ name, description: `${name}.`, instructions: `You are the ${name}.`, ...more });
const tool = (name: string) =>
  defineTool({ name, description: "Nothing.", input: z.object({}), run: () => "" });
const action = (name: string) =>
  defineAction({
    name,
    description: "Says who asks.",
    audience: "chat",
    writes: false,
    input: z.object({}),
    output: z.object({ owner: z.string() }),
    handler: (_, { caller }) => caller,
  });
const [a, b, c] = [agent("A"), agent("B"), agent("C")];
const load = (definition: Partial<AgencyDefinition>) =>
  catalogOf(defineAgency({ name: "Test", agents: [a], ...definition }));

describe("a mistake fails at load and says what to mend", () => {
  test.each<[string, () => unknown, RegExp]>([
    [
      "a cycle",
      () =>
        load({
          agents: [a, b, c],
          links: [
            [a, "message", b],
            [b, "tool", c],
            [c, "message", a],
          ],
        }),
      /cycle: A -> B -> C -> A/,
    ],
    [
      "a cycle closed by a handoff",
      () =>
        load({
          agents: [a, b],
          links: [
            [a, "tool", b],
            [b, "handoff", a],
          ],
        }),
      /cycle: A -> B -> A/,
    ],
    ["a link to itself", () => load({ links: [[a, "tool", a]] }), /cycle: A -> A/],
    [
      "a link to a stranger",
      () => load({ links: [[a, "tool", "Bee"]] }),
      /"Bee", which is not among the agents \(A\)/,
    ],
    [
      "an unknown kind of link",
      () => load({ agents: [a, b], links: [[a, "call" as never, b]] }),
      /"call" is no kind of link/,
    ],
    [
      "an agent that nobody can reach",
      () => load({ agents: [a, b] }),
      /No links lead from the first agent, A, to B/,
    ],
    ["no agents", () => load({ agents: [] }), /at least one agent/],
    ["two agents of one name", () => load({ agents: [a, agent("a")] }), /Two agents are named "a"/],
    ["an agent named User", () => load({ agents: [agent("user")] }), /Rename that agent/],
    [
      "a space in an agent's name",
      () => agent("Market Analyzer"),
      /defineAgent "Market Analyzer": name: use up to 40 letters/,
    ],
    ["a space in a tool's name", () => tool("get quote"), /name: use up to 64 letters/],
    ["a slash in an action's name", () => action("Get/Thing"), /name: use letters, digits or _/],
    [
      "a tool named as a link is",
      () => load({ agents: [agent("A", { tools: [tool("b")] }), b], links: [["A", "tool", b]] }),
      /two tools or links named "b"/,
    ],
    [
      "a tool whose input is no object",
      () => defineTool({ name: "t", description: "", run: () => "", input: z.string() }),
      /input of t must be a z\.object/,
    ],
    [
      "a tool whose input JSON cannot hold",
      () => defineTool({ name: "t", description: "", run: () => "", input: z.object({ on: z.date() }) }),
      /input of t .*Date/,
    ],
    [
      "a missing prompt file",
      () => agent("A", { instructions: new URL("./gone.md", import.meta.url) }),
      /gone\.md cannot be read/,
    ],
    [
      "an action named as a built-in one",
      () => load({ actions: [action("SendMessage")] }),
      /Two actions are named "SendMessage"/,
    ],
    [
      "too many chat actions",
      () => load({ actions: [..."ABCDEFGHIJKLMNOPQRSTU"].map(action) }),
      /more than 24 chat actions/,
    ],
  ])("%s", (_, attempt, message) => {
    expect(attempt).toThrow(message);
  });
});

describe("an option that does not exist is refused, with the nearest one", () => {
  const base = { name: "refund", description: "Refunds." };
  const input = z.object({});
  const run = () => "";
  test.each<[(definition: any) => unknown, object, string, string]>([
    [defineTool, { ...base, input, run, unrepeatible: true }, "unrepeatible", "unrepeatable"],
    [defineAgent, { ...base, instructions: "", tool: [] }, "tool", "tools"],
    [defineAgent, { ...base, instructions: "", checks: [{ name: "c", object: run }] }, "object", "objection"],
    [defineAction, { ...action("Get"), consequental: true }, "consequental", "consequential"],
    [defineAction, { ...action("Get"), hints: { openworld: true } }, "openworld", "openWorld"],
    [defineAgency, { name: "A", agents: [a], plugin: [] }, "plugin", "plugins"],
    [defineAgency, { name: "A", agents: [a], notices: { timeOut: run } }, "timeOut", "timedOut"],
    [definePlugin, { name: "p", hooks: { beforeTools: run } }, "beforeTools", "beforeTool"],
    [load, { hooks: () => ({ taskEnd: run }) }, "taskEnd", "taskEnds"],
    [defineService, { create: run, secret: [] }, "secret", "secrets"],
    [defineCollection, { name: "c", version: 1, schema: input, index: {} }, "index", "indexes"],
    [mcpServer, { name: "m", url: "http://127.0.0.1:1", header: {} }, "header", "headers"],
  ])("%#: $2", (define, definition, wrong, nearest) => {
    expect(() => define(definition)).toThrow(`there is no option "${wrong}" (the nearest is "${nearest}")`);
  });

  test("also where nothing is near, so that a safeguard that does not exist is never relied on", () => {
    expect(() => defineTool({ ...base, input, run, needsApproval: true } as never)).toThrow(
      /defineTool "refund": there is no option "needsApproval".* The options are name, description/,
    );
  });
});

describe("plug-ins that cannot work together fail at load", () => {
  const scope = { field: "shop", description: "", resolve: () => "main" };
  const view = { fields: z.object({ status: z.string() }), read: () => ({ status: "" }) };
  test.each<[Partial<AgencyDefinition>, RegExp]>([
    [{ plugins: [{ name: "keys" }] }, /Two plug-ins are named "keys"/],
    [{ plugins: [{ name: "shops", scope }], scope }, /one scope, and both shops and Test/],
    [{ input: { message: z.string() } }, /Two fields of a task are named "message"/],
    [{ view }, /Two fields of a task are named "status"/],
    [{ events: { "task.ended": "" } }, /Two events are named "task.ended"/],
    [{ dashboard: new URL("./gone.tsx", import.meta.url) }, /dashboard: there is no such file/],
  ])("$1", (definition, message) => {
    expect(() => load(definition)).toThrow(message);
  });
});

test("a tool's arguments have the type of its input", () => {
  const input = z.object({ text: z.string(), times: z.number().default(1) });
  const repeat = defineTool({
    name: "repeat",
    description: "Repeats.",
    input,
    run: ({ text, times }) => text.repeat(times),
  });
  expectTypeOf(repeat.run).parameter(0).toEqualTypeOf<{ text: string; times: number }>();
  expect(repeat.run({ text: "a", times: 2 }, undefined as never)).toBe("aa");
});

test("shared instructions, a brief, a replaced notice and an action all take effect", async () => {
  const agency = defineAgency({
    name: "Test",
    agents: [agent("A", { brief: ({ owner }: { owner: string }) => `You work for ${owner}.` })],
    sharedInstructions: "Be kind.",
    notices: { now: () => "Es ist jetzt." },
    actions: [action("WhoAmI")],
  });
  await using run = await testAgency(agency, () => "Hello.");
  await run.call("SendMessage", {
    recipient: "a",
    message: "hi",
    additional_instructions: "Whisper.",
    wait_seconds: 9,
  });
  const { instructions, input } = run.turns[0]!.request;
  expect(instructions).toBe("You are the A.\n\nBe kind.");
  expect(input[0]?.content).toMatch(/^Es ist jetzt\.\n\nYou work for operator\.\n\n.*Whisper\.$/);
  expect(await run.call("WhoAmI")).toEqual({ owner: "operator" });
});
