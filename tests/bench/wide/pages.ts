import { type Browser, chromium, type Page } from "playwright-core";
import { findChromium } from "../../../functions/plugins/research/browser-setup.ts";
import { elapsedMs, median, rounded, sized } from "../measure.ts";
import type { World, Worlds } from "./world.ts";

const LOADS = sized(3, 1);
const DRAWN = `document.querySelector("main h1") && !document.querySelector('[aria-label="Loading"]')`;

async function signIn(browser: Browser, { url, env }: World): Promise<Page> {
  const page = await browser.newPage();
  await page.request.post(`${url}/dashboard/sign-in`, {
    data: { key: env.BULLPEN_TOKEN },
    headers: { origin: url },
  });
  return page;
}

/** From a blank tab until nothing on the page is still loading. */
async function load(page: Page, { url, server }: World, path: string) {
  await page.goto("about:blank");
  let drawnMs = 0;
  const cpuMs = await server.cpuMsOf(async () => {
    drawnMs = await elapsedMs(async () => {
      await page.goto(`${url}/${path}`, { waitUntil: "commit" });
      const nextFrame = `new Promise((done) => requestAnimationFrame(() => setTimeout(() => done(Boolean(${DRAWN})))))`;
      while (!(await page.evaluate(nextFrame)));
    });
  });
  const [problem] = await page.getByRole("alert").allTextContents();
  if (problem) throw new Error(`${path} shows: ${problem}`);
  return { drawnMs, cpuMs, elements: await page.locator("main *").count() };
}

/** Every page that the menu links to, and one run's. */
export async function timePages(worlds: Worlds): Promise<void> {
  const executablePath = process.env.BULLPEN_TEST_CHROMIUM ?? findChromium(process.env);
  if (!executablePath) throw new Error("The pages need Chromium on PATH, or BULLPEN_TEST_CHROMIUM.");
  await using browser = await chromium.launch({ executablePath });
  const tabs = { small: await signIn(browser, worlds.small), large: await signIn(browser, worlds.large) };
  await load(tabs.small, worlds.small, "");
  const links = await tabs.small.locator("nav .menu-group a").all();
  const paths = await Promise.all(links.map(async (link) => (await link.getAttribute("href"))!));
  if (!paths.length) throw new Error("The menu has no links.");

  const rows = [];
  for (const path of [...paths, "#/runs?id="]) {
    const row: Record<string, string | number> = { page: path };
    for (const size of ["small", "large"] as const) {
      const id = path.endsWith("=") ? (await worlds[size].rest("ListTasks")).tasks[0].task_id : "";
      const loads = [];
      for (let round = 0; round < LOADS; round++) loads.push(await load(tabs[size], worlds[size], path + id));
      row[`${size}, ms`] = rounded(median(loads.map(({ drawnMs }) => drawnMs)), 0);
      row[`${size}, server CPU ms`] = rounded(median(loads.map(({ cpuMs }) => cpuMs)), 0);
      row[`${size}, elements`] = loads[0]!.elements;
    }
    rows.push(row);
  }
  console.log("Dashboard pages in Chromium, from a blank tab until nothing is loading.");
  console.table(rows);
}
