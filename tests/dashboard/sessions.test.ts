import { gzipSync } from "node:zlib";
import { pino } from "pino";
import { expect, test } from "vitest";
import { DAY_MS, MINUTE_MS } from "../../functions/core/clock.ts";
import { movableClock } from "../support/clock.ts";
import { keyFor } from "../support/keys.ts";
import { startServer, TOKEN } from "../support/server.ts";
import { storedRecords } from "../support/stored-records.ts";

/** Posts as the page does, and keeps its cookie as a browser does. */
function visitorOf(url: string, origin = url) {
  const visitor = {
    cookie: "",
    async post(path: string, body: object = {}, headers: Record<string, string> = { origin }) {
      const response = await fetch(`${url}/dashboard/${path}`, {
        method: "POST",
        headers: { cookie: visitor.cookie, ...headers },
        body: JSON.stringify(body),
      });
      visitor.cookie = response.headers.get("set-cookie")?.split(";")[0] ?? visitor.cookie;
      return response;
    },
    status: async (path: string, body?: object) => (await visitor.post(path, body)).status,
  };
  return visitor;
}

const codeOf = ({ url }: { url: string }) => ({ link: url.split("#link=")[1]! });

test("a key gives a guarded cookie with an owner's rights, never the operator's, until it signs out", async () => {
  const { url } = await startServer();
  const visitor = visitorOf(url);
  expect(await visitor.status("api/GetAccount")).toBe(401);
  expect(await visitor.status("sign-in", { key: "wrong" })).toBe(401);
  expect(await visitor.status("sign-in", {})).toBe(400);

  const response = await visitor.post("sign-in", { key: TOKEN });
  expect(response.headers.get("set-cookie")).toMatch(/; Path=\/dashboard;.*; HttpOnly; SameSite=Strict$/);
  expect(await response.json()).toMatchObject({ owner: "operator", agency: { entry: "CEO" } });
  expect(await visitor.status("api/GetUsage")).toBe(200);
  expect(await visitor.status("api/CreateKey", { name: "ada" })).toBe(401);
  const { cookie } = visitor;
  expect(
    (await fetch(`${url}/GetAccount`, { method: "POST", headers: { cookie, origin: url } })).status,
  ).toBe(401);

  await visitor.post("sign-out");
  visitor.cookie = cookie;
  expect(await (await visitor.post("session")).json()).toEqual({ session: null });
});

test("only the dashboard's own page can use the cookie, or sign a browser in", async () => {
  const { url, call } = await startServer();
  const visitor = visitorOf(url);
  await visitor.post("sign-in", { key: TOKEN });
  for (const origin of [undefined, "null", "https://elsewhere.example", "http://127.0.0.1:1"]) {
    for (const [path, body] of [
      ["api/MoveFunds", { amount: 5 }],
      ["sign-in", { key: TOKEN }],
      ["sign-out", {}],
    ] as const) {
      expect((await visitor.post(path, body, origin ? { origin } : {})).status, `${origin} ${path}`).toBe(
        401,
      );
    }
  }
  expect(await visitor.status("api/MoveFunds", { amount: 1 })).toBe(200);
  expect((await call("GetAccount")).cash).toBe("10001.00");
});

test("a request from a tab that was opened for another owner is refused", async () => {
  const server = await startServer();
  const visitor = visitorOf(server.url);
  await visitor.post("sign-in", await keyFor(server, "ada"));
  const from = async (owner: string) =>
    (await visitor.post("api/GetUsage", {}, { origin: server.url, "bullpen-owner": owner })).status;
  expect([await from("ada"), await from("operator"), await from("")]).toEqual([200, 401, 401]);
});

test("behind a public address the link leads there, and the cookie goes over HTTPS alone", async () => {
  const origin = "https://desk.example";
  const { url, call } = await startServer({ env: { BULLPEN_URL: origin } });
  const link = await call("GetDashboardLink");
  expect(link.url).toMatch(/^https:\/\/desk\.example\/#link=[\w-]{32}$/);
  const response = await visitorOf(url, origin).post("sign-in", codeOf(link));
  expect(response.headers.get("set-cookie")).toMatch(/^__session=.*; Secure/);
});

test("a link signs its owner in once, and neither it nor the cookie is stored or logged", async () => {
  const lines: string[] = [];
  const server = await startServer({ log: pino({ level: "debug" }, { write: (line) => lines.push(line) }) });
  const code = codeOf(await server.call("GetDashboardLink", {}, await keyFor(server, "ada")));
  expect(JSON.stringify(await storedRecords(server.runtime))).not.toContain(code.link);

  const visitors = Array.from({ length: 5 }, () => visitorOf(server.url));
  const statuses = await Promise.all(visitors.map((visitor) => visitor.status("sign-in", code)));
  expect(statuses.toSorted()).toEqual([200, 401, 401, 401, 401]);
  const winner = visitors[statuses.indexOf(200)]!;
  expect(await (await winner.post("api/GetUsage")).json()).toMatchObject({ owner: "ada" });

  const secret = winner.cookie.split("=")[1]!;
  expect(await visitorOf(server.url).status("sign-in", { link: secret })).toBe(401);
  const kept = JSON.stringify([lines, await storedRecords(server.runtime)]);
  expect([kept.includes(secret), kept.includes(code.link)]).toEqual([false, false]);
});

test("a link lasts 15 minutes and a session 30 days", async () => {
  const clock = movableClock();
  const { url, call } = await startServer({ clock });
  const [early, late] = [codeOf(await call("GetDashboardLink")), codeOf(await call("GetDashboardLink"))];
  const visitor = visitorOf(url);
  clock.skip(10 * MINUTE_MS);
  expect(await visitor.status("sign-in", early)).toBe(200);
  clock.skip(5 * MINUTE_MS);
  expect(await visitor.status("sign-in", late)).toBe(401);
  clock.skip(29 * DAY_MS);
  expect(await visitor.status("api/GetUsage")).toBe(200);
  clock.skip(DAY_MS);
  expect(await visitor.status("api/GetUsage")).toBe(401);
});

test("sessions and links end with the key that made them", async () => {
  const server = await startServer();
  const ada = await keyFor(server, "ada");
  const [owner, operator] = [visitorOf(server.url), visitorOf(server.url)];
  await owner.post("sign-in", ada);
  await operator.post("sign-in", { key: TOKEN });
  const adasLink = codeOf(await server.call("GetDashboardLink", {}, ada));
  const operatorsLink = codeOf(await server.call("GetDashboardLink"));

  await server.call("RevokeKey", { key: "ada" });
  expect([await owner.status("api/GetUsage"), await owner.status("sign-in", adasLink)]).toEqual([401, 401]);

  // A public address names the cookie the same in each of these servers.
  const env = { ...server.env, BULLPEN_URL: server.url };
  for (const [token, status] of [
    [TOKEN, 200],
    ["a-new-operator-token", 401],
  ] as const) {
    const { url } = await startServer({ env: { ...env, BULLPEN_TOKEN: token } });
    const returning = Object.assign(visitorOf(url), { cookie: operator.cookie });
    expect(await returning.status("api/GetUsage")).toBe(status);
    if (status === 401) expect(await returning.status("sign-in", operatorsLink)).toBe(401);
  }
});

test("a shared key gets neither a link nor a session", async () => {
  const server = await startServer();
  const shared = await keyFor(server, "public", true);
  const reply = await server.call("GetDashboardLink", {}, { ...shared, conversation: "one" });
  expect(reply).toEqual({ error: expect.objectContaining({ code: "not_allowed" }) });
  expect(await visitorOf(server.url).status("sign-in", shared)).toBe(401);
});

test("the page has a strict policy and under 150 KB of gzipped script, which a browser loads once", async () => {
  const { url } = await startServer();
  const page = await fetch(url);
  const policy = page.headers.get("content-security-policy");
  expect(policy).toMatch(/^default-src 'none'; script-src 'self';.*frame-ancestors 'none'/);
  expect(policy).not.toMatch(/unsafe|https?:|\*/);
  const scripts = [...(await page.text()).matchAll(/<script[^>]* src="([^"]+)"/g)].map(
    ([, path]) => new URL(path!, url),
  );
  expect(scripts).toHaveLength(1);

  const script = await fetch(scripts[0]!);
  expect(script.headers.get("content-encoding")).toBe("gzip");
  expect(gzipSync(await script.bytes()).length).toBeLessThan(150_000);
  const headers = { "if-none-match": script.headers.get("etag")!, "cache-control": "max-age=0" };
  expect((await fetch(scripts[0]!, { headers })).status).toBe(304);
  expect((await fetch(`${url}/dashboard/assets.ts`)).status).toBe(404);
});
