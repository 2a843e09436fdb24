// Backtests, risk, the journal, alerts, companies and movers in a browser.
import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import type { Page } from "playwright-core";
import { expect, test } from "vitest";
import { secStandIn } from "../company/desk.ts";
import { startServerAt } from "../support/background.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { liveAt, providerStandIn } from "../support/market-providers.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import { playing } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";
import { card, expectAccessible, press, problemWith, screenshots, useBrowser, visit } from "./browser.ts";

const APPLE = "CIK0000320193";
const field = (page: Page, label: string) => page.getByLabel(label, { exact: true });
const stat = (page: Page, label: string) => page.locator(".stat", { hasText: label }).innerText();
const money = (amount: string) =>
  Number(amount).toLocaleString("en-US", { style: "currency", currency: "USD" });

const eventually = <Value>(read: () => Promise<Value>) => expect.poll(read, { timeout: 30_000 });

async function search(page: Page, text: string): Promise<void> {
  await page.getByRole("searchbox").fill(text);
  await page.keyboard.press("Enter");
}

async function looksRight(page: Page, name: string): Promise<void> {
  await expectAccessible(page);
  await screenshots(page, name);
}

/** An account that traded in 2020, on real prices and Apple's real filings, seen on 1 March 2021. */
async function deskWithAPast() {
  const sec = await secStandIn("2021-03-01");
  for (const [path, name] of [
    ["/files/company_tickers.json", "company_tickers"],
    [`/submissions/${APPLE}.json`, `submissions-${APPLE}`],
    [`/api/xbrl/companyfacts/${APPLE}.json`, `companyfacts-${APPLE}`],
  ] as const)
    sec.serve(path, (_, reply) => reply.end(gunzipSync(readFileSync(recordingPath(`sec/${name}.json.gz`)))));
  const env = { ...sec.env, BULLPEN_MARKET: recordingPath("market-long") };
  const desk = await startServerAt("2020-06-01T20:00:00Z", { env, script: playing({}) });
  for (const [symbol, amount] of Object.entries({ AAPL: 3000, BAC: 2000, IWM: 1000 }))
    await desk.call("PlaceOrder", {
      side: "buy",
      symbol,
      amount,
      rationale: `<b>${symbol}</b> looks cheap.`,
    });
  await desk.ask("Trader", "Buy USO if oil has stopped falling.");
  await desk.call("SetAlert", { symbol: "BAC", above: 30, message: "Take some profit." });
  await desk.call("OpenAccount", { account: "Kids" });
  await desk.tick("2021-03-01T21:00:00Z");
  return desk;
}
type Desk = Awaited<ReturnType<typeof deskWithAPast>>;

async function backtests(page: Page, { call }: Desk): Promise<void> {
  const weights = field(page, "Weights");
  await eventually(() => weights.inputValue()).toMatch(/^AAPL [\d.]+%\nBAC [\d.]+%\nIWM [\d.]+%$/);
  await field(page, "From").fill("2006-01-01");
  await field(page, "To").fill("2020-12-31");
  for (const [text, problem] of [
    ["SPY 70, AAPL 40", "add up to 110%"],
    ["SPY 0.6\nAAPL 0.4", "60% in place of 0.6"],
    ["SPY 33,3", "not a symbol with a percentage"],
    ["SPY 10 spy 10", "SPY is listed twice"],
  ] as const) {
    await weights.fill(text);
    await press(page, "Run the backtest");
    await eventually(() => problemWith(page, "Weights")).toContain(problem);
  }
  await weights.fill("aapl: 33.3%\nUSO 20");
  await field(page, "Monthly deposit ($)").fill("200");
  await field(page, "Rule").selectOption("momentum");
  await field(page, "Months to look back").fill("6");
  await press(page, "Run the backtest");
  const { final_value, benchmark } = await call("Backtest", {
    targets: [
      { symbol: "AAPL", weight: 0.333 },
      { symbol: "USO", weight: 0.2 },
    ],
    ...{ from: "2006", to: "2020", rebalance: "quarterly", monthly_deposit: 200, rule: "6-month momentum" },
  });
  expect(await stat(page, "Final value")).toContain(money(final_value));
  expect(await card(page, "Growth").innerText()).toContain(`SPY ${money(benchmark.final_value)}`);
  await page.getByRole("note").getByText("USO has no prices before 2006-04-10").waitFor();
  await looksRight(page, "backtest");
  await page.getByRole("slider").press("Home");
  await card(page, "Growth").getByText("SPY $10,000.00").waitFor();

  await field(page, "Rule").selectOption("moving_average");
  await press(page, "Run the backtest");
  await page.getByText("200-day moving average").waitFor();
  await page.goBack();
  await page.reload();
  expect(await stat(page, "Final value")).toContain(money(final_value));
  expect(await field(page, "Months to look back").inputValue()).toBe("6");
}

async function riskAndJournal(page: Page, { call }: Desk): Promise<void> {
  await visit(page, "Risk");
  await press(page, "3Y");
  const { beta } = await call("GetRisk", { days: 1096 });
  await eventually(() => stat(page, "Beta")).toContain(beta.toFixed(2));
  await looksRight(page, "risk");

  await visit(page, "Journal");
  const rows = card(page, "Decisions").getByRole("listitem");
  await rows.filter({ hasText: "Did not buy" }).getByText("USO").first().waitFor();
  await looksRight(page, "journal");
  await search(page, "aapl");
  await eventually(() => rows.count()).toBe(1);
  const [{ scores }] = (await call("GetJournal", { symbol: "AAPL" })).decisions;
  expect(await rows.innerText()).toContain("<b>AAPL</b> looks cheap.");
  expect(await rows.innerText()).toContain(`+${(scores.so_far.score * 100).toFixed(2)}%`);
  await page.goto(`${page.url()}&account=Kids`);
  await page.getByText("No decisions on “aapl”").waitFor();
}

async function alerts(page: Page, { call }: Desk): Promise<void> {
  await visit(page, "Alerts");
  await card(page, "Fired")
    .getByText(/BAC was \$3\d\.\d\d on Mar 1, 2021/)
    .waitFor();
  await press(page, "New alert");
  await field(page, "Symbol").fill("aapl");
  await field(page, "When it").selectOption("down");
  await field(page, "Move (%)").fill("100");
  await field(page, "Then").selectOption("Trader");
  await field(page, "Task").fill("Buy the dip.");
  await field(page, "What it may do").selectOption("limited");
  await field(page, "Buy up to ($)").fill("500");
  await field(page, "Only these symbols").fill("AAPL");
  await press(page, "Set the alert");
  expect(await problemWith(page, "Move (%)")).toBe("A price cannot fall by 100% or more.");
  await looksRight(page, "alert-form");
  await field(page, "Move (%)").fill("10");
  await page.getByRole("button", { name: "Set the alert" }).dblclick();
  await page.getByRole("dialog").getByText("No notification address is set").waitFor();
  await press(page, "Close");
  expect((await call("ListAlerts")).alerts).toMatchObject([
    { account: "Kids", change_percent: -10, allow: { buy: "500", symbols: ["AAPL"] } },
    { symbol: "BAC" },
  ]);
  expect(await card(page, "Waiting").innerText()).toMatch(
    /Account: Kids.*May buy up to \$500.00 \(AAPL only\)/s,
  );
  await looksRight(page, "alerts");
  await card(page, "Waiting").getByRole("button", { name: "Delete" }).click();
  await card(page, "Waiting").waitFor({ state: "detached" });
  expect((await call("ListAlerts")).alerts).toHaveLength(1);
}

async function moversAndCompanies(page: Page, desk: Desk): Promise<void> {
  await visit(page, "Movers");
  const [{ change_percent }] = (await desk.call("ScreenStocks", { list: "gainers" })).stocks;
  await card(page, "Gainers")
    .getByText(`+${change_percent.toFixed(2)}%`)
    .waitFor();
  await looksRight(page, "movers");
  await page.getByRole("link", { name: "AAPL" }).click();
  const revenue = page.getByRole("row", { name: /^Revenue/ }).getByRole("cell");
  expect(await revenue.first().innerText()).toBe("$274.5B");
  await press(page, "Quarters");
  await eventually(() => revenue.nth(1).innerText()).toBe("$64.70B");
  const cashFlow = page.getByRole("row", { name: /^From operations/ }).getByRole("cell");
  expect(await cashFlow.nth(1).innerText()).toMatch(/^\$20.58B\s*\*$/);
  const filing = page.getByRole("columnheader").getByRole("link").first();
  expect(await filing.getAttribute("href")).toContain("/Archives/edgar/data/320193/");
  await looksRight(page, "company");
  // The SEC's rate limit would otherwise wait on a clock that stands still.
  desk.goTo(desk.now() + 2000);
  for (const [text, answer] of [
    ["SPY", "It has no company figures"],
    ["ZZZZZ", "No such company"],
  ] as const) {
    await search(page, text);
    await page.getByText(answer).waitFor();
  }
}

describeWithChromium("the dashboard's analysis", (executablePath) => {
  const open = useBrowser(executablePath);

  describeRecorded("on real prices", () => {
    test("each page shows what its action gives, and its forms do what they say", async () => {
      const desk = await deskWithAPast();
      const page = await open(`${desk.url}/#/backtests`);
      for (const check of [backtests, riskAndJournal, alerts, moversAndCompanies]) await check(page, desk);
    }, 120_000);
  });

  test("with no key, no contact and no prices, each page says what is missing", async () => {
    const provider = await providerStandIn(() => 503);
    const env = { ...liveAt(provider.url), SEC_BASE_URL: provider.url, OPENAI_API_KEY: "" };
    const { url } = await startServer({ env });
    const page = await open(
      `${url}/#/backtests?targets=SPY+100&from=2020-01-01&to=2020-12-31&rebalance=never`,
    );
    await page.getByRole("alert").getByRole("button", { name: "Try again" }).waitFor();
    await screenshots(page, "backtest-failing");
    for (const [name, words] of [
      ["Risk", "Nothing but cash"],
      ["Journal", "No decisions yet"],
      ["Alerts", "No alerts yet"],
      ["Movers", "Try again"],
      ["Companies", "Look up a company"],
    ] as const) {
      await visit(page, name);
      await page.getByText(words).waitFor();
      await screenshots(page, `${name}-empty`);
    }
    await search(page, "AAPL");
    await page.getByText("set BULLPEN_CONTACT").waitFor();
    await looksRight(page, "no-contact");
  }, 120_000);
});
