// Makes the tools of an OpenAPI document. Load this on first use.
import { mistake } from "../../core/definitions.ts";
import { BullpenError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { clip } from "../../core/text.ts";
import type { Tool } from "../../engine/tool.ts";
import type { Platform } from "../../platform.ts";
import { Credentials } from "../credentials.ts";
import { Offers, type OutsideTool, timeoutMsOf, Unusable, withAllowedCharacters } from "../source.ts";
import { checkerOf } from "./check.ts";
import type { ApiSettings } from "./config.ts";
import { type OpenApiDocument, readDocument } from "./document.ts";
import {
  type ListedOperation,
  listOperations,
  type Operation,
  type Parameter,
  type Signature,
  signatureOf,
} from "./operations.ts";
import { requestFor, type Target } from "./request.ts";
import { type Api, callApi, exchange, isRead } from "./send.ts";

/** OpenAI takes no more tools than this in a request. */
const MAX_TOOLS = 128;
const MAX_DESCRIPTION_LENGTH = 900;
const MAX_DOCUMENT_BYTES = 64 * 1024 * 1024;

export async function loadTools(settings: ApiSettings, { env, fetch, log }: Platform): Promise<Tool[]> {
  const { config, spec, headers, query } = settings;
  const { name, prefix = "", externalRefs = false, secrets = [] } = config;
  const api = { title: `The API ${name}`, fetch, timeoutMs: timeoutMsOf(config) };
  const title = `The OpenAPI document of ${name}`;
  const download = (url: URL) => downloadPart({ ...api, title }, settings, url);
  const document = await readDocument(spec, { title, externalRefs, download });

  const operations = listOperations(document, (path, error) => {
    log.warn({ source: name, path, reason: error.message }, "a path was left out");
  });
  const credentials = new Credentials({ ...headers, ...query }, env, [...secrets, ...keyNamesIn(document)]);
  const offers = new Offers<Operation>(api.title, config, credentials, log);
  const chosen = offers.choose(operations) as ListedOperation[];
  if (chosen.length > MAX_TOOLS)
    throw mistake(
      `${api.title} has ${chosen.length} operations, and a model takes at most ${MAX_TOOLS}. Choose a few with the option tools.`,
    );

  const byPlainName = Map.groupBy(chosen, (operation) => withAllowedCharacters(operation.name));
  const tools = offers.toTools(chosen, (operation) => {
    const plainName = withAllowedCharacters(operation.name);
    const shownName = prefix + (byPlainName.get(plainName)?.length === 1 ? plainName : operation.name);
    return { ...operationTool(api, settings, document, operation), shownName };
  });
  if (tools.length === 0 && !config.tools)
    throw mistake(`${title} has no operation that can be used. The log says why any were left out.`);
  return tools;
}

function operationTool(
  api: Api,
  settings: ApiSettings,
  document: OpenApiDocument,
  operation: ListedOperation,
): OutsideTool {
  const { method, path, definition } = operation;
  const { headers, query } = settings;
  const fixedHeaders = new Headers(headers);
  const isFixed = ({ in: place, name }: Parameter) =>
    place === "query"
      ? Object.hasOwn(query, name)
      : place !== "path" && fixedHeaders.has(place === "cookie" ? place : headerName(name));
  const signature = signatureOf(operation, document.follow, isFixed);
  const target = { base: settings.url ?? serverOf(api, settings, document, operation), headers, query };
  const words = new Set(
    [definition.summary, definition.description].filter((text) => typeof text === "string"),
  );
  return {
    description: clip([...words].join("\n").trim(), MAX_DESCRIPTION_LENGTH) || `${method} ${path}`,
    arguments: signature.arguments,
    check: checkerOf(path, signature),
    repeatable: isRead(method),
    call: sender(api, { method, path }, signature, target),
  };
}

/** A function of its own, so that a tool does not keep the whole document in memory. */
function sender(
  api: Api,
  route: Pick<Operation, "method" | "path">,
  signature: Signature,
  target: Target,
): OutsideTool["call"] {
  return (input, { key, signal }) => {
    const request = requestFor(route, signature, target, input);
    if (signature.idempotencyHeader) request.headers.set(signature.idempotencyHeader, key);
    return callApi(api, request, signal);
  };
}

function headerName(name: string): string {
  if (/^[\w!#$%&'*+.^`|~-]+$/.test(name)) return name;
  throw new Unusable(`"${name}" is not a valid name for a header`);
}

/** The first server that the document gives for the operation, with its variables at their defaults. */
function serverOf(
  { title }: Api,
  { spec }: ApiSettings,
  { root }: OpenApiDocument,
  operation: ListedOperation,
): URL {
  const [server] = [operation.definition, operation.pathItem, root].flatMap(({ servers }) => servers ?? []);
  const { url = "/", variables } = Object(server);
  const address = String(url).replace(/\{([^}]+)\}/g, (whole, name) => variables?.[name]?.default ?? whole);
  const base = URL.parse(address, spec instanceof URL ? spec.href : undefined);
  if (base && /^https?:$/.test(base.protocol) && !address.includes("{")) return base;
  throw mistake(`${title} has no full address in its document. Give one in the option url.`);
}

/** The names of the headers and query parameters that the document says hold a key. */
function keyNamesIn({ root }: OpenApiDocument): string[] {
  const schemes = Object.values(Object(Object(root.components).securitySchemes));
  return schemes.flatMap((scheme) =>
    isObject(scheme) && scheme.type === "apiKey" ? String(scheme.name) : [],
  );
}

/** The document gets the API's headers only from the API's own origin, and then no redirect is followed. */
async function downloadPart(api: Api, settings: ApiSettings, url: URL): Promise<Buffer> {
  const headers = new Headers(url.origin === settings.url?.origin ? settings.headers : {});
  const redirect = url === settings.spec && [...headers].length === 0 ? "follow" : "manual";
  const { status, body, truncated } = await exchange(
    api,
    { url, method: "GET", headers, redirect },
    { maxBytes: MAX_DOCUMENT_BYTES },
  );
  if (truncated) throw mistake(`${api.title} is larger than 64 MB.`);
  if (status < 300) return body;
  throw new BullpenError("api_unavailable", `${api.title} could not be fetched (HTTP ${status}).`, {
    retryable: status >= 500,
  });
}
