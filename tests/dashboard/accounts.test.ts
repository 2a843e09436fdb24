// The portfolio, the rules, and which account each thing belongs to.
import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { describeWithChromium } from "../support/chromium.ts";
import { playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import {
  card,
  expectAccessible,
  loseReplies,
  PHONE,
  press,
  problemWith,
  refresh,
  say,
  screenshots,
  useBrowser,
  visit,
} from "./browser.ts";

const order = (symbol: string, amount: number) => ({
  side: "buy",
  symbol,
  amount,
  rationale: `Why ${symbol} ${amount}.`,
});

describeWithChromium("an account's pages", (executablePath) => {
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

  test("an approval names its account, its most and its whole reason, and is reached from another account", async () => {
    const rationale = `${"It is a fine company at a fair price. ".repeat(8)}<b>The end.</b>`;
    const buy = { symbol: "AAPL", size: "4 shares", price: "limit 50", rationale };
    const script = playing({ CEO: [[["PlaceOrder", { side: "buy", ...buy }]]] });
    const { url, call } = await startServer({ script });
    await call("SetRules", { approval_above: 0 });
    await call("OpenAccount", { account: "Kids" });
    const page = await open(`${url}/#/chat`);
    await say(page, "Buy 4 AAPL, limit $50");
    const receipt = page.locator(".receipt", { hasText: "Buy 4 AAPL, limit $50.00" });
    for (const text of ["It costs at most $200.00.", "Account: default", "<b>The end.</b>"])
      await receipt.getByText(text).waitFor();

    const targets = ["MSFT", "NVDA"].map((symbol) => ({ symbol, weight: 0.1 }));
    await call("Rebalance", { targets, rationale });
    await page.goto(`${url}/#/portfolio?account=kids`);
    await page.reload();
    await page.getByText("Paper account “Kids”").waitFor();
    const { viewport } = PHONE;
    await page.setViewportSize(viewport);
    expect(await page.getByRole("link", { name: "2 to approve" }).getAttribute("href")).toBe(
      "#/portfolio?account=default",
    );
    await page.setViewportSize({ width: 1280, height: 860 });
    await screenshots(page, "portfolio-empty");
    await page.getByRole("link", { name: "2 to approve in default" }).click();
    const plan = card(page, "Waiting for your approval").locator(".receipt", {
      hasText: "Rebalance in 2 orders",
    });
    await plan.getByText("buys about $2,000.00").waitFor();
    expect(await page.getByText(rationale).count()).toBe(2);
    await screenshots(page, "approvals");
    await loseReplies(page, "ApproveOrder", 1);
    await plan.getByRole("button", { name: "Approve" }).click();
    await page.getByText("The rebalance in “default” has filled.").waitFor();
    expect((await call("GetAccount")).holdings).toHaveLength(2);
    expect((await call("GetAccount", { account: "Kids" })).cash).toBe("10000.00");
  });

  test("a tab keeps its account through a reload and a rename, and says when it has gone", async () => {
    const { url, call } = await startServer();
    await call("OpenAccount", { account: "Kids" });
    await call("OpenAccount", { account: "A rather long name for an account, that goes on & on and on?" });
    const page = await open(`${url}/#/strategy?account=Kdis`);
    await page.getByText("There is no account “Kdis”").waitFor();
    await screenshots(page, "unknown-account");
    await press(page, "Kids");
    await page.getByLabel("Strategy", { exact: true }).last().fill("   ");
    await press(page, "Save the strategy");
    await card(page, "Strategy").getByRole("alert").getByText("Fill this in.").waitFor();

    const other = await page.context().newPage();
    await other.goto(`${url}/#/accounts`);
    const row = (name: string) => other.getByRole("listitem").filter({ hasText: name });
    await row("Kids").getByRole("button", { name: "Rename" }).click();
    await other.getByLabel("New name").fill("DEFAULT");
    await other.keyboard.press("Enter");
    expect(await problemWith(other, "New name")).toBe(
      'There is already an account "default". Choose a new name.',
    );
    await other.getByLabel("New name").fill("College");
    await loseReplies(other, "RenameAccount", 1);
    await other.keyboard.press("Enter");
    await other.getByRole("dialog").waitFor({ state: "detached" });
    await row("College").waitFor();
    await screenshots(other, "accounts");
    await refresh(page);
    await page.waitForURL(/account=College/);
    await page.reload();
    await page.getByText("For the account “College”.").waitFor();

    await other.getByRole("combobox", { name: "Account" }).selectOption("College");
    await row("College").getByRole("button", { name: "Delete" }).click();
    await other.getByLabel("Type its name").fill("Kids");
    await other.keyboard.press("Enter");
    expect(await problemWith(other, "Type its name to confirm")).toBe("Type “College” exactly.");
    await expectAccessible(other);
    await screenshots(other, "delete");
    await other.getByLabel("Type its name").fill("College");
    await other.keyboard.press("Enter");
    await other.getByText("“College” was deleted.").waitFor();
    await call("OpenAccount", { account: "College" });
    await refresh(page);
    await page.getByText("The account “College” was deleted").waitFor();
    await press(page, "College");
    await page.getByText("For the account “College”.").waitFor();
    const strategy = card(page, "Strategy").getByRole("textbox");
    expect(await strategy.inputValue()).toBe("");

    // A save with no edit must not put back the strategy that the page still shows.
    await call("SetStrategy", { account: "College", strategy: "Mine." });
    await refresh(page);
    await card(page, "History").getByText("Mine.").waitFor();
    await call("SetStrategy", { account: "College", strategy: "Revised." });
    await press(page, "Save the strategy");
    await page.getByText("Saved").waitFor();
    expect(await strategy.inputValue()).toBe("Revised.");
  });
});
