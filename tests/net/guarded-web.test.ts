import { text } from "node:stream/consumers";
import { brotliCompressSync, gzipSync } from "node:zlib";
import { describe, expect, onTestFinished, test } from "vitest";
import { AddressGuard } from "../../functions/net/guard.ts";
import { type GuardedRequest, GuardedWeb } from "../../functions/net/guarded-web.ts";
import { loopbackServer } from "../support/loopback.ts";

/** Every name resolves to loopback, so even a broken guard could reach only these tests' own servers. */
function guarded(allow: string, settings = {}) {
  const lookups: string[] = [];
  const resolve = async (host: string) => {
    lookups.push(host);
    return ["127.0.0.1"];
  };
  const web = new GuardedWeb(new AddressGuard({ BULLPEN_FETCH_ALLOW: allow, ...settings }, resolve));
  onTestFinished(() => web.close());
  const get = (url: string, request: Partial<GuardedRequest> = {}) =>
    web.fetch(url, { timeoutMs: 30_000, maxBytes: 1000, maxRedirects: 3, ...request });
  return { get, lookups };
}

const redirectTo = (location: string) =>
  loopbackServer((_, response) => response.writeHead(302, { location }).end());

describe("a private address gets no connection", () => {
  test.each(["127.0.0.1", "2130706433", "0x7f.1", "0177.0.0.1", "[::ffff:127.0.0.1]", "inside.test"])(
    "written as %s",
    async (host) => {
      const inside = await loopbackServer();
      for (const scheme of ["http", "https"]) {
        const reply = guarded("").get(`${scheme}://${host}:${inside.port}/`);
        await expect(reply).rejects.toMatchObject({ code: "private_address" });
      }
      expect(inside.connections).toBe(0);
    },
  );

  test("at the end of a chain of redirects", async () => {
    const inside = await loopbackServer();
    const second = await redirectTo(`http://inside.test:${inside.port}/`);
    const first = await redirectTo(second.url);
    const reply = guarded(`${first.host},${second.host}`).get(first.url);
    await expect(reply).rejects.toMatchObject({ code: "private_address" });
    expect([second.connections, inside.connections]).toEqual([1, 0]);
  });
});

test("the socket goes to the address that was checked, with no second lookup", async () => {
  const site = await loopbackServer((request, response) => response.end(request.headers.host));
  const { get, lookups } = guarded(`site.test:${site.port}`);
  expect(String((await get(`http://site.test:${site.port}/`)).body)).toBe(`site.test:${site.port}`);
  expect(lookups).toEqual(["site.test"]);
});

test("with the public web off, only listed addresses are reached, and no other name is even looked up", async () => {
  const site = await loopbackServer((_, response) => response.end("here"));
  const { get, lookups } = guarded(site.host, { BULLPEN_FETCH_PUBLIC: "off" });
  expect(String((await get(site.url)).body)).toBe("here");
  await expect(get(`http://other.test:${site.port}/`)).rejects.toThrow("not among the addresses");
  expect(lookups).toEqual([]);
});

test("only plain web addresses are fetched, also after a redirect", async () => {
  const site = await redirectTo("data:text/plain,hello");
  const { get } = guarded(site.host);
  for (const url of [
    "data:text/plain,hello",
    `ftp://${site.host}`,
    `http://me:pw@${site.host}`,
    "",
    site.url,
  ]) {
    await expect(get(url)).rejects.toMatchObject({ code: "bad_url" });
  }
});

test("redirects are followed up to the limit, and only when asked", async () => {
  const site = await loopbackServer(({ url = "" }, response) => {
    const left = Number(url.slice(1));
    response.writeHead(left > 0 ? 301 : 200, { location: `/${left - 1}` }).end();
  });
  const { get } = guarded(site.host);
  expect(await get(`${site.url}/3`)).toMatchObject({ status: 200, url: `${site.url}/0` });
  await expect(get(`${site.url}/4`)).rejects.toMatchObject({ code: "too_many_redirects" });
  expect(await get(`${site.url}/1`, { maxRedirects: undefined })).toMatchObject({ status: 301 });
});

test("a POST carries its headers and body", async () => {
  const site = await loopbackServer(async (request, response) => {
    response.end(`${request.method} ${request.headers["x-sign"]} ${await text(request)}`);
  });
  const reply = await guarded(site.host).get(site.url, {
    method: "POST",
    headers: { "x-sign": "s" },
    body: "hi",
  });
  expect(String(reply.body)).toBe("POST s hi");
});

test.each([
  ["identity", (body: Buffer) => body],
  ["gzip", gzipSync],
  ["br", brotliCompressSync],
])("the limit on bytes counts a body after %s decoding", async (encoding, encode) => {
  const site = await loopbackServer(({ url = "" }, response) => {
    response
      .writeHead(200, { "content-encoding": encoding })
      .end(encode(Buffer.alloc(Number(url.slice(1)), "a")));
  });
  const { get } = guarded(site.host);
  const body = Buffer.alloc(1000, "a");
  expect(await get(`${site.url}/1000`)).toMatchObject({ body, truncated: false });
  expect(await get(`${site.url}/3000000`)).toMatchObject({ body, truncated: true });
});

test("a body that never ends meets the time limit, or the caller's signal", async () => {
  const site = await loopbackServer((_, response) => response.write("a"));
  const { get } = guarded(site.host);
  await expect(get(site.url, { timeoutMs: 100 })).rejects.toMatchObject({ code: "timeout" });
  await expect(get(site.url, { signal: AbortSignal.timeout(50) })).rejects.toMatchObject({
    name: "TimeoutError",
  });
});

test("a broken connection and a failed handshake are explained", async () => {
  const site = await loopbackServer((request) => request.socket.destroy());
  const { get } = guarded(site.host);
  await expect(get(site.url)).rejects.toMatchObject({ code: "unreachable", retryable: true });
  await expect(get(`https://${site.host}`)).rejects.toThrow(/failed \(ERR_SSL/);
});
