import { mkdirSync, writeFileSync } from "node:fs";
import { createServer } from "node:http";
import { join } from "node:path";
import { Client, StreamableHTTPClientTransport } from "@modelcontextprotocol/client";
import { startModelStandIn } from "../../../functions/demo/model-stand-in.ts";
import { startSecStandIn } from "../../../functions/demo/sec-stand-in.ts";
import { startWebStandIn } from "../../../functions/demo/web-stand-in.ts";
import { listenOnLoopback } from "../../../functions/net/loopback.ts";
import { benchEnv } from "../bullpen-setup.ts";
import { scratch } from "../measure.ts";
import { startDesk } from "../stage.ts";
import { DAYS } from "./history.ts";
import { company, prose, ticker } from "./samples.ts";
import { ROUNDS, SCALES, type Scale } from "./scales.ts";
import { wideScript } from "./script.ts";

export const HEAP_CAP_MB = 256;
export const CLIENT_INFO = { name: "bench", version: "1" };

/** Stand-ins for all that is outside: the model, search, the SEC, and a webhook that takes anything. */
export async function startOutside(stack: AsyncDisposableStack) {
  const model = await startModelStandIn((turn) => {
    model.turns.length = 0;
    return wideScript(turn);
  });
  const web = await startWebStandIn();
  const sec = await startSecStandIn();
  const hook = createServer((request, response) => request.resume().on("end", () => response.end()));
  const { host: hookHost } = await listenOnLoopback(hook);
  for (const server of [model, web, sec, hook]) stack.defer(async () => void (await server.close()));
  let listed = 0;
  function listCompany(otherLines: number): string {
    const symbol = ticker(10_000 + listed++);
    sec.addCompany(company(symbol, sec.lastYear, otherLines));
    return symbol;
  }
  const env = { ...web.env, ...model.env, ...sec.env, BULLPEN_FETCH_ALLOW: hookHost };
  return { env, hookUrl: `http://${hookHost}/`, listCompany };
}

/** A server with an empty store under the heap's cap, and its three doors. */
export async function startWorld(
  stack: AsyncDisposableStack,
  outside: Awaited<ReturnType<typeof startOutside>>,
  { scale = SCALES.small, settings }: { scale?: Scale; settings?: Record<string, string> } = {},
) {
  const folder = stack.use(scratch()).path;
  mkdirSync(join(folder, "knowledge"));
  for (let file = 0; file < scale.knowledgeFiles; file++)
    writeFileSync(join(folder, `knowledge/${file}.md`), prose(20));
  const env = {
    ...benchEnv("", folder),
    ...outside.env,
    BULLPEN_AGENCY: join(import.meta.dirname, "agency.ts"),
    BULLPEN_BROWSER: "off",
    BULLPEN_LOG_LEVEL: "warn",
    ...settings,
  };
  const { server, url } = await startDesk(stack, env, { daysAgo: DAYS, heapCapMb: HEAP_CAP_MB });
  /** The SEC lists these, and no server has asked about them yet. */
  const companies = Array.from({ length: 4 * ROUNDS + 4 }, () => outside.listCompany(scale.companyLines));
  const doors = await openDoors(stack, url, env.BULLPEN_TOKEN);
  return { server, url, env, folder, outside, scale, companies, ...doors };
}

async function openDoors(stack: AsyncDisposableStack, url: string, operatorKey: string) {
  const json = { "content-type": "application/json" };
  const headersFor = (key: string) => ({ ...json, authorization: `Bearer ${key}` });
  const post = (path: string, body: string, key = operatorKey) =>
    fetch(`${url}/${path}`, { method: "POST", headers: headersFor(key), body });
  const rest = async (action: string, input: object = {}, key?: string) =>
    replyOf(action, await post(action, JSON.stringify(input), key));

  const asPage = (path: string, input: object, cookie = "") =>
    fetch(`${url}/dashboard/${path}`, {
      method: "POST",
      headers: { ...json, origin: url, cookie },
      body: JSON.stringify(input),
    });
  async function signIn(key: string) {
    const cookie = (await asPage("sign-in", { key })).headers.getSetCookie()[0]!.split(";")[0];
    return async (action: string, input: object = {}) =>
      replyOf(action, await asPage(`api/${action}`, input, cookie));
  }

  const client = new Client(CLIENT_INFO, { versionNegotiation: { mode: "auto" } });
  const requestInit = { headers: headersFor(operatorKey) };
  await client.connect(new StreamableHTTPClientTransport(new URL(`${url}/mcp`), { requestInit }));
  stack.defer(() => client.close());
  async function mcp(name: string, input: object = {}): Promise<any> {
    const result = await client.callTool({ name, arguments: { ...input } });
    if (result.isError) throw new Error(`${name}: ${JSON.stringify(result.content)}`);
    return result.structuredContent;
  }
  return { post, rest, mcp, signIn };
}

/** A stream's reply is its last event. */
async function replyOf(action: string, response: Response): Promise<any> {
  const text = await response.text();
  const isStream = response.headers.get("content-type")?.startsWith("text/event-stream");
  const reply = JSON.parse(isStream ? text.split("\ndata: ").at(-1)! : text);
  if (reply.error) throw new Error(`${action}: ${reply.error.message}`);
  return reply;
}

export type World = Awaited<ReturnType<typeof startWorld>>;
export type Worlds = Record<"small" | "large", World>;

/** Throws unless every name has a case, so that nothing new goes unmeasured. A case's label starts with its name. */
export function requireCases(kind: string, names: readonly string[], labels: readonly string[]): void {
  const missing = names.filter((name) => !labels.some((label) => `${label},`.startsWith(`${name},`)));
  if (missing.length) throw new Error(`The benchmark has no case for the ${kind} ${missing.join(", ")}.`);
}
