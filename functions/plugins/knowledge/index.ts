// Gives an agent with a `knowledge` folder the tool that searches it.
import { resolve } from "node:path";
import { fileURLToPath } from "node:url";
import {
  definePlugin,
  defineService,
  defineTool,
  firstFew,
  lines,
  report,
  sourceReceipt,
  type ToolSource,
  z,
} from "../../lib.ts";
import { bestPassages, documents, unreadable } from "../documents/index.ts";
import { KnowledgeFolder, type Shelf } from "./folder.ts";

const NAMED_FILES = 20;

function knowledgeOf(agentName: string, folder: string | URL): ToolSource {
  const path = folder instanceof URL ? fileURLToPath(folder) : resolve(folder);
  const service = defineService({
    create: (platform) => new KnowledgeFolder(path, platform),
    checks: (knowledge) => ({ [`Knowledge of ${agentName}`]: async () => health(await knowledge.read()) }),
  });
  const search = defineTool({
    name: "search_knowledge",
    description: "Searches your own documents. Answer from the passages, and name the file of each.",
    input: z.object({
      query: z.string().trim().min(1).max(2000).describe("Words that the passage would have"),
    }),
    timeoutSeconds: 600,
    run: async ({ query }, { use }) => searchShelf(await use(service).read(), query),
  });
  return { name: "knowledge", service, tools: () => [search] };
}

async function searchShelf({ documents, unread }: Shelf, query: string) {
  const passages = await bestPassages(
    documents.map(({ document }) => document),
    query,
  );
  const found = passages.map(({ document, page, text }) => {
    const name = documents[document]?.name ?? "";
    const address = name.split("/").map(encodeURIComponent).join("/");
    return page
      ? { text, url: `knowledge:${address}#page=${page}`, title: `${name}, page ${page}` }
      : { text, url: `knowledge:${address}`, title: name };
  });
  const result = lines(
    found.map(({ title, text }) => `[${title}]\n${text}`).join("\n\n") ||
      `No passage has those words. Try others. The files are: ${someNames(documents)}.`,
    unread.length > 0 && `\nThese files could not be read, and were not searched: ${someNames(unread)}.`,
  );
  return report(result, { receipts: found.map(sourceReceipt) });
}

function someNames(files: readonly { name: string }[]): string {
  const names = files.map(({ name }) => name);
  return firstFew(names, NAMED_FILES) || "none";
}

function health({ documents, unread }: Shelf): string {
  const faults = unread.map(({ name, reason }) => `${name}: ${reason}`);
  if (faults.length || !documents.length)
    throw unreadable(faults.join(" ") || "The folder has no documents.");
  return `${documents.length} ${documents.length === 1 ? "document" : "documents"} read`;
}

export const knowledge = definePlugin({
  name: "knowledge",
  plugins: [documents],
  tools: (agent) => (agent.knowledge ? [knowledgeOf(agent.name, agent.knowledge)] : []),
});
