import { expect, test } from "vitest";
import { OPERATOR } from "../../functions/lib.ts";
import { expectAccessible, NO_MODEL, press, refresh, screenshots, useBrowser } from "../dashboard/browser.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { startServer } from "../support/server.ts";
import { storeNotes } from "./stored-notes.ts";

describeWithChromium("the Memory page", (executablePath) => {
  const open = useBrowser(executablePath);

  test("pages through thousands of notes, forgets one on a later page, finds the oldest, and forgets all during a search", async () => {
    const { url, runtime } = await startServer({ env: NO_MODEL });
    await storeNotes(runtime.platform.store, OPERATOR, 3000);
    const page = await open(`${url}/#/memory`);
    const notes = page.locator(".item");
    await notes.first().waitFor();
    expect(await notes.count()).toBe(50);
    await press(page, "Show more");
    await notes.nth(99).waitFor();
    await notes.last().getByRole("button", { name: "Forget", exact: true }).click();
    await press(page, "Forget it");
    await notes.last().getByText("Company 2899").waitFor();
    expect(await notes.getByText("Company 2900").count()).toBe(0);
    await page.getByLabel("Search the notes").fill("0");
    await notes.getByText("Company 0").waitFor();
    expect(await notes.count()).toBe(1);
    expect(page.url()).toContain("search=0");

    await press(page, "Forget all");
    await page
      .getByRole("dialog", { name: "Forget all 2,999 notes?" })
      .getByText("your search hides")
      .waitFor();
    await screenshots(page, "forget-all");
    await press(page, "Forget 2,999 notes");
    await page.getByText("No notes yet").waitFor();
    await screenshots(page, "memory-empty");
    await storeNotes(runtime.platform.store, OPERATOR, 2);
    await refresh(page);
    await notes.getByText("Company 1").waitFor();
    expect(await page.getByLabel("Search the notes").inputValue()).toBe("");
    await expectAccessible(page);
  });
});
