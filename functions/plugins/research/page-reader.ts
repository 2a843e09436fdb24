import { BullpenError, defineService, type Platform } from "../../lib.ts";
import { type Document, type DocumentReader, documentReader } from "../documents/index.ts";
import { Browser } from "./browser.ts";
import { findBrowser } from "./browser-setup.ts";
import { Downloads, labelOf, requireSuccess } from "./downloads.ts";
import { type SiteRules, siteRules } from "./site-rules.ts";

/** A page with scripts and less text than this is assumed to get its content from those scripts. */
const SHELL_CHARACTERS = 200;

export interface WebPage {
  /** The address that answered, after redirects. */
  url: string;
  document: Document;
  /** The end of the page was not read. */
  truncated: boolean;
  /** Its scripts would probably add the text, but no browser ran them. */
  needsScripts: boolean;
}

export const hasText = ({ document }: WebPage) => document.pages.some(Boolean);

export class PageReader {
  readonly browser: Browser | undefined;
  readonly browserDescription: string;
  readonly #downloads: Downloads;
  readonly #documents: DocumentReader;
  readonly #rules: SiteRules;

  constructor(platform: Platform) {
    const { setup, description } = findBrowser(platform.env);
    this.browser = setup && new Browser(platform, setup);
    this.browserDescription = description;
    this.#downloads = new Downloads(platform);
    this.#documents = platform.use(documentReader);
    this.#rules = platform.use(siteRules);
  }

  /** Reads a page as it is served. One that is little but scripts goes to the browser, if there is one. */
  async read(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    const page = await this.#readAsServed(url, signal, owner);
    if (!page.needsScripts || !this.browser || this.#hasRules(page.url)) return page;
    return this.#render(this.browser, page.url, signal, owner).catch((error) => {
      // If the browser fails, the little text that the page was served with is still worth returning.
      if (signal.aborted || !hasText(page)) throw error;
      return page;
    });
  }

  /** Reads a page as a browser shows it. */
  async browse(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    if (!this.browser) throw new BullpenError("browser_unavailable", "This server has no browser.");
    // The browser cannot say why the guard refused an address, so the address and its redirects are tried here first.
    const final = await this.#downloads.finalUrl(url, { signal, owner });
    if (this.#hasRules(final)) return this.#readAsServed(final, signal, owner);
    return this.#render(this.browser, final, signal, owner);
  }

  async close(): Promise<void> {
    await Promise.all([this.#downloads.close(), this.browser?.close()]);
  }

  /** The browser would keep neither to such a site's headers nor to its rate. */
  #hasRules(url: string): boolean {
    return this.#rules.covers(new URL(url));
  }

  #readAsServed(url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    return this.#downloads.fetch(url, { signal, owner }, async (reply, turn) => {
      const label = labelOf(reply);
      const document = await this.#documents.read(reply.body, label, turn, owner);
      const isShort = !document.paged && document.pages.join("").length < SHELL_CHARACTERS;
      const needsScripts = isShort && /html/i.test(label.type ?? "") && reply.body.includes("<script");
      return { url: reply.url, document, truncated: document.truncated, needsScripts };
    });
  }

  async #render(browser: Browser, url: string, signal: AbortSignal, owner: string): Promise<WebPage> {
    const rendered = await browser.render(url, signal, owner);
    requireSuccess(rendered);
    const label = { type: "text/html; charset=utf-8" };
    const document = await this.#documents.read(Buffer.from(rendered.html), label, signal, owner);
    return { url: rendered.url, document, truncated: rendered.truncated, needsScripts: false };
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
