import type { IncomingHttpHeaders, ServerResponse } from "node:http";
import { text } from "node:stream/consumers";
import { parametersOf } from "../../functions/engine/arguments.ts";
import type { ToolSource } from "../../functions/engine/tool.ts";
import type { Platform } from "../../functions/platform.ts";
import { loopbackServer } from "./loopback.ts";
import { testPlatform } from "./platform.ts";
import { callTool } from "./tools.ts";

export interface Received {
  method: string;
  url: string;
  headers: IncomingHttpHeaders;
  body: string;
}

/** A server that keeps each request as it came over the wire. */
export async function recordingApi(
  answer = (response: ServerResponse, _: Received): unknown => response.end("ok"),
) {
  const received: Received[] = [];
  const { url } = await loopbackServer(async (request, response) => {
    const { method = "", url = "", headers } = request;
    const one = { method, url, headers, body: await text(request) };
    received.push(one);
    answer(response, one);
  });
  return { url, received, last: () => received.at(-1)! };
}

/** A source's tools, as the engine would find and call them. */
export function useSource(source: ToolSource, parts: Partial<Platform> = {}) {
  const platform = testPlatform(parts);
  const tools = async () => source.tools(platform);
  const find = async (name: string) => (await tools()).find((tool) => tool.name === name)!;
  return {
    tools,
    find,
    names: async () => (await tools()).map(({ name }) => name),
    schema: async (name: string): Promise<any> => parametersOf(await find(name)),
    call: async (name: string, args = {}) => (await callTool(platform, await find(name), args)).text,
  };
}
