import { join } from "node:path";
import axe from "axe-core";
import { type Browser, type BrowserContextOptions, chromium, type Page } from "playwright-core";
import { afterAll, beforeAll, expect, onTestFinished } from "vitest";
import { TOKEN } from "../support/server.ts";

/** One Chromium for a suite. A test fails if its page throws, breaks the content policy or asks another host for anything. */
export function useBrowser(executablePath: string) {
  let browser: Browser;
  beforeAll(async () => {
    browser = await chromium.launch({ executablePath });
  });
  afterAll(() => browser.close());

  /** Signs in with the key first, unless it is null. */
  return async (
    address: string,
    { key = TOKEN, ...options }: BrowserContextOptions & { key?: string | null } = {},
  ) => {
    const { origin } = new URL(address);
    const context = await browser.newContext({
      reducedMotion: "reduce",
      timezoneId: "America/New_York",
      ...options,
    });
    const faults: string[] = [];
    onTestFinished(async () => {
      await context.close();
      expect(faults).toEqual([]);
    });
    context.on("request", (request) => {
      if (new URL(request.url()).origin !== origin) faults.push(`asked for ${request.url()}`);
    });
    context.on("weberror", (error) => faults.push(String(error.error().stack)));
    context.on("console", (message) => {
      if (message.type() === "error" && !message.text().startsWith("Failed to load resource"))
        faults.push(message.text());
    });
    if (key)
      await context.request.post(`${origin}/dashboard/sign-in`, { data: { key }, headers: { origin } });
    const page = await context.newPage();
    await page.goto(address);
    return page;
  };
}

export async function say(page: Page, message: string): Promise<void> {
  await page.getByRole("textbox", { name: "Message" }).fill(message);
  await page.keyboard.press("Enter");
}

export const visit = (page: Page, name: string) =>
  page.getByRole("navigation", { name: "Pages" }).getByRole("link", { name }).click();

export const press = (page: Page, name: string) => page.getByRole("button", { name, exact: true }).click();

export const card = (page: Page, name: string) => page.getByRole("region", { name, exact: true });

export const PHONE = { viewport: { width: 360, height: 740 }, hasTouch: true, isMobile: true };
/** Settings for a server that has no model to call. */
export const NO_MODEL = { OPENAI_API_KEY: "", OPENAI_BASE_URL: "" };
const DESKTOP = { width: 1280, height: 860 };

/** The sentence that a form shows beside a field. */
export const problemWith = (page: Page, label: string) =>
  page
    .locator(".field", { has: page.getByLabel(label, { exact: true }) })
    .getByRole("alert")
    .innerText();

/** Lets the server carry out an action, and loses its replies until the function that this gives is called. */
export async function loseReplies(page: Page, action: string, times?: number) {
  const address = `**/api/${action}`;
  await page.route(
    address,
    (route) =>
      route
        .fetch()
        .then(() => route.abort())
        .catch(() => {}),
    { times },
  );
  return () => page.unroute(address);
}

/** Has the page read its data again, as it does when its tab comes back. */
export const refresh = (page: Page) =>
  page.evaluate(`document.dispatchEvent(new Event("visibilitychange", { bubbles: true }))`);

async function useTheme(page: Page, colorScheme: "light" | "dark"): Promise<void> {
  await page.emulateMedia({ colorScheme });
  await page.locator(`html[data-theme=${colorScheme}]`).waitFor({ state: "attached" });
}

/** Fails on any serious or critical finding of axe-core in the page as it stands. */
export async function expectAccessible(page: Page): Promise<void> {
  if (!(await page.evaluate(`"axe" in window`))) await page.evaluate(axe.source);
  const { violations } = await page.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ["violations"], preload: false })`,
  );
  const serious = violations.filter(({ impact }) => impact === "serious" || impact === "critical");
  expect
    .soft(
      serious.flatMap(({ id, nodes }) => nodes.map((node) => `${id}: ${node.html} ${node.failureSummary}`)),
    )
    .toEqual([]);
}

/**
 * If `SCREENSHOTS` names a folder, saves the page there as a desktop and a phone show it, light and dark, and
 * runs axe-core on each. Otherwise it does nothing.
 */
export async function screenshots(page: Page, name: string): Promise<void> {
  const folder = process.env.SCREENSHOTS;
  if (!folder) return;
  const before = page.viewportSize() ?? DESKTOP;
  for (const [device, size] of Object.entries({ desktop: DESKTOP, phone: PHONE.viewport })) {
    await page.setViewportSize(size);
    // The page scrolls inside its window, so the window grows to show all of it.
    const hidden = await page.evaluate<number>(
      `(({ scrollHeight, clientHeight }) => scrollHeight - clientHeight)(document.querySelector("main"))`,
    );
    await page.setViewportSize({ ...size, height: size.height + Math.min(hidden, 2000) });
    for (const theme of ["dark", "light"] as const) {
      await useTheme(page, theme);
      await page.screenshot({ path: join(folder, `${name}-${device}-${theme}.png`), caret: "initial" });
      await expectAccessible(page);
    }
  }
  await page.setViewportSize(before);
}
