import { join } from "node:path";
import { expect, test } from "vitest";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { defineAgency, z } from "../../functions/lib.ts";
import { agent } from "../support/agents.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { startDictation } from "../support/dictation.ts";
import { ROOT, startNode } from "../support/process.ts";
import { startServer } from "../support/server.ts";
import { card, expectAccessible, press, say, screenshots, useBrowser, visit } from "./browser.ts";

const EXAMPLE = join(ROOT, "examples/helpdesk");

const script: Script = ({ request, message, results }) => {
  const called = (name: string) => results.find((result) => result.name === name)?.output;
  const dollars = Number(/\$(\d+)/.exec(message)?.[1]);
  if (request.instructions?.includes("Transfer questions")) return [["transfer_to_billing", {}]];
  if (dollars)
    return called("refundOrder")
      ? `The shop says: ${called("refundOrder")}`
      : [["refundOrder", { id: "A-17", dollars }]];
  if (message.includes("file"))
    return called("read_file")
      ? `It says: ${/Boots,\d+|Boots \| \d+/.exec(called("read_file") ?? "")}`
      : [["read_file", { name: "my_list 1.csv", query: "Boots" }]];
  return called("search_knowledge")
    ? "You can return them within a month."
    : [["search_knowledge", { query: "refund" }]];
};

describeWithChromium("the chat of an agency without trading", (executablePath) => {
  const open = useBrowser(executablePath);

  test("the helpdesk: approvals under the answer and on their page, a question meanwhile, and files", async () => {
    const [, shop] = await startNode([join(EXAMPLE, "shop.ts")], { env: { SHOP_PORT: "0" } }).printed(
      /at (\S+)\n/,
    );
    const { url, call } = await startServer({ script, env: { BULLPEN_AGENCY: EXAMPLE, SHOP_URL: shop } });
    const page = await open(`${url}/#/approvals`);
    await page.getByText("No tool call waits for you").waitFor();
    await screenshots(page, "approvals-empty");
    await visit(page, "Chat");
    await page.getByText("Greets the customer").waitFor();
    await screenshots(page, "helpdesk-empty");
    await say(page, "Please refund $80 for A-17.");
    const exchanges = page.getByRole("article");
    await exchanges.getByText("refundOrder needs your approval").waitFor();
    await say(page, "How long do returns take?");
    await exchanges.nth(1).getByText("within a month").waitFor();
    await exchanges.nth(1).locator(".agent", { hasText: "Billing" }).waitFor();
    await screenshots(page, "helpdesk-approval");
    await exchanges.getByRole("button", { name: "Approve" }).dblclick();
    await exchanges.getByText('"refunded":80').waitFor();
    await exchanges.getByText("You approved refundOrder").waitFor();

    await call("Chat", { message: "Refund $12345 too.", conversation_id: "script" });
    await visit(page, "Approvals");
    await page.getByRole("definition").getByText("12345").waitFor();
    await expectAccessible(page);
    await screenshots(page, "approvals");
    await press(page, "Refuse");
    await page.getByLabel("Reason").fill("More than it cost.");
    await press(page, "Refuse it");
    await page.getByText("No tool call waits for you").waitFor();
    const { response } = await call("GetResponse", { recipient: "Triage", conversation_id: "script" });
    expect(response).toContain("Their reason: More than it cost.");

    await visit(page, "Chat");
    const file = (name: string, content: string | Buffer) => ({
      name,
      mimeType: "",
      buffer: Buffer.from(content),
    });
    await page
      .locator("input[type=file]")
      .setInputFiles([
        file("my_list 1.csv", `Item,Cost\n${`${"Laces ".repeat(40)},2\n`.repeat(3200)}Boots,95\n`),
        file("empty.txt", ""),
        file("photo.png", Buffer.from("89504e470d0a1a0a0000000d49484452", "hex")),
      ]);
    await page.getByText("empty.txt was not attached. It is empty.").waitFor();
    for (const name of ["photo.png", "my_list 1.csv"])
      await page.getByRole("button", { name: `Remove ${name}` }).waitFor();
    await say(page, "What is in the file?");
    await page.getByText(/^Nothing was sent. photo.png: Only PDF/).waitFor();
    await screenshots(page, "files-refused");
    await press(page, "Remove photo.png");
    await page.reload();
    await press(page, "Send");
    await exchanges.getByText(/It says: Boots.*95/).waitFor();
    await say(page, "My card is 4111 1111 1111 1111.");
    await exchanges.getByText("without the card number").waitFor();
    expect(await page.getByRole("list", { name: "Attached files" }).allInnerTexts()).toEqual([
      "my_list 1.csv",
    ]);
    expect(await page.getByRole("button", { name: "Try again" }).count()).toBe(0);
    await screenshots(page, "helpdesk-full");
    await exchanges.getByRole("link", { name: "View run" }).first().click();
    expect(await card(page, "Cost by agent").getByRole("row", { name: "Triage" }).innerText()).toMatch(
      /Triage\s+1\s/,
    );
  });

  test("words appear as they come and survive a reload, and a typed answer shows as data", async () => {
    const dictation = await startDictation();
    const output = z.object({ mood: z.string() });
    const agency = defineAgency({ name: "Judge", agents: [agent("Judge", { output })] });
    const page = await open((await startServer({ agency, env: dictation.env })).url);
    await say(page, "Judge this.");
    await dictation.say('{"mood": "ve');
    await page.getByText('{"mood": "ve', { exact: true }).waitFor();
    await page
      .getByRole("timer")
      .getByText(/^\d+ s so far$/)
      .waitFor();
    await page.reload();
    await dictation.say("ry go");
    await page.getByText('{"mood": "very go', { exact: true }).waitFor();
    await dictation.say('od"}');
    await dictation.finish();
    expect(await page.getByRole("figure", { name: "Answer" }).locator("pre").innerText()).toBe(
      '{\n  "mood": "very good"\n}',
    );
    expect(await page.getByText("very go").count()).toBe(1);
    await screenshots(page, "typed");
  });
});
