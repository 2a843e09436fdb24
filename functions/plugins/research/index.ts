// Searching the web, reading pages and keeping notes.
import {
  type Answer,
  type AnswerCheck,
  definePlugin,
  type FirstCall,
  isSourceReceipt,
  type RunningTask,
  type Tool,
  type ToolSource,
} from "../../lib.ts";
import { documents } from "../documents/index.ts";
import { noteActions, recallNotesTool, saveNoteTool } from "./note-tools.ts";
import { notebooks } from "./notes.ts";
import { pageReader } from "./page-reader.ts";
import { browserTools, fetchPage } from "./page-tools.ts";
import { searchService } from "./search.ts";
import { NOT_SEARCHED } from "./search-provider.ts";
import { searchNews, searchWeb } from "./search-tools.ts";

export { isBrowserAddress } from "./browser-setup.ts";
export { type SiteRule, siteRules } from "./site-rules.ts";

/** Searching and reading, for an agent that should not share the others' notes. */
export const readingTools: (Tool | ToolSource)[] = [searchWeb, searchNews, fetchPage, browserTools];

export const researchTools = [...readingTools, recallNotesTool, saveNoteTool];

/** Lets the sender of a question name its first search. */
export const firstSearch: FirstCall = {
  argument: "search",
  description: "If the task needs news: the company's name, to search for at once",
  call: (query) => [searchNews.name, { query, read: true }],
};

/** Small models assume that they cannot open a web address, unless the brief tells them that they can. */
export function researchBrief({ task }: { task: RunningTask }): string {
  return /https?:\/\//.test(task.message)
    ? "The message has a web address. Read it first, with fetch_page."
    : "";
}

/** Sends an answer back to the model if it called no tool, since the answer then rests on its memory. */
export const usedATool: AnswerCheck = {
  name: "research without a tool",
  objection: ({ toolsCalled }) =>
    toolsCalled.length
      ? undefined
      : "You have looked nothing up, and your memory is out of date. Reply with a function call.",
};

const TELLS_OF_FAILURE = /fail|error|quota|unavailable|limit|unable|cannot|could not|n't (?:search|check)/i;

/** Without this, an answer may pass off a failed search as a quiet day. */
function untoldSearchFailure({ text, toolsCalled, receipts, evidence }: Answer): string | undefined {
  const hasSearched = toolsCalled.some((name) => name === searchNews.name || name === searchWeb.name);
  if (!hasSearched || receipts.some(isSourceReceipt) || TELLS_OF_FAILURE.test(text)) return undefined;
  return evidence().some((one) => one.from === "tool" && one.text.includes(NOT_SEARCHED))
    ? 'Your search failed, so you do not know what it would have found. Begin your answer with "The search failed", say why, and give no source.'
    : undefined;
}

export const research = definePlugin({
  name: "research",
  plugins: [documents],
  hooks: { checkAnswer: untoldSearchFailure },
  actions: noteActions,
  collections: [notebooks],
  services: [searchService, pageReader],
  dashboard: new URL("./dashboard.tsx", import.meta.url),
  privacy: {
    stores: "The notes that the agents keep for you. Raw search results are erased when their task ends.",
    shares: "A search provider gets the agents' queries, and websites get their visits.",
  },
});
