import { expect, test } from "vitest";
import { describeWithChromium } from "../support/chromium.ts";
import { deskScript } from "../support/desk-script.ts";
import { describeRecorded, recordingPath } from "../support/recordings.ts";
import { gate, startServer } from "../support/server.ts";
import {
  card,
  expectAccessible,
  loseReplies,
  PHONE,
  press,
  say,
  screenshots,
  useBrowser,
  visit,
} from "./browser.ts";

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

describeWithChromium("the dashboard's chat", (executablePath) => {
  const open = useBrowser(executablePath);

  test("a link leads to a chat, a trade, its mark on the chart and the run that made it", async () => {
    const reading = gate();
    let throttled = false;
    const { call } = await startServer({
      env: { BULLPEN_MODEL_PRICE: "2/8" },
      async script(turn) {
        if (turn.agent === "Researcher" && turn.results.length === 2) await reading.pass();
        if (turn.agent !== "Trader" || throttled) return deskScript(turn);
        throttled = true;
        return { status: 429, body: { error: { message: "Slow down." } }, headers: { "retry-after": "0" } };
      },
    });
    const link = (await call("GetDashboardLink")).url.replace("127.0.0.1", "localhost");
    const preview = await open(link, { key: null });
    await preview.getByRole("button", { name: "Open the dashboard" }).waitFor();
    const page = await open(link, { key: null });
    await press(page, "Open the dashboard");
    await say(page, "Research Amazon and buy 3 shares if the news is good.");
    expect(page.url()).not.toContain("link=");
    await press(preview, "Open the dashboard");
    await preview.getByText("has been used").waitFor();

    await card(page, "Progress").getByText("waits for the Researcher").waitFor();
    await card(page, "Progress").getByText("AMZN latest news").waitFor();
    reading.open();
    await page.getByRole("list", { name: "Receipts" }).getByText("Bought 3 AMZN").waitFor();
    await page.getByRole("list", { name: "Sources" }).getByText("cloud unit grows").waitFor();
    await card(page, "Progress").waitFor({ state: "detached" });
    const sources = await page.getByRole("list", { name: "Sources" }).getByRole("listitem").allInnerTexts();
    expect(sources.map((text) => /^Read$/m.test(text))).toEqual(sources.map((_, place) => place === 0));
    await screenshots(page, "answer");

    await visit(page, "Portfolio");
    await card(page, "Holdings").getByRole("rowheader", { name: "AMZN" }).waitFor();
    const chart = page.getByRole("slider");
    expect(await chart.getAttribute("aria-valuetext")).toMatch(/SPY \$[\d,.]+\. 1 buy$/);
    const hasBuyMark = `(() => {
      const canvas = document.querySelector(".chart canvas");
      const { data } = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
      return data.some((red, at) => at % 4 === 0 && red < 20 && data[at + 1] > data[at + 2] + 30 && data[at + 3] === 255);
    })()`;
    await expect.poll(() => page.evaluate(hasBuyMark), { timeout: 30_000 }).toBe(true);
    await chart.press("Enter");
    await card(page, "Activity").getByText("Up to").waitFor();
    await card(page, "Activity").getByText("The Researcher found good news.").waitFor();
    await card(page, "Activity").getByRole("link", { name: "View run" }).click();

    await page.getByRole("link", { name: "The CEO’s run" }).click();
    await page.getByText("User to CEO").waitFor();
    const timeline = card(page, "Timeline");
    expect(await timeline.locator(".agent").allInnerTexts()).toEqual([
      "C\nCEO",
      "T\nTrader",
      "R\nResearcher",
    ]);
    await timeline.getByText("Retried").waitFor();
    await timeline.getByText("buy_shares").click();
    await timeline.getByText('"status": "filled"').waitFor();
    const figureIn = (text: string) => Number(/\$([\d.]+)/.exec(text)?.[1]);
    const costs = (await card(page, "Cost by agent").locator("td:last-child").allInnerTexts()).map(figureIn);
    expect(costs.filter((cost) => cost > 0)).toHaveLength(3);
    const total = figureIn(await page.locator(".stat", { hasText: "Cost" }).innerText());
    expect(costs.reduce((sum, cost) => sum + cost)).toBeCloseTo(total, 3);
    await screenshots(page, "run");
    await visit(page, "Runs");
    await page.getByText("1 trade").waitFor();
    await screenshots(page, "runs");
  });

  test("a message reaches the CEO during a slow buy, and Stop or the word ends what runs and what waits", async () => {
    const thinking = gate();
    const { url, call } = await startServer({
      async script(turn) {
        if (turn.agent === "Trader") await thinking.pass();
        return /buy/i.test(turn.message) ? deskScript(turn) : `I read “${turn.message}”.`;
      },
    });
    const page = await open(url);
    await say(page, "Buy 3 Amazon");
    await page.getByText("waits for the Trader").waitFor();
    await say(page, "Buy 3 Amazon");
    await page.getByText("so it was not sent again").waitFor();
    await say(page, "Are you there?");
    await page.getByText("I read “Are you there?”.").waitFor();
    await say(page, "Buy 3 Amazon, I said");
    await page.getByText("goes on when your earlier message has ended").waitFor();
    await screenshots(page, "waiting");
    await press(page, "Stop");
    await page.getByText("Stopped.").nth(1).waitFor();

    await press(page, "Try again");
    await page.getByText("waits for the Trader").waitFor();
    await say(page, "Stop!");
    await page.getByText("I read “Stop!”.").waitFor();
    thinking.open();
    const { tasks } = await call("ListTasks");
    expect(tasks.map(({ status }: any) => status)).toEqual([
      "completed",
      "cancelled",
      "cancelled",
      "completed",
      "cancelled",
    ]);
    expect(tasks[1].delegated).toMatchObject([{ status: "cancelled" }]);
    expect((await call("GetAccount")).holdings).toEqual([]);
  });

  test("a run goes on until its tree has ended, and the late answer stays", async () => {
    const thinking = gate();
    const { url } = await startServer({
      async script(turn) {
        if (turn.message === "Thanks") return "You are welcome.";
        if (turn.agent === "CEO") return turn.results.length ? "It is under way." : deskScript(turn);
        await thinking.pass();
        return turn.results.length < 2 ? deskScript(turn) : `${">".repeat(800)} All done.`;
      },
    });
    const page = await open(url);
    await say(page, "Buy 3 Amazon");
    await page.getByText("It is under way.").waitFor();
    await card(page, "Progress").getByText("is working").waitFor();
    await visit(page, "Runs");
    await press(page, "Completed");
    await page.getByText("No completed runs").waitFor();
    await press(page, "Running");
    await page.getByRole("link", { name: /Buy 3 Amazon.*Account: default.*Running/ }).click();
    await page.getByRole("button", { name: "Stop" }).waitFor();
    await page.getByText("Running", { exact: true }).waitFor();
    await page.goBack();
    await page.getByRole("button", { name: "Running", pressed: true }).waitFor();

    await visit(page, "Chat");
    thinking.open();
    await page.getByText("Bought 3 AMZN").waitFor();
    await say(page, "Thanks");
    await page.getByText("You are welcome.").waitFor();
    await page.reload();
    // Its answer is also nested too deeply to be drawn as Markdown.
    await page.getByText(">>> All done.").waitFor();
  });

  test("a sent order never comes back as a draft, whether its reply is lost or its page is left", async () => {
    const { url, call } = await startServer();
    const page = await open(url);
    const box = page.getByRole("textbox", { name: "Message" });
    await loseReplies(page, "Chat", 1);
    await say(page, "Buy 3 Amazon");
    await visit(page, "Portfolio");
    await card(page, "Holdings").waitFor();
    await visit(page, "Chat");
    await page.getByText("Bought 3 AMZN").waitFor();
    await expect.poll(() => box.inputValue(), { timeout: 20_000 }).toBe("");

    const restore = await loseReplies(page, "Chat");
    await say(page, "Buy 2 Apple");
    await expect.poll(async () => (await call("ListTasks")).tasks.length, { timeout: 20_000 }).toBe(2);
    await page.goto("about:blank");
    await restore();
    await page.goBack();
    await page.getByText("Bought 2 AAPL").waitFor();
    await expect.poll(() => box.inputValue(), { timeout: 20_000 }).toBe("");
    expect((await call("ListTasks")).tasks).toHaveLength(2);
  });

  test("a chat stays with its account, and a schedule's chat does not take its place", async () => {
    const { url, call } = await startServer({ script: ({ message }) => `I read “${message}”.` });
    await call("OpenAccount", { account: "Kids" });
    const page = await open(url);
    const [log, chats] = [page.getByRole("log"), page.getByRole("navigation", { name: "Chats" })];
    const shows = async (message: string, account: string) => {
      await log.getByText(`I read “${message}”.`).waitFor();
      await page.getByText(`Account: ${account}`).waitFor();
      await expect.poll(() => page.getByLabel("Account").inputValue(), { timeout: 20_000 }).toBe(account);
    };
    await say(page, "Mine");
    await shows("Mine", "default");
    const mine = page.url();
    await page.getByLabel("Account").selectOption("Kids");
    await page.getByText("What should the team work on?").waitFor();
    await say(page, "Theirs");
    await shows("Theirs", "Kids");
    await page.goBack();
    await shows("Mine", "default");
    await chats.getByRole("link", { name: "Theirs Kids" }).click();
    await shows("Theirs", "Kids");
    await page.goto(`${mine}&account=Kids`);
    await shows("Mine", "default");
    // The message is sent before the page has learnt whose chat this is.
    await page.goto("about:blank");
    await page.route("**/api/GetChat", () => {}, { times: 1 });
    await page.goto(`${mine}&account=Kids`);
    await say(page, "Still mine");
    await shows("Still mine", "default");
    expect((await call("ListTasks", { account: "Kids" })).tasks).toMatchObject([{ message: "Theirs" }]);

    const { task_id } = await call("Chat", { message: "Weekly", conversation_id: "schedule-1" });
    await page.goto(`${url}/#/runs?id=${task_id}`);
    await page.getByRole("link", { name: "Open the chat" }).click();
    await shows("Weekly", "default");
    await expectAccessible(page);
    await screenshots(page, "chats");
    await visit(page, "Chat");
    await shows("Still mine", "default");
    await call("Chat", { message: "Newer", account: "Kids", conversation_id: "dashboard-newer" });
    const fresh = await open(url, PHONE);
    await fresh.getByText("I read “Still mine”.").waitFor();
    await press(fresh, "Chats");
    await fresh.getByRole("link", { name: "Theirs" }).click();
    await fresh.getByText("I read “Theirs”.").waitFor();
  });

  describeRecorded("on real prices", () => {
    test("an outage shows its retries and its cause, and Try again then buys once", async () => {
      const retrying = gate();
      let failures = 0;
      const { url } = await startServer({
        env: { BULLPEN_MARKET: recordingPath("market"), BULLPEN_CLOCK: "2020-08-28T19:00:00Z" },
        async script(turn) {
          if (++failures > 2) return deskScript(turn);
          if (failures === 1)
            return { status: 503, body: { error: { message: "Down." } }, headers: { "retry-after": "0" } };
          await retrying.pass();
          return { status: 401, body: { error: { message: "Bad key." } } };
        },
      });
      const page = await open(url);
      await say(page, "Buy 2 Apple");
      await page.getByText("tries its model again, after 1 failed attempt").waitFor();
      await screenshots(page, "retrying");
      retrying.open();
      await page.getByRole("alert").getByText("OPENAI_API_KEY").waitFor();
      await screenshots(page, "failed");
      await page.getByRole("button", { name: "Try again" }).dblclick();
      await page.getByText(/Bought 2 AAPL at \$(499|500)\./).waitFor();
      expect(await page.getByRole("article").count()).toBe(2);
    });
  });

  test("markup in a message, an answer, a rationale, a note and a page's title stays text", async () => {
    const answer = [
      `**Done** for S&amp;P at ~$5 to ~$6. ${MARKUP}`,
      "<script>alert(1)</script>",
      "[script](javascript:alert(1)) [cased](JaVaScRiPt:alert(1)) [data](data:text/html,x) [own](/dashboard/sign-out)",
      "![pixel](https://elsewhere.example/pixel.png) [fine](https://example.com/a?b=1&amp;c=2)",
      "| Symbol | Price |\n|---|--:|\n| `<i>` | 5 |",
    ].join("\n\n");
    const { url, web, call } = await startServer({
      script(turn) {
        const calls = {
          Trader: ["buy_shares", { symbol: "AMZN", quantity: 1, rationale: MARKUP }],
          Researcher: ["search_web", { query: "markup" }],
        } as const;
        if (turn.agent === "CEO") return turn.results.length < 2 ? deskScript(turn) : answer;
        const [name, args] = calls[turn.agent as keyof typeof calls];
        if (turn.results.length > 0) return answer;
        const more: [string, object] =
          turn.agent === "Trader"
            ? ["researcher", { message: MARKUP }]
            : ["save_note", { subject: MARKUP, text: answer }];
        return [more, [name, args]];
      },
    });
    const title = MARKUP.replaceAll("<", "&lt;");
    web.addArticle({ path: "/markup", title, keywords: ["markup"], paragraphs: ["Text."] });
    await call("Chat", { message: `Buy ${MARKUP}`, conversation_id: "dashboard" });

    const page = await open(url);
    const main = page.getByRole("main");
    const staysText = async () => expect(await main.locator("img, b, i, script, [onerror]").count()).toBe(0);
    const prose = main.locator(".prose");
    await prose.getByText(`Done for S&P at ~$5 to ~$6. ${MARKUP}`).waitFor();
    await prose.getByText("<script>alert(1)</script>").waitFor();
    await prose.getByRole("cell", { name: "<i>" }).waitFor();
    expect(await prose.locator("strong").innerText()).toBe("Done");
    const links = await Promise.all(
      (await prose.locator("a").all()).map((link) => link.getAttribute("href")),
    );
    expect(links).toEqual(["https://elsewhere.example/pixel.png", "https://example.com/a?b=1&c=2"]);
    for (const name of ["Receipts", "Sources"])
      await page.getByRole("list", { name }).getByText(MARKUP).waitFor();
    await staysText();

    await page.getByRole("link", { name: "View run" }).click();
    await card(page, "Timeline").getByText("save_note").click();
    await card(page, "Timeline").getByText("<script>").last().waitFor();
    await staysText();
    for (const [name, part] of [
      ["Portfolio", ".entry"],
      ["Runs", ".run"],
      ["Memory", ".item"],
    ] as const) {
      await visit(page, name);
      await main.locator(part).getByText(MARKUP).first().waitFor();
      await staysText();
    }
  });

  test("another agency shows its own agents and only the pages that it has", async () => {
    const { url } = await startServer({
      env: { BULLPEN_AGENCY: "bitinvest" },
      script: () => "Hello from the team.",
    });
    const page = await open(url);
    await page.getByText("NewsHarvester").first().waitFor();
    expect(await page.getByRole("navigation", { name: "Pages" }).getByRole("link").allInnerTexts()).toEqual([
      "Chat",
      "Runs",
      "Approvals",
      "Schedules",
      "Memory",
      "Movers",
      "Usage",
      "Connect",
    ]);
    await say(page, "Hello");
    await page.getByText("Hello from the team.").waitFor();
    await press(page, "New chat");
    await page.getByRole("navigation", { name: "Chats" }).getByText("Hello").click();
    await page.getByText("Hello from the team.").waitFor();
  });
});
