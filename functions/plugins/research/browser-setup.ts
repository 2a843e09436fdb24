import { existsSync } from "node:fs";
import { createRequire } from "node:module";
import { delimiter, dirname, extname, join } from "node:path";
import { BullpenError, type Environment, readSettings, z } from "../../lib.ts";

const CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome"];
const RELAY = join(import.meta.dirname, `browser-relay${extname(import.meta.filename)}`);

/** Chromium refuses to start as root with its sandbox on. */
const isRoot = process.getuid?.() === 0;

export interface BrowserSetup {
  /** Starts Playwright's MCP server. */
  server: { command: string; args: string[] };
  /** Chromium's path, or a remote browser's DevTools address, which may hold a key. */
  browser: string;
  isRemote: boolean;
}

export function findChromium(env: Environment): string | undefined {
  return findOnPath(env, CHROMIUM_NAMES);
}

export const isBrowserAddress = (text: string) => /^(ws|http)s?:\/\//.test(text) && URL.canParse(text);

/** Finds the browser to use, if any, and describes it for start-up. It throws if one that is set is missing. */
export function findBrowser(env: Environment): { setup?: BrowserSetup; description: string } {
  const { BULLPEN_BROWSER: chosen } = readSettings(env, { BULLPEN_BROWSER: z.string().optional() });
  if (chosen === "off") return { description: "off, by BULLPEN_BROWSER" };
  const isRemote = chosen !== undefined && isBrowserAddress(chosen);
  if (chosen && !isRemote && !existsSync(chosen)) {
    throw new BullpenError(
      "bad_setting",
      "BULLPEN_BROWSER: give off, the path of Chromium, or a remote browser's ws:// or http:// address.",
    );
  }
  const browser = chosen ?? findChromium(env);
  if (!browser)
    return { description: "off; install Chromium or set BULLPEN_BROWSER to read pages that need scripts" };
  const server = findServer(env);
  if (!server) {
    const advice = "run npm install @playwright/mcp to use the browser";
    if (chosen) throw new BullpenError("bad_setting", `BULLPEN_BROWSER: ${advice}.`);
    return { description: `off; ${advice}` };
  }
  const local = isRoot ? `${browser}, without its sandbox since this process is root` : browser;
  return {
    setup: { server, browser, isRemote },
    description: isRemote ? `remote, at ${new URL(browser).host}` : local,
  };
}

/** The configuration of Playwright's MCP server for one visit, whose only way out is the proxy. */
export function serverConfig({ browser, isRemote }: BrowserSetup, proxyUrl: string, folder: string): object {
  const launchOptions = {
    executablePath: browser,
    headless: true,
    chromiumSandbox: !isRoot,
    args: [
      // The proxy resolves the page's names. Chromium's own background traffic then finds no host.
      "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
      // QUIC and WebRTC use UDP, which would bypass the proxy.
      "--disable-quic",
      "--webrtc-ip-handling-policy=disable_non_proxied_udp",
    ],
  };
  return {
    browser: {
      browserName: "chromium",
      isolated: true,
      ...(isRemote ? { cdpEndpoint: browser, initPage: [RELAY] } : { launchOptions }),
      contextOptions: {
        // Chromium would otherwise go straight to loopback and link-local addresses.
        proxy: { server: proxyUrl, bypass: "<-loopback>" },
        acceptDownloads: false,
        serviceWorkers: "block",
      },
    },
    outputDir: folder,
    webmcp: false,
    codegen: "none",
    snapshot: { mode: "none" },
    timeouts: { navigation: 20_000, settle: 0 },
  };
}

function findServer(env: Environment): BrowserSetup["server"] | undefined {
  try {
    const manifest = createRequire(import.meta.url).resolve("@playwright/mcp/package.json");
    return { command: process.execPath, args: [join(dirname(manifest), "cli.js")] };
  } catch {
    const command = findOnPath(env, ["playwright-mcp"]);
    return command ? { command, args: [] } : undefined;
  }
}

function findOnPath(env: Environment, names: readonly string[]): string | undefined {
  const folders = (env.PATH ?? "").split(delimiter).filter(Boolean);
  return folders.flatMap((folder) => names.map((name) => join(folder, name))).find(existsSync);
}
