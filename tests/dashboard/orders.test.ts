// Importing, ordering, rebalancing and adjusting in the browser, on real prices and in an outage.
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { startServerAt } from "../support/background.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { liveAt, providerStandIn } from "../support/market-providers.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import {
  card,
  expectAccessible,
  loseReplies,
  press,
  problemWith,
  screenshots,
  useBrowser,
  visit,
} from "./browser.ts";

const dialogOf = (page: Page) => page.getByRole("dialog");

/** Types into the dialog's fields, or chooses from them, by their labels. */
async function fillIn(page: Page, fields: Record<string, string>) {
  for (const [label, value] of Object.entries(fields)) {
    const field = dialogOf(page).getByLabel(label, { exact: true });
    const isList = await field.evaluate((element) => element.tagName === "SELECT");
    await (isList ? field.selectOption({ label: value }) : field.fill(value));
  }
}

async function preview(page: Page, expected: string) {
  await press(page, "Preview");
  await dialogOf(page).getByText(expected).waitFor();
}

async function submit(page: Page, button: string, expected: string) {
  await press(page, button);
  await dialogOf(page).getByRole("button", { name: "Close" }).waitFor();
  expect(await dialogOf(page).innerText()).toContain(expected);
  await press(page, "Close");
}

const onRealPrices = (folder: string, time: string) =>
  startServerAt(time, { env: { BULLPEN_MARKET: recordingPath(folder) } });

describeWithChromium("trading in the dashboard", (executablePath) => {
  const open = useBrowser(executablePath);

  describeRecorded("on real prices", () => {
    test("orders of every kind are estimated, placed once, changed and cancelled, and say how they ended", async () => {
      const { url, call, goTo } = await onRealPrices("market", "2020-09-01T21:00:00Z");
      const page = await open(`${url}/#/orders`);
      await page.getByText("None yet").waitFor();
      await screenshots(page, "orders-empty");
      await press(page, "New order");
      await fillIn(page, { Symbol: "aapl", Quantity: "1000" });
      await preview(page, "only $10000.00 in cash is available");
      await dialogOf(page).getByLabel("a bracket").check();
      await fillIn(page, { Quantity: "10", "Take profit at ($)": "150", "Stop loss at ($)": "100" });
      await preview(page, "It would fill now. It costs about $1,344.48 at $134.45 each.");
      await dialogOf(page).getByText("AAPL was at $134.18 on Sep 1, 2020").waitFor();
      await expectAccessible(page);
      await screenshots(page, "new-order");
      expect((await call("ListOrders")).orders).toEqual([]);
      const restore = await loseReplies(page, "PlaceOrder");
      await Promise.all([
        page.waitForEvent("requestfailed", (one) => one.url().endsWith("PlaceOrder")),
        press(page, "Place the order"),
      ]);
      await page.goto("about:blank");
      await restore();
      await page.goBack();
      await dialogOf(page).getByText("Bought 10 AAPL at $134.45").waitFor();
      await press(page, "Close");
      expect((await call("GetAccount")).holdings).toMatchObject([{ quantity: "10" }]);

      const place = async (fields: Record<string, string>, estimate: string, placed: string) => {
        await press(page, "New order");
        await fillIn(page, { Symbol: "AAPL", ...fields });
        await preview(page, estimate);
        await submit(page, "Place the order", placed);
      };
      const limit = { Quantity: "2", Kind: "Limit", "Limit price ($)": "120" };
      await place(limit, "It costs at most $240.00.", "Buy 2 AAPL, limit $120.00");
      const stop = { "Size in": "Dollars", "Amount ($)": "300", Kind: "Stop", "Stop price ($)": "160" };
      await place(
        { ...stop, "It stays open": "Through a date", "Last day": "2020-09-02" },
        "at most $300.00",
        "Expires Sep 2, 2020",
      );
      const trailing = {
        Side: "Sell",
        "Size in": "All that I hold",
        Kind: "Trailing stop",
        "Trail by (%)": "30",
      };
      await place(trailing, "It brings in about", "Sell 10 AAPL, stop $93.93, trailing by 30%");
      const waiting = (text: string) =>
        card(page, "Open orders").getByRole("listitem").filter({ hasText: text });
      await waiting("trailing").getByRole("button", { name: "Cancel order" }).click();
      await page.getByRole("status").getByText("It was cancelled on request.").waitFor();
      await waiting("Buy 2").getByRole("button", { name: "Change" }).click();
      await fillIn(page, { "Limit price ($)": "128" });
      await call("ChangeOrder", {
        order_id: (await call("GetAccount")).open_orders[2].order_id,
        quantity: 3,
      });
      await preview(page, "It costs at most $384.00.");
      await screenshots(page, "change-order");
      await press(page, "Change the order");
      await page.getByText("is now “Buy 3 AAPL, limit $128.00”").waitFor();

      await call("SetRules", { approval_above: 0 });
      await call("PlaceOrder", { side: "buy", symbol: "SPY", quantity: 1, rationale: "Held back." });
      await page.reload();
      await card(page, "Waiting for your approval").getByText("It has no limit price").waitFor();
      await screenshots(page, "orders-waiting");
      await call("SetRules", { remove: ["approval_above"] });
      // The page keeps what it last read, as it does between two refreshes.
      await page.route("**/api/GetWholeAccount", (route) => route.abort());
      goTo("2020-09-03T21:00:00Z");
      await waiting("Buy 3").getByRole("button", { name: "Cancel order" }).click();
      await page.getByText("had already filled, so it was not cancelled. Bought 3 AAPL at $128.00").waitFor();
      await press(page, "Approve");
      await page.getByText(/“Buy 1 SPY” in “default” has ended without a fill\. .*approve/).waitFor();
      await waiting("stop $160").getByRole("button", { name: "Change" }).click();
      await page.unroute("**/api/GetWholeAccount");
      await press(page, "Preview");
      await dialogOf(page).getByText("It expired at Sep 2, 2020").waitFor();
      await press(page, "Close");

      const past = card(page, "Past orders");
      await past.getByText("Filled Sep 2, 2020").waitFor();
      await screenshots(page, "orders-past");
      await press(page, "Cancelled");
      await past.getByText("Bought").first().waitFor({ state: "detached" });
      expect(await past.getByRole("listitem").count()).toBe(3);
    });

    test("a file as Windows saves it is previewed and imported, and then rebalanced and adjusted", async () => {
      const { url, call, goTo } = await onRealPrices("market-long", "2020-08-06T21:00:00Z");
      const page = await open(`${url}/#/accounts`);
      await press(page, "Import positions");
      await fillIn(page, { "Name of the new account": "Real" });
      const upload = (buffer: Buffer) =>
        page
          .getByLabel("Your broker’s export")
          .setInputFiles({ name: "held.csv", mimeType: "text/csv", buffer });
      const csv =
        "Symbol;Name;Quantity;Cost Basis\r\nAAPL;Apple®;1;300,50\r\nSPY;S&P;10;3\u00a0000,00\r\nGONE;Été;5;1,00\r\nCASH;;2000;";
      for (const buffer of [
        Buffer.from(`\ufeff${csv}`, "utf16le"),
        Buffer.from(`\ufeff${csv}`, "utf16le").swap16(),
        Buffer.from(csv, "latin1"),
      ]) {
        await upload(Buffer.from("PK\u0003\u0004\0\0"));
        await page.getByRole("alert").getByText("save it as CSV").waitFor();
        await upload(buffer);
        await expect.poll(() => page.getByLabel("Or paste").inputValue()).toBe(csv.replaceAll("\r", ""));
      }
      await preview(page, "“Real” would have 2 holdings and $2,000.00 in cash.");
      await dialogOf(page).getByText("Line 4 (GONE) is left out.").waitFor();
      await dialogOf(page).getByRole("row", { name: "SPY 10 $3,000.00" }).waitFor();
      await screenshots(page, "import");
      expect((await call("ListAccounts")).accounts).toHaveLength(1);
      await press(page, "Import");
      await dialogOf(page).getByRole("link", { name: "Real" }).waitFor();
      goTo("2020-08-10T21:00:00Z");
      await dialogOf(page).getByRole("link", { name: "Real" }).click();
      const dividend = card(page, "Activity").getByRole("listitem").filter({ hasText: "Dividend" });
      expect(await dividend.innerText()).toMatch(/a share on 1 share\s+Aug 7, 2020/);

      await press(page, "Rebalance");
      await fillIn(page, { "Weight 1 (%)": "70", "Weight 2 (%)": "40" });
      await preview(page, "The weights add up to 110.0%");
      await press(page, "Add a symbol");
      await fillIn(page, { "Weight 1 (%)": "30", "Symbol 3": "qqq", "Weight 3 (%)": "7" });
      await preview(page, "Buy QQQ");
      await screenshots(page, "rebalance");
      await loseReplies(page, "Rebalance", 1);
      await submit(page, "Place the orders", "Account: Real");
      const weights = (await call("GetAccount", { account: "Real" })).holdings.map(
        ({ symbol, weight }: any) => [symbol, weight.toFixed(2)],
      );
      expect(Object.fromEntries(weights)).toEqual({ SPY: "0.30", AAPL: "0.40", QQQ: "0.07" });

      await press(page, "Adjust a holding");
      await fillIn(page, {
        "What happened": "It was bought for cash, or written off",
        "Cash for each old share ($)": "500",
      });
      await press(page, "Adjust it");
      expect(await problemWith(page, "Holding")).toBe("Fill this in.");
      await dialogOf(page).getByLabel("Holding").selectOption("AAPL");
      await screenshots(page, "adjust");
      await press(page, "Adjust it");
      await card(page, "Activity").getByText("Each share became $500.00.").waitFor();
      expect(await card(page, "Holdings").getByText("AAPL").count()).toBe(0);
      await screenshots(page, "portfolio-full");
    });
  });

  test("in an outage an import says why it cannot go on, and an order waits and shows its most", async () => {
    const provider = await providerStandIn(() => 429);
    const { url, call } = await startServerAt("2027-01-09T15:00:00Z", { env: liveAt(provider.url) });
    const page = await open(`${url}/#/accounts`);
    await press(page, "Import positions");
    await fillIn(page, { "Name of the new account": "Real", "Or paste the positions": "AAPL 10" });
    await press(page, "Preview");
    expect(await dialogOf(page).getByRole("alert").innerText()).toContain("Yahoo");
    await screenshots(page, "import-outage");
    await press(page, "Cancel");
    await visit(page, "Orders");
    await press(page, "New order");
    await fillIn(page, { Symbol: "AAPL", Quantity: "3" });
    await preview(
      page,
      "No price is known yet. It has no limit price, so it could cost up to the $10,000.00",
    );
    await press(page, "Place the order");
    await dialogOf(page).getByText("The order is accepted and open.").waitFor();
    await screenshots(page, "order-outage");
    expect((await call("GetAccount")).open_orders).toHaveLength(1);
  });
});
