import { join } from "node:path";
import { expect, test } from "vitest";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { ROOT, spawnServer, startNode } from "../support/process.ts";
import { startSurroundings } from "../support/server.ts";

const EXAMPLE = join(ROOT, "examples/helpdesk");

const script: Script = ({ request, message, results }) => {
  if (request.instructions?.includes("Transfer questions")) return [["transfer_to_billing", {}]];
  if (message === "Thanks!") return "You are welcome.";
  if (results.length === 1)
    return [
      ["getOrder", { id: "A-17" }],
      ["search_knowledge", { query: "refund" }],
    ];
  return results.length === 3 ? [["refundOrder", { id: "A-17", dollars: 80 }]] : "It is refunded.";
};

test("a refund waits for approval through a kill, is paid once, and Billing keeps the conversation", async () => {
  const [, shop] = await startNode([join(EXAMPLE, "shop.ts")], { env: { SHOP_PORT: "0" } }).printed(
    /at (\S+)\n/,
  );
  const refunded = async () => ((await (await fetch(`${shop}/orders/A-17`)).json()) as any).refunded;
  const { env, model } = await startSurroundings(script);
  const start = () => spawnServer({ ...env, BULLPEN_AGENCY: EXAMPLE, SHOP_URL: shop });

  const first = await start();
  expect(await first.call("Chat", { message: "My card is 4111 1111 1111 1111." })).toMatchObject({
    error: { code: "message_refused" },
  });
  const { task_id, status, approvals } = await first.call("Chat", { message: "Please refund A-17." });
  expect(status).toBe("awaiting_approval");
  expect(approvals).toMatchObject([{ tool: "refundOrder", arguments: { id: "A-17", dollars: 80 } }]);
  await first.kill();

  const { call } = await start();
  expect((await call("ListApprovals")).approvals).toMatchObject(approvals);
  expect(await refunded()).toBe(0);
  const decision = { approval_id: approvals[0].approval_id, approve: true };
  await Promise.all([call("Decide", decision), call("Decide", decision)]);
  expect(await call("GetResponse", { task_id })).toMatchObject({
    response: "It is refunded.",
    sources: [{ title: "returns.md" }],
  });
  expect(await refunded()).toBe(80);

  const turnsBefore = model.turns.length;
  expect((await call("Chat", { message: "Thanks!" })).response).toBe("You are welcome.");
  expect(model.turns).toHaveLength(turnsBefore + 1);
  expect(JSON.stringify(model.turns)).not.toContain("4111 1111");
});
