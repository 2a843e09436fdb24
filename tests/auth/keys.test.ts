import { describe, expect, test } from "vitest";
import { GUEST_NOTICE } from "../../functions/plugins/keys/requests.ts";
import { keyFor } from "../support/keys.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { bullpen } from "../support/process.ts";
import { startServer } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

const BUY = { side: "buy", symbol: "AAPL", quantity: 1, rationale: "A test." };

test("the command makes, lists and revokes a key while the server runs", async () => {
  const { env, url, ask, post, runtime } = await startServer();
  const { stdout } = await bullpen(["key", "create", "Alice"], { env });
  expect(stdout).toMatch(/^bp_\w+\n$/);
  const key = stdout.trim();
  const { usage } = await ask("Trader", "Research Amazon and buy 3 shares.", { key });
  expect(JSON.stringify(await storedRecords(runtime))).not.toContain(key);

  const remote = { env: { ...env, BULLPEN_URL: url, BULLPEN_DATA: "elsewhere" } };
  const asJson = await bullpen(["key", "list", "--remote", "--json"], remote);
  expect(JSON.parse(asJson.stdout).keys).toContainEqual(expect.objectContaining({ name: "alice" }));
  const listed = await bullpen(["key", "list", "--remote"], remote);
  const spent = `\\$${Number(usage.dollars).toFixed(4)} \\(${usage.input_tokens + usage.output_tokens} tokens\\)`;
  const [, id] = new RegExp(`alice +personal +(\\w+) +${spent}`).exec(listed.stdout)!;
  await bullpen(["key", "revoke", id!, "--remote"], remote);
  expect((await post("GetAccount", {}, { key })).status).toBe(401);
});

test("a personal key is one person in every chat, and a replacement keeps the data", async () => {
  const server = await startServer();
  const lost = await keyFor(server, "Zoë");
  await server.call("PlaceOrder", BUY, { ...lost, conversation: "one" });
  const replacement = await keyFor(server, " zoe\u0308 ");
  await server.call("RevokeKey", lost);
  expect((await server.post("GetAccount", {}, lost)).status).toBe(401);
  expect(
    (await server.call("GetAccount", {}, { ...replacement, conversation: "two" })).holdings,
  ).toHaveLength(1);
});

test("no name can be the operator's or a guest's", async () => {
  const { post } = await startServer();
  for (const name of ["Operator", "public/0123", "", "a\nb", "x".repeat(65)]) {
    expect((await post("CreateKey", { name })).status, name).toBe(400);
  }
  expect((await post("RevokeKey", { key: "nobody" })).status).toBe(404);
});

describe("a shared key", () => {
  test("gives each conversation its own account, through either door, and says so", async () => {
    const server = await startServer();
    const shared = await keyFor(server, "public", true);
    const { call } = await connectMcp(server.url, shared.key);
    expect(await server.call("PlaceOrder", BUY, { ...shared, conversation: "one" })).toMatchObject({
      status: "filled",
      notice: GUEST_NOTICE,
    });
    expect(await call("GetAccount", {}, "one")).toMatchObject({
      holdings: [{ symbol: "AAPL" }],
      notice: GUEST_NOTICE,
    });
    expect((await call("GetAccount", { conversation_id: "one" }, "two")).holdings).toEqual([]);
  });

  test("takes no conversation from the body, and has no schedules", async () => {
    const server = await startServer();
    const shared = await keyFor(server, "public", true);
    const refused = await server.post("GetAccount", { conversation_id: "one" }, shared);
    expect([refused.status, await refused.text()]).toEqual([
      400,
      expect.stringContaining("Openai-Conversation-Id"),
    ]);
    const schedule = { recipient: "Trader", message: "Hello", cron: "0 9 * * 1", time_zone: "UTC" };
    expect(await server.call("SetSchedule", schedule, { ...shared, conversation: "one" })).toHaveProperty(
      "error",
    );
    expect((await storedRecords(server.runtime)).schedules).toEqual([]);
  });
});
