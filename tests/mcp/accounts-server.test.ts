import { join } from "node:path";
import { Client } from "@modelcontextprotocol/sdk/client/index.js";
import { StdioClientTransport } from "@modelcontextprotocol/sdk/client/stdio.js";
import { expect, onTestFinished, test } from "vitest";
import { scratchFolder } from "../support/platform.ts";
import { flat, priceFiles } from "../support/trading.ts";

test("an MCP client trades in the operator's named accounts over stdio", async () => {
  const client = new Client({ name: "test", version: "1" });
  const env = {
    BULLPEN_MARKET: priceFiles({ ACME: [flat("2024-03-04", 100)] }),
    BULLPEN_DATA: scratchFolder(),
    BULLPEN_CLOCK: "2024-03-04T16:00Z",
  };
  const args = [join(import.meta.dirname, "../../functions/cli/main.ts"), "mcp", "accounts"];
  await client.connect(
    new StdioClientTransport({ command: process.execPath, args, env, cwd: env.BULLPEN_DATA }),
  );
  onTestFinished(() => client.close());
  const call = async (name: string, given: Record<string, unknown> = {}) => {
    const { content, isError }: any = await client.callTool({ name, arguments: given });
    return isError ? `error: ${content[0].text}` : content[0].text;
  };
  const read = async (uri: string) => ((await client.readResource({ uri })).contents[0] as any).text;

  const { tools } = await client.listTools();
  expect(tools.map(({ name }) => name).sort()).toEqual([
    "buy_shares",
    "cancel_order",
    "change_order",
    "change_strategy",
    "get_balance",
    "get_current_date",
    "get_holdings",
    "list_trades",
    "rebalance",
    "sell_shares",
  ]);
  const buy = tools.find(({ name }) => name === "buy_shares")!;
  expect(buy.inputSchema).toMatchObject({
    required: ["name", "symbol", "size", "price", "rationale"],
    properties: { size: {} },
  });

  expect(await call("get_current_date")).toBe("2024-03-04T16:00:00.000Z");
  const order = { name: "Ed Jr", symbol: "acme", quantity: 10, amount: null, rationale: "Cheap." };
  expect(JSON.parse(await call("buy_shares", order))).toMatchObject({ status: "filled", total: "1002.00" });
  expect(JSON.parse(await call("get_balance", { name: "ed jr" }))).toMatchObject({
    account: "Ed Jr",
    cash: "8998.00",
  });
  expect(JSON.parse(await call("get_holdings", { name: "Ann" })).holdings).toEqual([]);
  await call("change_strategy", { name: "Ed Jr", strategy: "Buy and hold." });
  expect(await read("accounts://strategy/Ed%20Jr")).toBe("Buy and hold.");
  expect(JSON.parse(await read("accounts://accounts_server/ED%20JR")).total_value).toBe("9998.00");

  expect(await call("get_balance")).toMatch(/^error: name:/);
  expect(await call("buy_shares", { ...order, limit: 5 })).toMatch(/^error: .*"limit"/);
});
