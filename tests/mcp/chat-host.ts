import { join } from "node:path";
import axe from "axe-core";
import { buildSync } from "esbuild";
import type { Frame } from "playwright-core";
import { expect } from "vitest";
import type { useBrowser } from "../dashboard/browser.ts";
import { loopbackServer } from "../support/loopback.ts";
import type { connectMcp } from "../support/mcp-clients.ts";

const ALL_CAPABILITIES = { serverTools: {}, openLinks: {}, updateModelContext: { text: {} }, message: {} };

interface Showing {
  /** In place of calling the tool, as when a chat is opened again. With null, the call is still under way. */
  result?: object | null;
  sandbox?: string;
  capabilities?: object;
}

/** A chat in Chromium that shows each tool's card, and passes the card's calls to a real MCP client. */
export async function openChat(
  open: ReturnType<typeof useBrowser>,
  mcp: Awaited<ReturnType<typeof connectMcp>>,
) {
  const entryPoints = [join(import.meta.dirname, "host-page.tsx")];
  const script = buildSync({ entryPoints, bundle: true, write: false }).outputFiles[0]!.text;
  const site = await loopbackServer((request, response) =>
    request.url === "/host.js"
      ? response.setHeader("content-type", "text/javascript; charset=utf-8").end(script)
      : response
          .setHeader("content-type", "text/html")
          .end('<body style="margin:0"><script src="host.js"></script>'),
  );
  const page = await open(site.url, { key: null });
  const asked: Record<"call" | "link" | "note" | "message", any[]> = {
    call: [],
    link: [],
    note: [],
    message: [],
  };
  const host = { opensLinks: true };
  await page.exposeFunction("fromCard", (kind: keyof typeof asked, params: any) => {
    asked[kind].push(params);
    if (kind === "call") return mcp.client.callTool(params);
    return kind === "link" ? { isError: !host.opensLinks } : {};
  });
  const toCard = (method: string, params: object) =>
    page.evaluate(`bridges.at(-1).${method}(${JSON.stringify(params)})`);

  async function show(name: string, input: object = {}, showing: Showing = {}) {
    const { sandbox = "allow-scripts", capabilities = ALL_CAPABILITIES } = showing;
    const { result = await mcp.result(name, input) } = showing;
    const uri = mcp.tools.find((tool) => tool.name === name)._meta.ui.resourceUri;
    const [{ text }] = (await mcp.client.readResource({ uri })).contents;
    await page.evaluate(`addCard(...${JSON.stringify([text, sandbox, capabilities])})`);
    await toCard("sendToolInput", { arguments: input });
    if (result) await toCard("sendToolResult", result);
    const element = await page.locator("iframe").last().elementHandle();
    // A browser holds back the drawing of a frame that is out of sight.
    await element!.scrollIntoViewIfNeeded();
    return { card: (await element!.contentFrame())!, result, reply: result?.structuredContent };
  }

  /** Runs axe-core on the last card. If `SCREENSHOTS` names a folder, does so in every look, and saves each. */
  async function inspect(card: Frame, name: string): Promise<void> {
    await expectAccessible(card);
    const folder = process.env.SCREENSHOTS;
    if (!folder) return;
    for (const width of [360, 720]) {
      for (const theme of ["dark", "light"]) {
        await page.setViewportSize({ width, height: 2000 });
        await toCard("setHostContext", { theme });
        await card.locator(`html[data-theme=${theme}]`).waitFor();
        await expectFitted(card);
        await page
          .locator("iframe")
          .last()
          .screenshot({ path: join(folder, `${name}-${width}-${theme}.png`) });
        await expectAccessible(card);
      }
    }
  }
  return { page, host, asked, show, toCard, inspect };
}

/** The host has given the card the height that it asked for, and nothing in it is too wide. */
export const expectFitted = (card: Frame) =>
  expect
    .poll(
      () =>
        card.evaluate(
          `[Math.ceil(document.body.getBoundingClientRect().height) - innerHeight, document.body.scrollWidth - innerWidth]`,
        ),
      { timeout: 10_000 },
    )
    .toEqual([0, 0]);

async function expectAccessible(card: Frame): Promise<void> {
  if (!(await card.evaluate(`"axe" in window`))) await card.evaluate(axe.source);
  const { violations } = await card.evaluate<axe.AxeResults>(
    `axe.run({ resultTypes: ["violations"], preload: false })`,
  );
  expect(violations.filter(({ impact }) => impact === "serious" || impact === "critical")).toEqual([]);
}
