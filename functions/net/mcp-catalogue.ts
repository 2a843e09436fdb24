import type { Client } from "@modelcontextprotocol/sdk/client/index.js";
import type { Tool } from "@modelcontextprotocol/sdk/types.js";

const MAX_LIST_PAGES = 20;

export type McpTool = Tool;

/** What a server offers. A resource's address may be a template, such as `notes://{name}`. */
export interface McpCatalogue {
  tools: McpTool[];
  resources: { uri: string; description: string }[];
}

export async function readCatalogue(client: Client, options: { timeout: number }): Promise<McpCatalogue> {
  const offers = client.getServerCapabilities();
  const [tools, fixed, templates] = await Promise.all([
    offers?.tools ? allPages((page) => client.listTools(page, options)) : [],
    // Many servers with resources answer only one of the two lists.
    offers?.resources ? allPages((page) => client.listResources(page, options)).catch(() => []) : [],
    offers?.resources ? allPages((page) => client.listResourceTemplates(page, options)).catch(() => []) : [],
  ]);
  const resources = [
    ...templates.flatMap((page) => page.resourceTemplates.map((one) => ({ ...one, uri: one.uriTemplate }))),
    ...fixed.flatMap((page) => page.resources),
  ];
  return {
    tools: tools.flatMap((page) => page.tools),
    resources: resources.map(({ uri, name, description }) => ({ uri, description: description ?? name })),
  };
}

async function allPages<Page extends { nextCursor?: string }>(
  list: (params: { cursor?: string }) => Promise<Page>,
): Promise<Page[]> {
  const pages = [await list({})];
  for (let cursor = pages[0]?.nextCursor; cursor && pages.length < MAX_LIST_PAGES; ) {
    pages.push(await list({ cursor }));
    cursor = pages.at(-1)?.nextCursor;
  }
  return pages;
}
