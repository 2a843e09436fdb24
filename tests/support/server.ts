import { onTestFinished } from "vitest";
import { type Script, startModelStandIn } from "../../functions/demo/model-stand-in.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import type { LocalOptions } from "../../functions/runtime/local.ts";
import { serve } from "../../functions/runtime/serve.ts";
import { deskScript } from "./desk-script.ts";
import { loopbackFetch, scratchFolder } from "./platform.ts";

export const TOKEN = "test-operator-token";

export interface CallOptions {
  key?: string;
  conversation?: string;
  headers?: Record<string, string>;
}

/** Calls a server's actions over HTTP. */
export function clientOf(url: string) {
  /** Gives the whole response. A body that is text is sent as it is. */
  const post = (
    action: string,
    body: unknown = {},
    { key = TOKEN, conversation, headers }: CallOptions = {},
  ) =>
    fetch(`${url}/${action}`, {
      method: "POST",
      headers: {
        authorization: `Bearer ${key}`,
        "content-type": "application/json",
        ...(conversation && { "openai-conversation-id": conversation }),
        ...headers,
      },
      body: typeof body === "string" ? body : JSON.stringify(body),
    });

  /** Gives the reply, and throws unless the status is 200. */
  async function call(...request: Parameters<typeof post>): Promise<any> {
    const response = await post(...request);
    if (response.status !== 200)
      throw new Error(`${request[0]} gave ${response.status}: ${await response.text()}`);
    return response.json();
  }

  /** Sends a message and waits for the task to end. */
  const ask = (recipient: string, message: string, options?: CallOptions) =>
    call("SendMessage", { recipient, message, wait_seconds: 40 }, options);

  return { url, post, call, ask };
}

/** Stand-ins for the model and the web, a fresh data folder, and the settings that name them. */
export async function startSurroundings(script: Script = deskScript) {
  const [model, web] = await Promise.all([startModelStandIn(script), startWebStandIn()]);
  onTestFinished(async () => void (await Promise.all([model.close(), web.close()])));
  const env = {
    ...model.env,
    ...web.env,
    PORT: "0",
    BULLPEN_TOKEN: TOKEN,
    BULLPEN_DATA: scratchFolder(),
    BULLPEN_MARKET: "simulated",
    BULLPEN_BROWSER: "off",
    BULLPEN_LOG_LEVEL: "silent",
    METADATA_SERVER_DETECTION: "none",
  };
  return { model, web, env };
}

/** The real server in this process, stopped when the test ends. Pass its `env` to a second one to share its data. */
export async function startServer({ script, ...options }: Partial<LocalOptions> & { script?: Script } = {}) {
  const surroundings = await startSurroundings(script);
  const env = { ...surroundings.env, ...options.env };
  const server = await serve({ fetch: loopbackFetch, ...options, env });
  let closing: Promise<void> | undefined;
  const close = () => {
    closing ??= server.close();
    return closing;
  };
  onTestFinished(close);
  return { ...surroundings, ...clientOf(server.url), env, runtime: server.runtime, close };
}

/** A point in a script where the model stops until the test opens it. */
export function gate() {
  const reached = Promise.withResolvers<void>();
  const opened = Promise.withResolvers<void>();
  return {
    reached: reached.promise,
    open: opened.resolve,
    pass() {
      reached.resolve();
      return opened.promise;
    },
  };
}
