// Loaded by Playwright's MCP server, in its own process, for each page of a remote browser.
import type { Page } from "playwright-core";

const BLOCKED_RESOURCES = new Set(["image", "media", "font"]);

/**
 * A remote browser cannot reach the guard's proxy on this machine's loopback, which leaves its pages
 * with no network. So their requests are made from here, through that proxy, and the replies handed over.
 */
export default async function relayRequests({ page }: { page: Page }): Promise<void> {
  // WebRTC would bypass the proxy, and a remote browser cannot be started with the flag that prevents that.
  await page
    .context()
    .addInitScript("delete window.RTCPeerConnection; delete window.webkitRTCPeerConnection;");
  await page.route("**/*", async (route) => {
    try {
      if (BLOCKED_RESOURCES.has(route.request().resourceType())) await route.abort();
      else await route.fulfill({ response: await route.fetch({ maxRedirects: 5 }) });
    } catch {
      await route.abort().catch(() => {});
    }
  });
}
