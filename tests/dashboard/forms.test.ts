import { expect, test } from "vitest";
import { describeWithChromium } from "../support/chromium.ts";
import { keyFor } from "../support/keys.ts";
import { startServer } from "../support/server.ts";
import { expectAccessible, loseReplies, press, problemWith, screenshots, useBrowser } from "./browser.ts";

describeWithChromium("the dashboard's forms", (executablePath) => {
  const open = useBrowser(executablePath);

  test("a form sends only what was changed, and replaces nothing that its user has not seen", async () => {
    const { url, call } = await startServer();
    const page = await open(`${url}/#/strategy`);
    await page.getByLabel("Largest order ($)").fill("500");
    await call("SetRules", { paused: true });
    await press(page, "Save the rules");
    await page.getByText("Saved").waitFor();
    expect((await call("GetAccount")).rules).toMatchObject({ paused: true, max_order: "500.00" });
    expect(await page.getByLabel("Pause trading").isChecked()).toBe(true);

    const strategy = page.getByRole("textbox", { name: "Strategy" });
    await strategy.fill(" ");
    await press(page, "Save the strategy");
    await page.getByRole("alert").getByText("Fill this in.").waitFor();
    await screenshots(page, "refused-field");
    await strategy.fill("Mine.");
    await call("SetStrategy", { strategy: "Revised." });
    await page.reload();
    await press(page, "Save the strategy");
    await page.getByRole("alert").getByText("It is now “Revised.”").waitFor();
    await press(page, "Save the strategy");
    await page.getByText("Saved").waitFor();
    expect((await call("GetAccount")).strategy).toBe("Mine.");
  });

  test("a deposit whose reply is lost is looked up after a reload, and made once", async () => {
    const { url, call } = await startServer();
    const page = await open(`${url}/#/portfolio`);
    await press(page, "Move funds");
    await page.getByLabel("Amount").fill("0");
    await page.keyboard.press("Enter");
    expect(await problemWith(page, "Amount ($)")).toMatch(/^Use 0.01 to .*\.$/);
    await expectAccessible(page);
    const restore = await loseReplies(page, "MoveFunds");
    await page.getByLabel("Amount").fill("5");
    await Promise.all([
      page.waitForEvent("requestfailed", (request) => request.url().endsWith("MoveFunds")),
      page.keyboard.press("Enter"),
    ]);
    await page.goto("about:blank");
    await restore();
    await Promise.all([page.waitForResponse("**/api/MoveFunds"), page.goBack()]);
    await page.getByRole("dialog").waitFor({ state: "detached" });
    expect((await call("GetAccount")).cash).toBe("10005.00");

    // An amount that is changed while the outcome is unknown is not deposited on top of the first.
    await page.clock.install();
    const restoreAgain = await loseReplies(page, "MoveFunds");
    await press(page, "Move funds");
    await page.getByLabel("Amount").fill("6");
    await page.keyboard.press("Enter");
    while (!(await page.getByText("It is not known whether").isVisible())) await page.clock.fastForward(2000);
    await restoreAgain();
    await page.getByLabel("Amount").fill("7");
    await page.keyboard.press("Enter");
    await page.getByText("Your earlier request did arrive").waitFor();
    expect((await call("GetAccount")).cash).toBe("10011.00");
  });

  test("a tab is refused and signed out once another has signed in as someone else, and its drafts go", async () => {
    const server = await startServer();
    const ada = await keyFor(server, "ada");
    const page = await open(`${server.url}/#/portfolio`);
    await press(page, "Move funds");
    await page.getByLabel("Amount").fill("77");
    await page.request.post(`${server.url}/dashboard/sign-in`, {
      data: ada,
      headers: { origin: server.url },
    });
    await page.keyboard.press("Enter");
    await page.getByText("This tab was signed out").waitFor();
    await screenshots(page, "second-tab");
    expect(await page.evaluate("sessionStorage.length")).toBe(0);
    expect((await server.call("GetAccount", {}, ada)).cash).toBe("10000.00");
    await press(page, "Continue as ada");
    await page.getByText("Signed in as ada", { exact: true }).waitFor();
  });
});
