// Loaded by Playwright's MCP server, in its own process, for each page of a remote browser.
import type { Page } from "playwright-core";

const UNREAD = new Set(["image", "media", "font"]);

/**
 * A remote browser cannot reach the guard's proxy on this machine's loopback, which leaves its pages
 * with no network. So their requests are made from here, through that proxy, and the replies handed over.
 */
export default async function relayRequests({ page }: { page: Page }): Promise<void> {
  // WebRTC needs no proxy, and a remote browser's flags are not ours to set.
  await page
    .context()
    .addInitScript("delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;");
  await page.route("**/*", async (route) => {
    try {
      if (UNREAD.has(route.request().resourceType())) await route.abort();
      else await route.fulfill({ response: await route.fetch({ maxRedirects: 5 }) });
    } catch {
      await route.abort().catch(() => {});
    }
  });
}
