import { LRUCache } from "lru-cache";
import { defineService, defineTool, report, sourceReceipt, type ToolSource, z } from "../../lib.ts";
import type { Document } from "../documents/index.ts";
import { pageReader, type WebPage } from "./page-reader.ts";
import { showPage } from "./page-view.ts";

/** Downloading and parsing have short limits of their own, so most of this is for waiting behind other reads. */
export const PAGE_TOOL_SECONDS = 900;

/**
 * What each task read lately, so that it reads on or asks again in the same text without fetching it again.
 * The document reader's cache bounds the memory, so this one does not keep a document alive.
 */
const recentPages = defineService({
  create: () => new LRUCache<string, Omit<WebPage, "document"> & { kept: WeakRef<Document> }>({ max: 1000 }),
});

const input = z.object({
  url: z.string().trim().max(2000).describe("The page's address"),
  query: z.string().trim().max(2000).optional().describe("What to find in a long text"),
  page: z.int().min(1).optional().describe("To read on: 2, 3 and so on"),
});

export const fetchPage = pageTool("read", {
  name: "fetch_page",
  description: "Reads a web page, PDF or filing. With a query, gives its best passages.",
});

export const browsePage = pageTool("browse", {
  name: "browse_page",
  description:
    "Reads a page in a browser that runs its scripts. It is slow: use it only where fetch_page missed the content.",
});

/** A model is offered the browser only where there is one. */
export const browserTools: ToolSource = {
  name: "browser",
  tools: (platform) => (platform.use(pageReader).browser ? [browsePage] : []),
};

function pageTool(method: "read" | "browse", naming: { name: string; description: string }) {
  return defineTool({
    ...naming,
    input,
    untrusted: true,
    meter: "pageReads",
    timeoutSeconds: PAGE_TOOL_SECONDS,
    async run({ url, query, page = 1 }, { use, signal, owner, taskId }) {
      const key = JSON.stringify([owner, taskId, method, url]);
      const recent = page > 1 || query ? use(recentPages).get(key) : undefined;
      const kept = recent?.kept.deref();
      const read =
        recent && kept ? { ...recent, document: kept } : await use(pageReader)[method](url, signal, owner);
      const { document, ...facts } = read;
      const text = await showPage(read, { query, page });
      use(recentPages).set(key, { ...facts, kept: new WeakRef(document) });
      return report(text, {
        receipts: [sourceReceipt({ url: read.url, title: document.title || read.url, read: true })],
      });
    },
  });
}
