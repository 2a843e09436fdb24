import { expect, test } from "vitest";
import { deskScript } from "../../functions/demo/desk-script.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { gate, startServer } from "../support/server.ts";
import { card, loseReplies, press, say, useBrowser, visit } from "./browser.ts";

const MARKUP = '<img src=x onerror="alert(1)"><b>bold</b>';

describeWithChromium("the dashboard's chat", (executablePath) => {
  const open = useBrowser(executablePath);

  test("a link leads to a chat, a trade, its mark on the chart and the run that made it", async () => {
    const reading = gate();
    let throttled = false;
    const { call } = await startServer({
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
  });

  test("Stop cancels the whole tree", async () => {
    const thinking = gate();
    const { url, call } = await startServer({
      script: async (turn) =>
        turn.agent === "Trader" ? thinking.pass().then(() => deskScript(turn)) : deskScript(turn),
    });
    const page = await open(url);
    await say(page, "Buy 3 Amazon");
    await thinking.reached;
    await press(page, "Stop");
    await page.getByText("Stopped.").waitFor();
    thinking.open();
    const [task] = (await call("ListTasks")).tasks;
    expect(task).toMatchObject({ status: "cancelled", trades: [], delegated: [{ status: "cancelled" }] });
  });

  test("a task that outlives the CEO's answer is followed to its own", async () => {
    const thinking = gate();
    const { url } = await startServer({
      async script(turn) {
        if (turn.agent === "CEO") return turn.results.length ? "It is under way." : deskScript(turn);
        await thinking.pass();
        return turn.results.length < 2 ? deskScript(turn) : `${">".repeat(800)} All done.`;
      },
    });
    const page = await open(url);
    await say(page, "Buy 3 Amazon");
    await page.getByText("It is under way.").waitFor();
    await card(page, "Progress").getByText("is working").waitFor();
    thinking.open();
    await page.getByText("Bought 3 AMZN").waitFor();
    // Its answer is also nested too deeply to be drawn as Markdown.
    await page.getByText(">>> All done.").waitFor();
  });

  test("a message whose reply is lost is looked up, and makes no second task", async () => {
    const { url, call } = await startServer();
    const page = await open(url);
    await loseReplies(page, "Chat", 1);
    await say(page, "Buy 3 Amazon");
    await page.getByText("Bought 3 AMZN").waitFor();
    expect(await page.getByRole("textbox", { name: "Message" }).inputValue()).toBe("");
    expect((await call("ListTasks")).tasks).toHaveLength(1);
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
      "Schedules",
      "Memory",
      "Usage",
      "Connect",
    ]);
    await say(page, "Hello");
    await page.getByText("Hello from the team.").waitFor();
    await press(page, "New chat");
    await page.getByRole("navigation", { name: "Earlier chats" }).getByText("Hello").click();
    await page.getByText("Hello from the team.").waitFor();
  });
});
