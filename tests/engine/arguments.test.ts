import { expect, test } from "vitest";
import { parametersOf, parseArguments } from "../../functions/engine/arguments.ts";
import { z } from "../../functions/lib.ts";
import { buyForm, sellForm } from "../../functions/plugins/trading/agents/order-form.ts";
import { connectMcp } from "../support/mcp-clients.ts";
import { playing } from "../support/scripts.ts";
import { startServer, TOKEN } from "../support/server.ts";

const REFUSED_BY_SOME = /"pattern":"|"m(in|ax)Length"|9007199254740991/;

test("models and MCP hosts see plain schemas, with every argument described", async () => {
  const { url, call, ask, model } = await startServer({ script: playing({}) });
  await Promise.all([call("Chat", { message: "Hi" }), ask("Trader", "Hi"), ask("Researcher", "Hi")]);
  const tools: any[] = model.turns.flatMap(({ request }) => request.tools ?? []);
  const undescribed = tools.flatMap(({ name, parameters }) =>
    Object.entries<any>(parameters.properties).flatMap(([key, { description }]) =>
      description ? [] : `${name}.${key}`,
    ),
  );
  expect(undescribed).toEqual([]);
  for (const name of ["buy_shares", "sell_shares", "PlaceOrder"])
    expect(tools.find((tool) => tool.name === name).parameters.required).toEqual(
      expect.arrayContaining(["size", "price"]),
    );

  const { client } = await connectMcp(url, TOKEN);
  const listed = (await client.listTools()).tools.map(({ inputSchema }: any) => inputSchema);
  expect(JSON.stringify([tools, listed])).not.toMatch(REFUSED_BY_SOME);
  expect(client.getInstructions()?.length).toBeLessThanOrEqual(2048);
  expect(await (await fetch(`${url}/openapi.full.json`)).text()).not.toContain('"pattern":');
});

test("what a schema leaves out is still checked, and an argument may be named like a keyword", () => {
  const tool = {
    input: z.object({
      pattern: z
        .string()
        .regex(/^(?!x)\d+$/)
        .max(3000),
      maxLength: z.int(),
    }),
  };
  expect(parametersOf(tool).properties).toEqual({
    pattern: { type: "string" },
    maxLength: { type: "integer" },
  });
  expect(() => parseArguments(tool, { pattern: "x", maxLength: 2 })).toThrow(
    /^pattern: .* as \{"pattern": <string>, "maxLength": 2\}$/,
  );
});

const parse = (terms: object) =>
  parseArguments({ input: sellForm }, { symbol: "KO", rationale: "Asked.", ...terms });

test.each([
  [{ size: "1,200 Shares", price: "Market" }, { quantity: "1200" }],
  [
    { size: 1e-7, price: "stop loss at $38" },
    { quantity: "0.0000001", stop_price: "38.00" },
  ],
  [
    { size: "$90", price: "limit 45.5" },
    { amount: "90", limit_price: "45.50" },
  ],
  [
    { size: "90 dollars", price: "market", stop_price: 38 },
    { amount: "90", stop_price: "38.00" },
  ],
  [
    { quantity: 2, trail_percent: 10, expires: "2030-01-02T10:00:00Z" },
    { quantity: "2", trail_percent: "10", expires: "2030-01-02T10:00:00Z" },
  ],
  [{ size: "2", price: "market", take_profit: "none", stop_loss: "" }, { quantity: "2" }],
  [{ quantity: "all", limit_price: null }, { quantity: "all" }],
  [
    { amount: "$90", limit_price: "$45" },
    { amount: "90", limit_price: "45.00" },
  ],
])("the order %j is %j", (given, fields) => {
  expect(parse(given)).toEqual({ symbol: "KO", rationale: "Asked.", ...fields });
});

test("a buy's exits and expiry follow its price", () => {
  const price = "Limit 1,200, take profit $1,300 and stop loss 900; until day";
  expect(buyForm.parse({ symbol: "KO", size: "2", price, rationale: "Asked." })).toMatchObject({
    limit_price: "1200.00",
    take_profit: "1300.00",
    stop_loss: "900.00",
    expires: "day",
  });
});

test.each([
  [{ price: "market" }, "size: it is missing"],
  [{ size: "3" }, "price: it is missing"],
  [{ size: "3", price: "stop" }, "price: "],
  [{ size: "half", price: "market" }, "size: "],
  [{ size: "3", price: "market", stop_loss: 38 }, "stop_loss"],
  [{ quantity: "$90" }, "size: "],
  [{ size: "3", price: "limit 45", stop_price: 38 }, "both a limit and a stop"],
  [{ quantity: 3, limit_price: 45, stop_price: 38 }, "both a limit and a stop"],
])("the order %j is refused", (given, cause) => {
  expect(() => parse(given)).toThrow(cause);
});
