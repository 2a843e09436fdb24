import { LRUCache } from "lru-cache";
import {
  BullpenError,
  defineService,
  defineTool,
  lines,
  report,
  sourceReceipt,
  type ToolSource,
  z,
} from "../../lib.ts";
import { pageReader, type WebPage } from "./page-reader.ts";
import { splitText } from "./passages.ts";

const PAGE_CHARACTERS = 10_000;
/** Downloading and parsing have short limits of their own, so most of this is for waiting behind other reads. */
export const PAGE_TOOL_SECONDS = 900;
/** This holds four of the longest pages, or some hundreds of usual ones. */
const CACHE_CHARACTERS = 8 * 1024 * 1024;

/** Long pages that were read lately, so that a task reads on in the same text without fetching it again. */
const recentPages = defineService({
  create: () =>
    new LRUCache<string, WebPage>({ maxSize: CACHE_CHARACTERS, sizeCalculation: ({ text }) => text.length }),
});

const input = z.object({
  url: z.string().trim().max(2000).describe("The page's address"),
  page: z.int().min(1).optional().describe("For the rest of a long text: 2, 3 and so on"),
});

export const fetchPage = pageTool("read", {
  name: "fetch_page",
  description: "Reads the text of a web page, with its title and date.",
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
    async run({ url, page = 1 }, { use, signal, owner, taskId }) {
      const key = JSON.stringify([owner, taskId, method, url]);
      const read =
        (page > 1 && use(recentPages).get(key)) || (await use(pageReader)[method](url, signal, owner));
      if (read.text.length > PAGE_CHARACTERS) use(recentPages).set(key, read);
      return showPage(read, page);
    },
  });
}

function showPage({ url, title, date, text, truncated, needsScripts }: WebPage, number: number) {
  const notices = [
    truncated && "The page is too large to read in full, so its end was cut.",
    needsScripts && "It seems to need scripts, and no browser was able to run them.",
  ].filter(Boolean);
  if (!text) {
    const message = ["The page has no text to read.", ...notices, "Try another source."].join(" ");
    throw new BullpenError("page_empty", message);
  }
  const pages = splitText(text, PAGE_CHARACTERS);
  if (number > pages.length) {
    throw new BullpenError("bad_arguments", `page: the text ends at page ${pages.length}.`);
  }
  const next = number < pages.length ? ` Ask for page ${number + 1} to read on.` : "";
  const heading = lines(
    title && `Title: ${title}`,
    `URL: ${url}`,
    `Published: ${date ?? "not stated"}`,
    pages.length > 1 && `Page ${number} of ${pages.length}.${next}`,
    ...notices,
  );
  // The part is copied, because a slice would keep the whole text in memory for as long as the task keeps it.
  const part = structuredClone(pages[number - 1]);
  return report(`${heading}\n\n${part}`, { receipts: [sourceReceipt({ url, title: title || url })] });
}
