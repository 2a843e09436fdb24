import { readFileSync } from "node:fs";
import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWithChromium } from "../support/chromium.ts";
import { keyFor } from "../support/keys.ts";
import { loopbackServer } from "../support/loopback.ts";
import { ROOT, startNode } from "../support/process.ts";
import { clientOf, startServer } from "../support/server.ts";
import { card, PHONE, press, refresh, useBrowser, visit } from "./browser.ts";

const order = (symbol: string, amount: number) => ({
  side: "buy",
  symbol,
  amount,
  rationale: `Why ${symbol} ${amount}.`,
});

describeWithChromium("the dashboard's pages", (executablePath) => {
  const open = useBrowser(executablePath);

  test("the pause switch says that it leaves stop losses, and pauses the account", async () => {
    const { url, call } = await startServer();
    const page = await open(`${url}/#/strategy`);
    await page.getByLabel("Open orders wait too, except stop losses").check();
    await press(page, "Save the rules");
    await page.getByText("Saved").waitFor();
    expect((await call("GetAccount")).rules).toEqual({ paused: true, task_limit: 0.1 });
  });

  test("a rule set in the page holds orders back until they are approved or declined", async () => {
    const { url, call } = await startServer();
    await call("SetRules", { max_order: 10 });
    const page = await open(`${url}/#/strategy`);
    await page.getByLabel("Ask me above").fill("100");
    await page.getByLabel("Largest order ($)").fill("");
    await page.getByLabel("Largest position").fill("7");
    await press(page, "Save the rules");
    await page.getByText("Saved").waitFor();
    expect((await call("GetAccount")).rules).toEqual({
      approval_above: "100.00",
      max_position: 0.07,
      task_limit: 0.1,
      paused: false,
    });

    for (const symbol of ["AAPL", "MSFT", "NVDA"]) await call("PlaceOrder", order(symbol, 500));
    await visit(page, "Portfolio");
    const waiting = (symbol: string) =>
      card(page, "Waiting for your approval").getByRole("listitem").filter({ hasText: symbol });
    await waiting("AAPL").getByRole("button", { name: "Approve" }).click();
    await card(page, "Holdings").getByText("AAPL").waitFor();
    // The second half of a double click, on the order that has moved up.
    await waiting("MSFT").getByRole("button", { name: "Approve" }).dispatchEvent("click", { detail: 2 });
    await waiting("MSFT").getByRole("button", { name: "Decline" }).click();
    await page.getByRole("link", { name: "Portfolio 1 to approve" }).waitFor();

    await call("SetRules", { max_order: 10 });
    await waiting("NVDA").getByRole("button", { name: "Approve" }).click();
    await page.getByRole("dialog").getByText("$10.00 an order").waitFor();
    const { orders } = await call("ListOrders");
    expect(Object.fromEntries(orders.map(({ symbol, status }: any) => [symbol, status]))).toEqual({
      AAPL: "filled",
      MSFT: "cancelled",
      NVDA: "awaiting_approval",
    });
  });

  test("activity is read a page at a time and exported whole, and a new account is the one in use", async () => {
    const { url, call } = await startServer();
    for (let amount = 1; amount <= 25; amount++) await call("PlaceOrder", order("AAPL", amount + 1));
    const page = await open(`${url}/#/portfolio`);
    const entries = card(page, "Activity").getByRole("listitem");
    await entries.first().waitFor();
    expect(await entries.count()).toBe(20);
    await press(page, "Show more");
    await entries.getByText("Why AAPL 2.").waitFor();

    await press(page, "Move funds");
    await page.getByLabel("Direction").selectOption("Withdraw");
    await page.getByLabel("Amount").fill("12.5");
    await page.keyboard.press("Enter");
    await entries.getByText("−$12.50").waitFor();
    expect(await entries.count()).toBe(26);
    const [download] = await Promise.all([page.waitForEvent("download"), press(page, "Export CSV")]);
    expect(readFileSync(await download.path(), "utf8")).toBe((await call("ExportTransactions")).csv);

    await press(page, "New account");
    await page.getByLabel("Name").fill("Growth");
    await press(page, "Open the account");
    await page.getByText("Paper account “Growth”").waitFor();
    await visit(page, "Chat");
    await page.getByPlaceholder("about “Growth”").fill("Buy 1 Amazon");
    await press(page, "Send");
    await page.getByText("Bought 1 AMZN").waitFor();
    expect((await call("GetAccount", { account: "Growth" })).holdings).toHaveLength(1);
  });

  test("schedules and notifications are set from their page", async () => {
    const hook = await loopbackServer();
    const { url, call } = await startServer({ env: { BULLPEN_FETCH_ALLOW: hook.host } });
    const page = await open(`${url}/#/schedules`);
    await press(page, "New schedule");
    await page.getByRole("combobox", { name: "Agent" }).selectOption("Trader");
    await page.getByLabel("Message").fill("Review this account.");
    await page.getByLabel("Time zone").fill("Nowhere");
    await press(page, "Save the schedule");
    await page.getByRole("dialog").getByRole("alert").waitFor();
    await page.getByLabel("Time zone").fill("Europe/Berlin");
    await press(page, "Save the schedule");
    await press(page, "Pause");
    await page.getByText("Paused").waitFor();
    await press(page, "Edit");
    await page.getByLabel("At", { exact: true }).fill("16:05");
    await press(page, "Save the schedule");
    await page.getByText("16:05").waitFor();
    expect((await call("ListSchedules")).schedules).toMatchObject([
      { recipient: "Trader", cron: "5 16 * * MON-FRI", time_zone: "Europe/Berlin", status: "paused" },
    ]);
    await press(page, "Delete");
    await press(page, "Delete it");
    await page.getByText("No schedules yet").waitFor();

    await page.getByLabel("Webhook").fill(hook.url);
    await page.getByLabel("An order fills").uncheck();
    await press(page, "Save the notifications");
    await page.getByText("Signing secret, shown only now").waitFor();
    await press(page, "Send a test");
    await card(page, "Recent notices").getByText("Delivered").waitFor();
    expect((await call("GetNotifications")).events).not.toContain("order.filled");
  });

  test("the keyboard alone signs in and works a dialog; a failed load recovers; a revoked key is sent out", async () => {
    const server = await startServer();
    const { key } = await keyFor(server, "ada");
    const page = await open(`${server.url}/#/usage`, { key: null });
    await page.locator("input:focus").waitFor();
    await page.route("**/api/GetUsage", (route) => route.abort());
    await page.keyboard.type(`${key}\n`);
    await page.getByRole("alert").getByText("not answering").waitFor();
    await page.unroute("**/api/GetUsage");
    await refresh(page);
    await card(page, "Daily limits").waitFor();

    const erase = page.getByRole("button", { name: "Delete my data" }).and(page.locator(":focus"));
    await page.getByRole("link", { name: "What this server keeps" }).press("Tab");
    await erase.press("Enter");
    await page.getByRole("dialog").locator("input:focus").press("Escape");
    await erase.waitFor();

    await server.call("RevokeKey", { key });
    await visit(page, "Runs");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
  });

  test("the demo stays up with months of labelled history, and every page of it fits a phone", async () => {
    const demo = startNode([join(ROOT, "functions/demo/main.ts"), "--serve"]);
    const [, url, key] = await demo.printed(/sign in again at (\S+), use the key (\S+)\n/);
    const { call } = clientOf(url!);
    const { series } = await call("GetValueSeries", {}, { key });
    expect(series.length).toBeGreaterThan(120);
    expect(series.filter(({ buys, sells }: any) => buys + sells > 0).length).toBeGreaterThan(9);

    const page = await open(url!, { key, ...PHONE });
    await page.getByRole("banner").getByText("Bullpen demo").waitFor();
    for (const name of [
      "Portfolio",
      "Runs",
      "Schedules",
      "Strategy and rules",
      "Memory",
      "Usage",
      "Connect",
      "Chat",
    ]) {
      await press(page, "Menu");
      await visit(page, name);
      await page.getByRole("heading", { name, level: 1 }).waitFor();
      await page.locator(".skeleton").first().waitFor({ state: "detached" });
      expect(await page.getByRole("alert").count(), name).toBe(0);
      expect(await page.evaluate(`document.querySelector("main").scrollWidth`), name).toBe(
        PHONE.viewport.width,
      );
    }
    expect((await demo.kill("SIGINT")).code).toBe(0);
  });
});
