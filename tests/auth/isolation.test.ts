// Generated from the list of actions, so that a new action is covered as soon as it exists.
import { expect, test } from "vitest";
import type { Action } from "../../functions/actions/action.ts";
import { requestSchema } from "../../functions/actions/invoke.ts";
import { toJsonSchema } from "../../functions/actions/json-schema.ts";
import { HER_WORDS, serverWithBusyAlice } from "../support/busy-owner.ts";
import { keyFor } from "../support/keys.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { oauthHost } from "../support/oauth.ts";
import { startServer } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

type World = Awaited<ReturnType<typeof serverWithBusyAlice>>;
type Input = Record<string, unknown>;

/** What to send in each field of text: whatever of Alice's it can name, and otherwise something valid. */
const textsFor = ({ hers, receiver }: World): Record<string, string[]> => ({
  task_id: hers.taskIds,
  approval_id: hers.taskIds,
  order_id: [hers.orderId],
  schedule_id: [hers.scheduleId],
  alert_id: [hers.alertId],
  note_id: [hers.noteId],
  account: [hers.account, "fresh"],
  conversation_id: [hers.conversation],
  request_id: [hers.requestId],
  cursor: [hers.cursor],
  confirm: ["alice", "bob"],
  symbol: ["AAPL"],
  new_symbol: ["MSFT"],
  base64: ["SGVsbG8="],
  csv: ["Symbol,Quantity\nAAPL,1\n"],
  cron: ["0 9 * * 1"],
  time_zone: ["UTC"],
  ...each(["since", "until", "once_at"], "2027-02-01T00:00:00Z"),
  ...each(["ntfy_url", "webhook_url"], `${receiver.url}/bob`),
  ...each(
    [
      "message",
      "additional_instructions",
      "rationale",
      "reason",
      "strategy",
      "name",
      "new_name",
      "note",
      "ntfy_token",
      "query",
    ],
    "Hello",
  ),
  ...each(
    ["quantity", "amount", "cash", "limit_price", "stop_price", "at_price", "ratio", "cash_per_share"],
    "2",
  ),
  ...each(["take_profit", "stop_loss", "trail_percent", "monthly_deposit"], "5"),
  ...each(["expires"], "day"),
  ...each(["from", "to"], "2026-06-01"),
  ...each(["max_order", "approval_above"], "1000"),
});

const each = (fields: string[], text: string) => Object.fromEntries(fields.map((field) => [field, [text]]));

/** The fields that an action needs although its schema leaves them optional. */
const ALSO_NEEDS: Record<string, string[]> = {
  PlaceOrder: ["quantity"],
  SetSchedule: ["recipient", "message", "cron", "time_zone"],
  SetAlert: ["below"],
  MoveFunds: ["amount"],
  AdjustHolding: ["ratio"],
};

/** The least that the action takes, and that with each value of each field in turn. */
function inputsFor(action: Action, texts: Record<string, string[]>): Input[] {
  const { properties = {}, required = [] } = toJsonSchema(requestSchema(action), "input");
  const valuesOf = (field: string, schema: any = properties[field]): unknown[] => {
    if (field === "wait_seconds") return [0];
    if (field === "allow") return [{ buy: "any", sell: "any", change_strategy: true }];
    if (field === "targets") return [[{ symbol: "AAPL", weight: 0.5 }]];
    if (field === "rule") return ["sma200"];
    if (field === "files") return [[{ name: "a.txt", text: "Hello" }]];
    if (field === "openaiFileIdRefs" || field === "attachments") return [[]];
    if (texts[field]) return texts[field];
    if (schema.enum) return schema.enum;
    if (schema.type === "array") return [valuesOf(field, schema.items)];
    if (schema.type === "boolean") return [true];
    if (schema.type === "number" || schema.type === "integer") return [1];
    throw new Error(`${action.name} takes ${field}: add to textsFor what another owner might send in it.`);
  };
  const needed = [...required, ...(ALSO_NEEDS[action.name] ?? []), "wait_seconds"].filter(
    (field) => field in properties,
  );
  const least = Object.fromEntries(needed.map((field) => [field, valuesOf(field)[0]]));
  const fields = Object.keys(properties);
  return [
    least,
    ...fields.flatMap((field) => valuesOf(field).map((value) => ({ ...least, [field]: value }))),
  ];
}

const overHttp = (world: World, key: string) => async (name: string, input: Input) =>
  (await world.post(name, input, { key, conversation: world.hers.conversation })).json();

async function overMcp(world: World, key: string) {
  const { call } = await connectMcp(world.url, key);
  return (name: string, input: Input) => call(name, input, world.hers.conversation);
}

test.each([
  { who: "Bob", over: "over HTTP", door: overHttp, name: "bob", shared: false, audiences: ["chat", "owner"] },
  { who: "Bob", over: "over MCP", door: overMcp, name: "bob", shared: false, audiences: ["chat"] },
  {
    who: "a guest on a key with her name",
    over: "over HTTP",
    door: overHttp,
    name: "alice",
    shared: true,
    audiences: ["chat"],
  },
  {
    who: "a guest on a key with her name",
    over: "over MCP",
    door: overMcp,
    name: "alice",
    shared: true,
    audiences: ["chat"],
  },
])("$who reaches nothing of Alice's $over", async ({ door, name, shared, audiences }) => {
  const world = await serverWithBusyAlice({ BULLPEN_REQUESTS_PER_MINUTE: "100000" });
  const call = await door(world, (await keyFor(world, name, shared)).key);
  const { taskIds, orderId, scheduleId, alertId, noteId } = world.hers;
  const herIds: unknown[] = [...taskIds, orderId, scheduleId, alertId, noteId];
  const herRecords = async () =>
    Object.values(await storedRecords(world.runtime))
      .flat()
      .filter((json) => json.includes('"owner":"alice"'));
  const before = await herRecords();
  const turnsBefore = world.model.turns.length;
  expect(before.length).toBeGreaterThan(10);

  for (const action of world.runtime.actions.filter(({ audience }) => audiences.includes(audience))) {
    const codes: (string | undefined)[] = [];
    for (const input of inputsFor(action, textsFor(world))) {
      const reply = await call(action.name, input);
      const request = `${action.name} ${JSON.stringify(input)}`;
      const sent = Object.values(input);
      for (const hers of [HER_WORDS, ...herIds.filter((id) => !sent.includes(id))]) {
        expect(JSON.stringify(reply), request).not.toContain(hers);
      }
      if (sent.some((value) => herIds.includes(value)))
        expect(reply.error?.code, request).toMatch(/^not_(found|allowed)$/);
      codes.push(reply.error?.code);
    }
    const pastTheDoor = codes.filter(
      (code) => !["invalid_request", "rate_limited", "internal"].includes(code!),
    );
    expect(pastTheDoor, `no input was valid for ${action.name}`).not.toEqual([]);
  }

  expect(await herRecords()).toEqual(before);
  expect(JSON.stringify(world.model.turns.slice(turnsBefore))).not.toContain(HER_WORDS);
});

test("no credential but the operator's reaches an operator action, and a guest has only the chat's", async () => {
  const server = await startServer();
  const { key } = await keyFor(server, "bob");
  const credentials = {
    personal: key,
    oauth: (await oauthHost(server.url).signIn(key)).access_token,
    shared: (await keyFor(server, "public", true)).key,
  };
  for (const [kind, key] of Object.entries(credentials)) {
    const { result } = await connectMcp(server.url, key);
    for (const { name, audience } of server.runtime.actions.filter(({ audience }) => audience !== "chat")) {
      await expect(result(name, {}, "chat")).rejects.toThrow("no such tool");
      if (audience === "owner" && kind !== "shared") continue;
      expect((await server.post(name, {}, { key, conversation: "chat" })).status, `${kind} ${name}`).toBe(
        401,
      );
    }
  }
});

test("a revoked key and its OAuth token reach no action and no tool", async () => {
  const server = await startServer();
  const { key } = await keyFor(server, "bob");
  const { access_token } = await oauthHost(server.url).signIn(key);
  await server.call("RevokeKey", { key: "bob" });
  for (const route of ["mcp", ...server.runtime.actions.map(({ name }) => name)]) {
    for (const dead of [key, access_token])
      expect((await server.post(route, {}, { key: dead })).status).toBe(401);
  }
});
