import { mkdtemp, readFile, rm, stat, writeFile } from "node:fs/promises";
import { tmpdir } from "node:os";
import { join } from "node:path";
import {
  BullpenError,
  clip,
  FairQueue,
  guardedWeb,
  McpClient,
  type Platform,
  startGuardProxy,
  z,
} from "../../lib.ts";
import { type BrowserSetup, serverConfig } from "./browser-setup.ts";

const MAX_DOWNLOAD_BYTES = 50 * 1024 * 1024;
const MAX_HTML_CHARACTERS = 2_000_000;
const MAX_NAVIGATIONS = 3;
const CALL_TIMEOUT_MS = 30_000;

/** Runs before the page's scripts. An open dialog would stop both them and the capture. */
const NO_DIALOGS = "window.alert = window.confirm = window.prompt = () => {};";

/** Runs in the page. It waits until the text has stopped changing, and longer while there is hardly any. */
const CAPTURE = `async () => {
  if (location.protocol === "chrome-error:") throw new Error("net::ERR_FAILED");
  const textLength = () => document.body?.innerText.length ?? 0;
  for (let ticks = 0, quiet = 0; ticks < 60 && quiet < (textLength() < 200 ? 40 : 6); ticks++) {
    const before = textLength();
    await new Promise((resolve) => setTimeout(resolve, 100));
    quiet = textLength() === before ? quiet + 1 : 0;
  }
  for (const node of document.querySelectorAll("script:not([type='application/ld+json']), style, svg")) node.remove();
  const html = document.documentElement.outerHTML;
  return {
    url: location.href,
    status: performance.getEntriesByType("navigation")[0]?.responseStatus || 200,
    html: html.slice(0, ${MAX_HTML_CHARACTERS}),
    truncated: html.length > ${MAX_HTML_CHARACTERS},
  };
}`;

const renderedSchema = z.object({
  url: z.url({ protocol: /^https?$/ }),
  status: z.int(),
  html: z.string(),
  truncated: z.boolean(),
});
type RenderedPage = z.infer<typeof renderedSchema>;

interface Session {
  call(tool: string, input: Record<string, unknown>): Promise<string>;
  /** Where the server may write. It is deleted afterwards. */
  folder: string;
  signal: AbortSignal;
}

/**
 * Renders pages with Playwright's MCP server. Each visit has a server, a browser context and a proxy
 * of its own, so nothing carries over between tasks. The model supplies an address and nothing else.
 */
export class Browser {
  readonly #platform: Platform;
  readonly #setup: BrowserSetup;
  /** Only one visit runs at a time, because a browser takes hundreds of megabytes. */
  readonly #queue = new FairQueue({ inAll: 1, perOwner: 1 });

  constructor(platform: Platform, setup: BrowserSetup) {
    this.#platform = platform;
    this.#setup = setup;
  }

  render(url: string, signal: AbortSignal, owner: string): Promise<RenderedPage> {
    return this.#queue.run(owner, signal, (turn) =>
      this.#withSession(turn, (session) => visit(session, url)),
    );
  }

  /** Starts the browser and stops it again. */
  check(): Promise<void> {
    return this.#withSession(new AbortController().signal, async () => {});
  }

  close(): Promise<void> {
    return this.#queue.close();
  }

  async #withSession<Result>(
    signal: AbortSignal,
    job: (session: Session) => Promise<Result>,
  ): Promise<Result> {
    await using cleanUp = new AsyncDisposableStack();
    const folder = await mkdtemp(join(tmpdir(), "bullpen-browser-"));
    cleanUp.defer(() => rm(folder, { recursive: true, force: true }));
    const proxy = await startGuardProxy(this.#platform.use(guardedWeb).guard, MAX_DOWNLOAD_BYTES);
    cleanUp.defer(proxy.close);
    const config = serverConfig(this.#setup, proxy.url, folder);
    await writeFile(join(folder, "config.json"), JSON.stringify(config));
    await writeFile(join(folder, "init.js"), NO_DIALOGS);

    const { command, args } = this.#setup.server;
    const address = {
      command,
      args: [...args, "--config", "config.json", "--init-script", "init.js"],
      cwd: folder,
    };
    const client = new McpClient({
      name: "playwright",
      address,
      fetch: this.#platform.fetch,
      timeoutMs: CALL_TIMEOUT_MS,
    });
    cleanUp.defer(() => client.close());
    const call: Session["call"] = (tool, input) =>
      client.callTool(tool, input, { repeatable: false, signal });

    await call("browser_navigate", { url: "about:blank" }).catch((error) => {
      signal.throwIfAborted();
      throw this.#cannotStart(error);
    });
    return await job({ call, folder, signal });
  }

  #cannotStart(error: unknown): BullpenError {
    const { browser, isRemote } = this.#setup;
    // Playwright's message repeats a remote browser's address, which may hold a key, so only a code is logged.
    const reason = isRemote
      ? /\bE[A-Z]{4,}\b|\b[45]\d\d [A-Z]\w+/.exec(String(error))?.[0]
      : clip(String(error), 2000);
    this.#platform.log.warn(
      { reason, browser: isRemote ? new URL(browser).host : browser },
      "browser did not start",
    );
    return new BullpenError(
      "browser_unavailable",
      "The browser did not start. The operator should check BULLPEN_BROWSER and the log.",
    );
  }
}

async function visit({ call, folder, signal }: Session, url: string): Promise<RenderedPage> {
  const filename = join(folder, "page.json");
  async function capture(navigationsLeft: number): Promise<void> {
    try {
      await call("browser_evaluate", { function: CAPTURE, filename });
    } catch (error) {
      // A script that moves on to another address ends the capture. The new page needs a moment to take over.
      if (navigationsLeft === 0 || !String(error).includes("navigation")) throw error;
      await call("browser_wait_for", { time: 0.3 });
      await capture(navigationsLeft - 1);
    }
  }
  try {
    await call("browser_navigate", { url });
    await capture(MAX_NAVIGATIONS);
    return await readCapture(filename);
  } catch (error) {
    signal.throwIfAborted();
    const reason = /net::ERR_\w{1,40}/.exec(String(error))?.[0] ?? "it did not finish loading";
    const message = `The browser could not read the page (${reason}). Try another source.`;
    throw new BullpenError("page_unavailable", message);
  }
}

/** The capture ran among the page's own scripts, so neither its size nor its shape is taken on trust. */
async function readCapture(file: string): Promise<RenderedPage> {
  if ((await stat(file)).size > MAX_HTML_CHARACTERS * 4) throw new Error("The capture is too large.");
  return renderedSchema.parse(JSON.parse(await readFile(file, "utf8")));
}
