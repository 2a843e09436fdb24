import { once } from "node:events";
import { createServer, type RequestListener } from "node:http";
import { listenOnLoopback } from "../net/loopback.ts";

/** An HTTP server on a free loopback port. Closing it drops the requests that are under way. */
export async function standInServer(listener: RequestListener) {
  const server = createServer(listener);
  const { host } = await listenOnLoopback(server);
  async function close(): Promise<void> {
    server.close().closeAllConnections();
    await once(server, "close");
  }
  return { host, url: `http://${host}`, close };
}
