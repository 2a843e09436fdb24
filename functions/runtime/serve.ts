import { once } from "node:events";
import { createServer, type RequestListener, type Server } from "node:http";
import type { AddressInfo } from "node:net";
import { BullpenError } from "../core/errors.ts";
import { readSettings } from "../core/settings.ts";
import { createApp } from "../http/app.ts";
import { corsOrigins } from "../http/cors.ts";
import { localToken } from "./data-folder.ts";
import { type LocalOptions, type LocalRuntime, startLocalRuntime } from "./local.ts";
import { publicOrigin, runtimeSettings } from "./settings.ts";

/** How long a stopping server lets the replies that are under way finish. */
const DRAIN_MS = 3000;

export interface RunningServer {
  /** Where it listens. */
  readonly url: string;
  /** The operator's key. */
  readonly token: string;
  readonly runtime: LocalRuntime;
  close(): Promise<void>;
}

export interface ServerOptions extends LocalOptions {
  /** The other sites whose pages may call the server, in place of `BULLPEN_CORS_ORIGINS`. */
  corsOrigins?: readonly string[];
}

/** Checks the settings before anything starts, and adds the operator's key and the options to them. */
export function serverSettings(options: ServerOptions) {
  const given = {
    ...options.env,
    ...(options.corsOrigins && { BULLPEN_CORS_ORIGINS: String(options.corsOrigins) }),
  };
  corsOrigins(given);
  const settings = runtimeSettings(given);
  const token = settings.BULLPEN_TOKEN ?? localToken(settings.BULLPEN_DATA);
  return { settings, token, env: { ...given, BULLPEN_TOKEN: token } };
}

/** The whole product in one process. */
export async function serve(options: ServerOptions): Promise<RunningServer> {
  // Only an embedded router's address has a path.
  readSettings(options.env, { BULLPEN_URL: publicOrigin.optional() });
  const { settings, token, env } = serverSettings(options);
  // The timeout is longer than a client's, so that it is the client that closes an idle connection.
  const server = createServer({ keepAliveTimeout: 65_000 }, notReady);
  // Listening comes first, because the origin depends on the port, and a second server must not start work.
  const url = await listen(server, settings.BULLPEN_HOST, settings.PORT);
  const origin = settings.BULLPEN_URL ?? url;
  const runtime = await startLocalRuntime({
    ...options,
    env: { ...env, BULLPEN_URL: origin },
  }).catch(async (error) => {
    await drain(server);
    throw error;
  });
  server
    .off("request", notReady)
    .on("request", createApp(runtime, { token, origin, stopping: runtime.stopping }));
  const close = async () => {
    await Promise.all([runtime.stop(), drain(server)]);
    await runtime.platform.close();
  };
  return { url, token, runtime, close };
}

const notReady: RequestListener = (_request, response) => {
  const error = new BullpenError("unavailable", "The server is starting.", { retryable: true });
  response
    .writeHead(503, { "content-type": "application/json", "retry-after": "1" })
    .end(JSON.stringify({ error }));
};

async function listen(server: Server, host: string, port: number): Promise<string> {
  try {
    await once(server.listen({ port, host, backlog: 4096 }), "listening");
  } catch (cause) {
    const { code } = cause as NodeJS.ErrnoException;
    throw new BullpenError(
      "bad_setting",
      `Cannot listen on ${host}:${port} (${code}). Set PORT or BULLPEN_HOST.`,
      { cause },
    );
  }
  const reachable = host === "0.0.0.0" || host === "::" ? "127.0.0.1" : host;
  return `http://${reachable.includes(":") ? `[${reachable}]` : reachable}:${(server.address() as AddressInfo).port}`;
}

async function drain(server: Server): Promise<void> {
  const closeIdle = setInterval(() => server.closeIdleConnections(), 20);
  const closeAll = setTimeout(() => server.closeAllConnections(), DRAIN_MS);
  await new Promise((resolve) => server.close(resolve));
  clearInterval(closeIdle);
  clearTimeout(closeAll);
}
