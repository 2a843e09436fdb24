// The chat actions as MCP tools. Load this on first use: the MCP package is heavy.
import {
  type CallToolResult,
  ProtocolError,
  ProtocolErrorCode,
  Server,
  type Tool,
} from "@modelcontextprotocol/server";
import type { Action } from "../actions/action.ts";
import { attachmentsAt, offeredSchema } from "../actions/attachments.ts";
import type { Backend, Invocation } from "../actions/invoke.ts";
import { replySchema, toJsonSchema } from "../actions/json-schema.ts";
import { publicError } from "../core/errors.ts";
import { plainSchema } from "../engine/arguments.ts";
import type { TaskEvent } from "../engine/live.ts";
import { invokeFromDoor } from "../plugins/keys/index.ts";
import { REPLIED_AT } from "../ui/card-setup.ts";
import { cardMeta, cardResources } from "./cards.ts";

/** Gives a maker of servers, each of which serves one caller for one request or connection. */
export function agencyServers(backend: Backend): (connection: Invocation) => Server {
  const { agency } = backend;
  const actions = backend.actions.filter(({ audience }) => audience === "chat");
  const tools = actions.map(toolOf);
  const addCards = cardResources(backend);

  return (connection) => {
    const server = new Server(
      { name: agency.name, description: agency.description, version: "1.0.0" },
      { capabilities: { tools: {} }, instructions: agency.host.instructions },
    );
    addCards(server);
    server.setRequestHandler("tools/list", () => ({ tools }));
    server.setRequestHandler("tools/call", ({ params }, { mcpReq }) => {
      const action = actions.find(({ name }) => name === params.name);
      if (!action)
        throw new ProtocolError(ProtocolErrorCode.InvalidParams, "There is no such tool; see tools/list.");
      const session = params._meta?.["openai/session"];
      const progressToken = params._meta?.progressToken;
      let count = 0;
      const emit = (event: TaskEvent) => {
        if (event.type !== "progress" || progressToken === undefined) return;
        const params = {
          progressToken,
          progress: ++count,
          message: event.progress ?? `The task is ${event.status}`,
        };
        // A client that has gone is noticed through the signal.
        mcpReq.notify({ method: "notifications/progress", params }).catch(() => {});
      };
      return callTool(backend, action, params.arguments, {
        caller: connection.caller,
        conversation: connection.conversation || (typeof session === "string" ? session : undefined),
        signal: AbortSignal.any([connection.signal, mcpReq.signal]),
        emit: progressToken === undefined ? undefined : emit,
      });
    });
    return server;
  };
}

function toolOf(action: Action): Tool {
  const { name, description, writes, hints } = action;
  const files = attachmentsAt("mcp", action);
  const meta = { ...cardMeta(action), ...(files.length > 0 && { "openai/fileParams": files }) };
  return {
    name,
    title: name.replace(/(?<=[a-z])[A-Z]/g, (letter) => ` ${letter.toLowerCase()}`),
    description,
    inputSchema: plainSchema(toJsonSchema(offeredSchema("mcp", action), "input")) as Tool["inputSchema"],
    outputSchema: toJsonSchema(replySchema(action), "output") as Tool["outputSchema"],
    annotations: {
      readOnlyHint: !writes,
      destructiveHint: hints?.destructive ?? writes,
      idempotentHint: hints?.idempotent ?? !writes,
      openWorldHint: hints?.openWorld ?? false,
    },
    ...(Object.keys(meta).length > 0 && { _meta: meta }),
  };
}

/** Every refusal is a result and not a protocol error, so that the calling model can read it and adjust. */
async function callTool(
  backend: Backend,
  action: Action,
  input: unknown,
  invocation: Invocation,
): Promise<CallToolResult> {
  try {
    const { reply, json } = await invokeFromDoor(backend, action, input, invocation);
    const forCard = action.card && { _meta: { [REPLIED_AT]: backend.platform.clock.now() } };
    return { content: [{ type: "text", text: json }], structuredContent: reply, ...forCard };
  } catch (thrown) {
    const reply = { error: publicError(thrown, backend.platform.log).toJSON() };
    return {
      content: [{ type: "text", text: JSON.stringify(reply) }],
      structuredContent: reply,
      isError: true,
    };
  }
}
