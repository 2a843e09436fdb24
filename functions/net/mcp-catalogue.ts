import { z } from "zod";

const MAX_LIST_PAGES = 20;

const optionalText = z.string().optional().catch(undefined);
const hint = z.boolean().optional().catch(undefined);
const table = z.record(z.string(), z.unknown());

/** Only a name is required, so that one malformed tool does not cost an agent the others. */
const listedTool = z.looseObject({
  name: z.string().min(1),
  title: optionalText,
  description: optionalText,
  inputSchema: table.optional().catch(undefined),
  annotations: z
    .looseObject({ readOnlyHint: hint, idempotentHint: hint, destructiveHint: hint, openWorldHint: hint })
    .optional()
    .catch(undefined),
  execution: z.looseObject({ taskSupport: optionalText }).optional().catch(undefined),
});

export type McpTool = z.infer<typeof listedTool> & {
  inputSchema: z.infer<typeof table>;
  /** Why it cannot be called. */
  fault?: string | undefined;
};

const listedResource = z.object({
  uri: optionalText,
  uriTemplate: optionalText,
  name: optionalText,
  description: optionalText,
});

/** What a server offers. A resource's address may be a template, such as `notes://{name}`. */
export interface McpCatalogue {
  tools: McpTool[];
  resources: { uri: string; description: string }[];
}

type List = (method: string, params: { cursor?: string }) => Promise<Record<string, unknown>>;

export async function readCatalogue(
  list: List,
  offers: { tools?: object; resources?: object } = {},
): Promise<McpCatalogue> {
  // Many servers with resources answer only one of the two lists.
  const resourcesIn = (method: string, field: string) =>
    offers.resources ? allItems(list, method, field, listedResource).catch(() => []) : [];
  const [tools, ...resources] = await Promise.all([
    offers.tools ? allItems(list, "tools/list", "tools", listedTool) : [],
    resourcesIn("resources/templates/list", "resourceTemplates"),
    resourcesIn("resources/list", "resources"),
  ]);
  return {
    tools: [...new Map(tools.map((tool) => [tool.name, withFault(tool)])).values()],
    resources: resources
      .flat()
      .flatMap(({ uriTemplate, uri = uriTemplate, name = "", description = name }) =>
        uri ? { uri, description } : [],
      ),
  };
}

function withFault(tool: z.infer<typeof listedTool>): McpTool {
  const { inputSchema, execution } = tool;
  if (!inputSchema || ![inputSchema.type ?? "object"].flat().includes("object"))
    return { ...tool, inputSchema: inputSchema ?? {}, fault: "its input schema is not an object" };
  const fault = execution?.taskSupport === "required" ? "it runs only as an MCP task" : undefined;
  return { ...tool, inputSchema, fault };
}

async function allItems<Item>(
  list: List,
  method: string,
  field: string,
  item: z.ZodType<Item>,
): Promise<Item[]> {
  const items: Item[] = [];
  let cursor: string | undefined;
  for (let pages = 0; pages < MAX_LIST_PAGES && (cursor || pages === 0); pages++) {
    const page = await list(method, cursor ? { cursor } : {});
    items.push(...[page[field]].flat().flatMap((one) => item.safeParse(one).data ?? []));
    cursor = optionalText.parse(page.nextCursor);
  }
  return items;
}
