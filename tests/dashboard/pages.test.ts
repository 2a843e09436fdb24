import { join } from "node:path";
import { expect, test } from "vitest";
import { describeWithChromium } from "../support/chromium.ts";
import { keyFor } from "../support/keys.ts";
import { ROOT, startNode } from "../support/process.ts";
import { clientOf, startServer, TOKEN } from "../support/server.ts";
import {
  card,
  expectAccessible,
  NO_MODEL,
  PHONE,
  press,
  problemWith,
  refresh,
  screenshots,
  useBrowser,
  visit,
} from "./browser.ts";

describeWithChromium("the dashboard's pages", (executablePath) => {
  const open = useBrowser(executablePath);

  test("a used link gives way to the key form, and Connect gives commands that a clone has", async () => {
    const { url, call } = await startServer({ env: NO_MODEL });
    const link = (await call("GetDashboardLink")).url;
    const page = await open(link, { key: null });
    await fetch(`${url}/dashboard/sign-in`, {
      method: "POST",
      headers: { origin: url },
      body: JSON.stringify({ link: link.split("=")[1] }),
    });
    await press(page, "Open the dashboard");
    await page.getByRole("alert").getByText("has been used").waitFor();
    expect(await page.getByRole("button").allInnerTexts()).toEqual(["Sign in"]);
    await screenshots(page, "used-link");
    await page.locator("input:focus").fill(TOKEN);
    await page.keyboard.press("Enter");

    await visit(page, "Connect");
    await page.getByText("npm run -s bullpen -- key create NAME").waitFor();
    await press(page, "Claude Desktop");
    await page.getByText("npm run -s bullpen -- mcp --config").waitFor();
    await screenshots(page, "connect");
    await page.goBack();
    await page.getByRole("button", { name: "ChatGPT", pressed: true }).waitFor();
  });

  test("Usage says that work is blocked and that a cost is unknown, and gives a link and deletes data", async () => {
    const { url, ask, call } = await startServer({
      env: { BULLPEN_MODEL: "home-made", BULLPEN_TOKENS_PER_DAY: "10" },
      script: () => "Done.",
    });
    await ask("Trader", "Hello");
    const page = await open(`${url}/#/usage`);
    await page.getByRole("alert").getByText("New work is blocked").waitFor();
    await page.getByRole("link", { name: "Usage Blocked" }).waitFor();
    expect(await page.locator(".stat", { hasText: "Cost" }).locator(".figure").allInnerTexts()).toEqual([
      "Unknown",
      "Unknown",
    ]);
    await press(page, "Get a link");
    await page.getByText(`${url}/#link=`).waitFor();
    await expectAccessible(page);
    await screenshots(page, "usage-blocked");

    await press(page, "Delete my data");
    await page.getByLabel("to confirm").fill("yes");
    await page.keyboard.press("Enter");
    expect(await problemWith(page, "Type “operator” to confirm")).toBe("Type “operator”.");
    await page.keyboard.press("Control+A");
    await page.keyboard.type("operator\n");
    await page.getByRole("heading", { name: "Sign in" }).waitFor();
    expect((await call("ListTasks")).tasks).toEqual([]);
  });

  test("the keyboard alone signs in and works a dialog; a failed load recovers; a revoked key is sent out", async () => {
    const server = await startServer();
    const { key } = await keyFor(server, "ada");
    const page = await open(`${server.url}/#/usage`, { key: null });
    await page.locator("input:focus").waitFor();
    await page.route("**/api/GetUsage", (route) => route.abort());
    await page.keyboard.type(`${key}\n`);
    await page.getByRole("alert").getByText("not answering").waitFor();
    await screenshots(page, "usage-failing");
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
    await press(page, "Menu");
    await expectAccessible(page);
    await screenshots(page, "menu");
    expect(await page.evaluate(`document.querySelector("nav").scrollHeight`)).toBe(PHONE.viewport.height);
    const paths = await page.getByRole("navigation", { name: "Pages" }).getByRole("link").all();
    await press(page, "Close the menu");
    expect(paths.length).toBeGreaterThan(7);
    for (const link of paths) {
      await press(page, "Menu");
      const name = String(await link.getAttribute("href")).slice(2);
      await link.click();
      await page.locator(`nav [aria-current][href="#/${name}"]`).waitFor({ state: "attached" });
      await page.locator(".skeleton").first().waitFor({ state: "detached" });
      expect(await page.getByRole("alert").count(), name).toBe(0);
      expect(await page.evaluate(`document.querySelector("main").scrollWidth`), name).toBe(
        PHONE.viewport.width,
      );
      await screenshots(page, `demo-${name}`);
    }
    expect((await demo.kill("SIGINT")).code).toBe(0);
  });
});
