import {
  BullpenError,
  defineTool,
  inOneForm,
  report,
  sourceReceipt,
  type ToolContext,
  z,
} from "../../lib.ts";
import {
  bestPassages,
  type Document,
  FINANCIAL_GLOSSARY,
  splitText,
  withPageNumber,
} from "../documents/index.ts";
import { hasText, pageReader } from "./page-reader.ts";
import { PAGE_TOOL_SECONDS } from "./page-tools.ts";
import { searchService } from "./search.ts";
import type { SearchQuery, SearchResult } from "./search-provider.ts";

const PAGES_READ = 3;
const PASSAGES = { count: 3, characters: 2100, glossary: FINANCIAL_GLOSSARY };

// The schema requires `read`, because a model that may leave it out does, and then answers from the snippets.
const input = inOneForm(
  (given) => ({ ...given, read: given.read ?? false }),
  z.object({
    query: z.string().trim().min(1).describe("The company's name and the topic"),
    read: z.boolean().describe("True also reads the top pages"),
    freshness: z
      .enum(["month", "week", "day", "year"])
      .optional()
      .describe("Leave out, unless the message names a period"),
  }),
);

const searchTool = {
  input,
  untrusted: true,
  transient: true,
  meter: "searches",
  timeoutSeconds: PAGE_TOOL_SECONDS,
} as const;

export const searchNews = defineTool({
  ...searchTool,
  name: "search_news",
  description: "Searches news articles.",
  run: ({ read, ...query }, context) => search({ kind: "news", ...query }, read, context),
});

export const searchWeb = defineTool({
  ...searchTool,
  name: "search_web",
  description: "Searches the web.",
  run: ({ read, ...query }, context) => search({ kind: "web", ...query }, read, context),
});

async function search(query: SearchQuery, read: boolean, context: ToolContext) {
  const { dollars, ...answer } = await context.use(searchService).search(query, context.signal);
  const results = await Promise.all(
    answer.results.map((result, rank) =>
      read && rank < PAGES_READ ? withPassages(result, query, context) : result,
    ),
  );
  const isEmpty = results.length === 0 && !answer.summary;
  const note = isEmpty
    ? "The search ran and found no results. Try another tool, other words or a longer period."
    : undefined;
  const receipts = results.map((result) => sourceReceipt({ ...result, read: "passages" in result }));
  return report({ ...answer, results, note }, { receipts, dollars });
}

/** A page that cannot be read keeps its snippet, and says why. */
async function withPassages(result: SearchResult, { query }: SearchQuery, context: ToolContext) {
  if (context.take?.("pageReads") === false)
    return { ...result, not_read: "The task may read no more pages." };
  try {
    const page = await context.use(pageReader).read(result.url, context.signal, context.owner);
    if (!hasText(page)) return { ...result, not_read: "The page has no text." };
    const found = await bestPassages([page.document], query, PASSAGES);
    const passages = found.length > 0 ? found.map(withPageNumber) : [openingOf(page.document)];
    return { ...result, snippet: undefined, passages };
  } catch (error) {
    if (error instanceof BullpenError) return { ...result, not_read: error.message };
    throw error;
  }
}

/** Copied, because a slice would keep the whole page in memory. */
function openingOf({ pages }: Document): string {
  return structuredClone(splitText(pages.find(Boolean) ?? "", PASSAGES.characters)[0] ?? "");
}
