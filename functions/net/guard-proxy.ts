import { once } from "node:events";
import { createServer, type Socket } from "node:net";
import { pipeline } from "node:stream/promises";
import ipaddr from "ipaddr.js";
import type { AddressGuard, HostPort } from "./guard.ts";
import { listenOnLoopback } from "./loopback.ts";

// SOCKS 5, as in RFC 1928.
const VERSION = 5;
const NO_AUTHENTICATION = 0;
const CONNECT = 1;
const ADDRESS = { ipv4: 1, name: 3, ipv6: 4 };
const STATUS = { connected: 0, notAllowed: 2 };

/**
 * Starts a SOCKS proxy on loopback that puts another program, such as a browser, behind the guard. The
 * program sends it host names, and the guard resolves them and opens each connection. The proxy closes once
 * `maxBytes` have been downloaded through it.
 */
export async function startGuardProxy(guard: AddressGuard, maxBytes: number) {
  const closed = new AbortController();
  const clients = new Set<Socket>();
  let bytes = 0;

  function close(): void {
    if (closed.signal.aborted) return;
    closed.abort();
    server.close();
    for (const client of clients) client.destroy();
  }

  async function serve(client: Socket): Promise<void> {
    const remote = await guard.connect(await readRequest(client, closed.signal));
    client.write(reply(STATUS.connected));
    const relays = [pipeline(client, remote), pipeline(remote, client)];
    remote.on("data", ({ length }) => {
      bytes += length;
      if (bytes > maxBytes) close();
    });
    await Promise.allSettled(relays);
  }

  const server = createServer((client) => {
    clients.add(client);
    client.on("error", () => {}).on("close", () => clients.delete(client));
    serve(client).catch(() => client.resume().end(reply(STATUS.notAllowed)));
  });
  const { host } = await listenOnLoopback(server);
  return { url: `socks5://${host}`, close };
}

async function readRequest(client: Socket, signal: AbortSignal): Promise<HostPort> {
  let pending = Buffer.alloc(0);
  // This drains the stream into `pending`. Bytes left in it would fire "readable" again at once, in a busy loop.
  async function read(length: number): Promise<Buffer> {
    while (pending.length < length) {
      const chunk: Buffer | null = client.read();
      if (chunk) pending = Buffer.concat([pending, chunk]);
      else await once(client, "readable", { signal: AbortSignal.any([signal]) });
    }
    const bytes = pending.subarray(0, length);
    pending = pending.subarray(length);
    return bytes;
  }

  const [, methodCount = 0] = await read(2);
  await read(methodCount);
  client.write(Buffer.from([VERSION, NO_AUTHENTICATION]));
  const [version, command, , kind] = await read(4);
  if (version !== VERSION || command !== CONNECT) throw new Error("Only TCP connections are proxied.");
  const host =
    kind === ADDRESS.name
      ? String(await read((await read(1)).readUInt8()))
      : ipaddr.fromByteArray([...(await read(kind === ADDRESS.ipv6 ? 16 : 4))]).toString();
  const port = (await read(2)).readUInt16BE();
  client.unshift(pending);
  return { host, port };
}

function reply(status: number): Buffer {
  return Buffer.from([VERSION, status, 0, ADDRESS.ipv4, 0, 0, 0, 0, 0, 0]);
}
