import { join } from "node:path";
import { expect, test } from "vitest";
import type { Script } from "../../functions/demo/model-stand-in.ts";
import { card, useBrowser, visit } from "../dashboard/browser.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { ROOT, spawnServer } from "../support/process.ts";
import { startSurroundings } from "../support/server.ts";

const script: Script = ({ message }) =>
  message.includes("Fail") ? { status: 400, body: { error: { message: "No." } } } : "Look under Settings.";

describeWithChromium("the feedback example", (executablePath) => {
  const open = useBrowser(executablePath);

  test("completed answers are listed, and only their owner rates them, once for each request", async () => {
    const { env } = await startSurroundings(script);
    const { url, call, post, ask } = await spawnServer({
      ...env,
      BULLPEN_AGENCY: join(ROOT, "examples/feedback"),
    });
    const page = await open(url);
    await visit(page, "Feedback");
    await page.getByText("No answers yet").waitFor();

    const { task_id: id } = await ask("Helper", "Where is my password?");
    expect(await ask("Helper", "Fail, please.")).toMatchObject({ status: "failed" });
    await ask("Helper", "Where are my invoices?");
    await page.reload();
    await page.getByText("None is rated yet.").waitFor();
    expect(await page.getByRole("heading", { level: 2 }).allTextContents()).toEqual([
      "Where are my invoices?",
      "Where is my password?",
    ]);
    await card(page, "Where is my password?").getByText("Look under Settings.").waitFor();

    const rate = (question: string, name: string) =>
      card(page, question).getByRole("button", { name, exact: true }).click();
    await rate("Where are my invoices?", "Helpful");
    await page.getByText("100% helpful, out of 1 rated.").waitFor();
    const firstRating = { id, helpful: true, request_id: "first" };
    await call("RateAnswer", firstRating);
    await rate("Where is my password?", "Not helpful");
    await page.getByText("50% helpful, out of 2 rated.").waitFor();

    // Neither a late retry nor another owner undoes the newer rating.
    expect(await call("RateAnswer", firstRating)).toMatchObject({ repeated: true });
    const { key } = await call("CreateKey", { name: "guest" });
    expect((await post("RateAnswer", { id, helpful: true }, { key })).status).toBe(404);
    expect(await call("ListAnswers", {}, { key })).toEqual({ answers: [] });
    expect((await call("ListAnswers")).answers).toMatchObject([{ helpful: true }, { id, helpful: false }]);
  });
});
