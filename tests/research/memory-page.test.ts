import { expect, test } from "vitest";
import { OPERATOR } from "../../functions/lib.ts";
import { press, useBrowser } from "../dashboard/browser.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { startServer } from "../support/server.ts";
import { storeNotes } from "./stored-notes.ts";

describeWithChromium("the Memory page", (executablePath) => {
  const open = useBrowser(executablePath);

  test("pages through thousands of notes, forgets one on a later page, and finds the oldest", async () => {
    const { url, runtime } = await startServer();
    await storeNotes(runtime.platform.store, OPERATOR, 3000);
    const page = await open(`${url}/#/memory`);
    const notes = page.locator(".item");
    await expect.poll(() => notes.count()).toBe(50);
    await press(page, "Show more");
    await expect.poll(() => notes.count()).toBe(100);
    await notes.last().getByRole("button", { name: "Forget", exact: true }).click();
    await press(page, "Forget it");
    await expect.poll(() => notes.count()).toBe(99);
    await page.getByLabel("Search the notes").fill("0");
    await expect.poll(() => notes.locator("strong").allTextContents()).toEqual(["Company 0"]);
  });
});
