import { expect, test } from "vitest";
import { startServerAt } from "../support/background.ts";
import { describeWithChromium } from "../support/chromium.ts";
import { loopbackServer } from "../support/loopback.ts";
import { startServer } from "../support/server.ts";
import { card, expectAccessible, NO_MODEL, press, problemWith, screenshots, useBrowser } from "./browser.ts";

const REVIEW = {
  recipient: "CEO",
  message: "Review this account.",
  cron: "45 9 * * MON-FRI",
  time_zone: "America/New_York",
};

describeWithChromium("the Schedules page", (executablePath) => {
  const open = useBrowser(executablePath);

  test("a new schedule has its own account and limits, and changes none that is like it", async () => {
    const { url, call } = await startServer({ env: NO_MODEL });
    await call("OpenAccount", { account: "Kids" });
    await call("SetSchedule", { ...REVIEW, account: "Kids", name: "Old", paused: true });
    const page = await open(`${url}/#/schedules?account=Kids`);
    const message = page.getByRole("textbox", { name: "Message" });
    await press(page, "New schedule");
    await message.fill(REVIEW.message);
    await page.getByLabel("Name", { exact: true }).fill("New");
    await page.getByLabel("What it may do").selectOption("limited");
    await page.getByLabel("Buy up to").fill("500");
    await page.getByLabel("Only these symbols").fill("KO, PEP");
    await page.getByLabel("Time zone").fill("Nowhere");
    await page.keyboard.press("Enter");
    expect(await problemWith(page, "Time zone")).toMatch(/^Give a region's name, .*\.$/);
    await expectAccessible(page);
    await screenshots(page, "schedule-refused");
    await page.locator("[name=time_zone]:focus").fill(REVIEW.time_zone);
    await page.keyboard.press("Enter");
    const added = page.getByRole("listitem").filter({ hasText: "May buy up to $500.00 (KO, PEP only)" });
    await added.getByText("Account: Kids").waitFor();

    await press(page, "New schedule");
    await message.fill(REVIEW.message);
    await press(page, "Save the schedule");
    expect(await problemWith(page, "Message")).toContain("“New” already sends this");
    await press(page, "Cancel");
    await screenshots(page, "schedules");
    expect((await call("ListSchedules")).schedules).toMatchObject([
      { name: "Old", status: "paused", allow: null },
      { name: "New", status: "active", account: "Kids", allow: { buy: "500", symbols: ["KO", "PEP"] } },
    ]);
  });

  test("an unnamed schedule's title follows its message, and an edit leaves the rest alone", async () => {
    const { url, call, tick } = await startServerAt("2027-01-04T00:00:00Z", { script: () => "Done." });
    const { schedule_id, conversation_id } = await call("SetSchedule", {
      ...REVIEW,
      time_zone: "Europe/Berlin",
      allow: {},
    });
    await tick("2027-01-04T08:45:00Z");
    const page = await open(`${url}/#/schedules`);
    await page.getByText(/^Next Jan 5, (2027, )?9:45\sAM GMT\+1$/).waitFor();
    expect(await page.getByRole("link", { name: "Open its chat" }).getAttribute("href")).toBe(
      `#/chat?account=default&conversation=${conversation_id}`,
    );
    await press(page, "Edit");
    await page.getByRole("dialog").getByText("Account: default").waitFor();
    await page.getByRole("textbox", { name: "Message" }).fill("Sell losers.");
    await call("SetSchedule", { schedule_id, cron: "0 8 * * *", allow: { sell: 5 } });
    await press(page, "Save the schedule");
    await page.locator("strong").getByText("Sell losers.").waitFor();
    await press(page, "Pause");
    await page.getByText("Paused", { exact: true }).waitFor();
    await press(page, "Edit");
    await page.getByLabel("At", { exact: true }).fill("16:05");
    await press(page, "Save the schedule");
    await page.getByText("At 16:05").waitFor();
    expect((await call("ListSchedules")).schedules).toMatchObject([
      { cron: "5 16 * * *", allow: { sell: "5" }, status: "paused" },
    ]);
    await press(page, "Edit");
    await page.getByLabel("What it may do").selectOption("What the usual limits allow");
    await press(page, "Save the schedule");
    await page.getByText("May sell up to").waitFor({ state: "detached" });
    expect((await call("ListSchedules")).schedules).toMatchObject([{ allow: null, status: "paused" }]);
    await press(page, "Delete");
    await press(page, "Delete it");
    await page.getByText("No schedules yet").waitFor();
    await screenshots(page, "schedules-empty");
  });

  test("an ntfy token leaves the form and reaches no other server, and a test names its address", async () => {
    const heard: string[] = [];
    const listen = (name: string) =>
      loopbackServer(({ headers }, response) => {
        heard.push(`${name} ${headers.authorization}`);
        response.end("{}");
      });
    const [first, second] = await Promise.all([listen("first"), listen("second")]);
    const { url, call } = await startServer({
      env: { ...NO_MODEL, BULLPEN_FETCH_ALLOW: `${first.host},${second.host}` },
    });
    const page = await open(`${url}/#/schedules`);
    async function save() {
      await press(page, "Save the notifications");
      await page.getByText("Saved", { exact: true }).waitFor();
    }
    await page.getByLabel("ntfy topic").fill(`${first.url}/topic`);
    await page.getByLabel("ntfy token").fill("tk_secret");
    await page.getByLabel("An order fills").uncheck();
    await call("SetNotifications", { events: ["order.filled", "task.ended"] });
    await save();
    expect(await page.getByLabel("ntfy token").inputValue()).toBe("");
    expect((await call("GetNotifications")).events).toEqual(["task.ended"]);

    await page.getByLabel("ntfy topic").fill(`${second.url}/topic`);
    await page.getByText(`Until you save, a test still goes to ${first.url}/topic.`).waitFor();
    await press(page, "Send a test");
    await page.getByText(`The test reached ${first.url}/topic.`).waitFor();
    await save();
    await press(page, "Send a test");
    await page.getByText(`The test reached ${second.url}/topic.`).waitFor();
    expect(heard).toEqual(["first Bearer tk_secret", "second undefined"]);

    await page.getByLabel("Webhook").fill(first.url);
    await save();
    await page.getByText("Signing secret, shown only now").waitFor();
    await card(page, "Recent notices").getByText("Delivered").nth(1).waitFor();
    await expectAccessible(page);
    await screenshots(page, "notifications");
  });
});
