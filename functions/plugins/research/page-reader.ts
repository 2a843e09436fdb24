import { MIMEType } from "node:util";
import {
  BullpenError,
  defineService,
  FairQueue,
  type GuardedReply,
  type GuardedWeb,
  guardedWeb,
  type Platform,
} from "../../lib.ts";
import type { Article, RawPage } from "./article.ts";
import { ArticleParser } from "./article-parser.ts";
import { Browser } from "./browser.ts";
import { findBrowser } from "./browser-setup.ts";

const DOWNLOAD = {
  maxBytes: 2 * 1024 * 1024,
  timeoutMs: 15_000,
  maxRedirects: 5,
  headers: {
    "user-agent": "Mozilla/5.0 (compatible; Bullpen)",
    accept: "text/html, application/xhtml+xml, text/plain;q=0.9, */*;q=0.5",
  },
};

/** A read counts from its download until it is parsed, so these limits bound the bytes in memory. */
const READS_AT_ONCE = { inAll: 32, perOwner: 16 };

/** A page with scripts and less text than this is assumed to get its content from those scripts. */
const SHELL_CHARACTERS = 200;

export interface WebPage extends Article {
  /** The address that answered, after redirects. */
  url: string;
  /** Its scripts would probably add the text, but no browser ran them. */
  needsScripts?: boolean;
}

export class PageReader {
  readonly browser: Browser | undefined;
  readonly browserDescription: string;
  readonly #web: GuardedWeb;
  readonly #parser: ArticleParser;
  readonly #reads = new FairQueue(READS_AT_ONCE);

  constructor(platform: Platform) {
    const { setup, description } = findBrowser(platform.env);
    this.browser = setup && new Browser(platform, setup);
    this.browserDescription = description;
    this.#web = platform.use(guardedWeb);
    this.#parser = new ArticleParser(platform.clock);
  }

  /**
   * Reads a page as it is served. One that is little but scripts goes to the browser, if there is one. A
   * slice of the text keeps all of it in memory, so copy any part that is kept.
   */
  async read(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    const page = await this.#reads.run(owner, signal, (turn) => this.#readAsServed(url, turn, owner));
    if (!page.needsScripts || !this.browser) return page;
    return this.#render(this.browser, page.url, signal, owner).catch((error) => {
      // If the browser fails, the little text that the page was served with is still worth returning.
      if (signal.aborted || !page.text) throw error;
      return page;
    });
  }

  /** Reads a page as a browser shows it. */
  async browse(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    if (!this.browser) throw new BullpenError("browser_unavailable", "This server has no browser.");
    // The browser cannot say why the guard refused an address, so the address and its redirects are tried here first.
    const reply = await this.#reads.run(owner, signal, (turn) =>
      this.#web.fetch(url, { ...DOWNLOAD, maxBytes: 0, signal: turn }),
    );
    return this.#render(this.browser, reply.url, signal, owner);
  }

  async close(): Promise<void> {
    await Promise.all([this.#reads.close(), this.#parser.close(), this.browser?.close()]);
  }

  async #readAsServed(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    const reply = await this.#web.fetch(url, { ...DOWNLOAD, signal });
    requireSuccess(reply);
    const raw = rawPageOf(reply);
    const page = pageOf(await this.#parser.parse(raw, signal, owner), reply);
    const needsScripts = raw.isHtml && page.text.length < SHELL_CHARACTERS && reply.body.includes("<script");
    return needsScripts ? { ...page, needsScripts } : page;
  }

  async #render(browser: Browser, url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    const rendered = await browser.render(url, signal, owner);
    requireSuccess(rendered);
    const raw = { bytes: Buffer.from(rendered.html), charset: "utf-8", isHtml: true };
    return pageOf(await this.#parser.parse(raw, signal, owner), rendered);
  }
}

export const pageReader = defineService({
  create: (platform) => new PageReader(platform),
  // A remote browser's address often holds a key.
  secrets: ["BULLPEN_BROWSER"],
  describe: ({ browserDescription }) => ({ Browser: browserDescription }),
  checks: ({ browser, browserDescription }) => ({
    async Browser() {
      await browser?.check();
      return browserDescription;
    },
  }),
  close: (reader) => reader.close(),
});

function pageOf(article: Article, { url, truncated }: { url: string; truncated: boolean }): WebPage {
  return { ...article, url, truncated: truncated || article.truncated };
}

function requireSuccess({ status, url }: { status: number; url: string }): void {
  if (status < 300) return;
  const message = `${new URL(url).host} answered with HTTP ${status}, so the page was not read. Try another source.`;
  throw new BullpenError("page_unavailable", message);
}

function rawPageOf({ headers, body }: GuardedReply): RawPage {
  const type = mediaTypeOf(headers.get("content-type") ?? "");
  if (type.type !== "text" && !/^(.+\+)?(json|xml)$/.test(type.subtype)) {
    const message = `Only HTML and text can be read, and this is ${type.essence.slice(0, 80)}. Try another source.`;
    throw new BullpenError("page_unreadable", message);
  }
  return {
    bytes: body,
    charset: type.params.get("charset") ?? undefined,
    isHtml: type.subtype.includes("html"),
  };
}

/** A page with no valid type is taken for HTML. */
function mediaTypeOf(header: string): MIMEType {
  try {
    return new MIMEType(header);
  } catch {
    return new MIMEType("text/html");
  }
}
