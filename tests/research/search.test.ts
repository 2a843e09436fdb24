import type { RequestListener } from "node:http";
import { describe, expect, test } from "vitest";
import type { Clock } from "../../functions/core/clock.ts";
import { fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { searchService } from "../../functions/plugins/research/search.ts";
import { searchNews, searchWeb } from "../../functions/plugins/research/search-tools.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { researchSetup } from "../support/research.ts";

/** A clock whose waits end at once, and which keeps their lengths. */
function skippingClock(): Clock & { waits: number[] } {
  const waits: number[] = [];
  return {
    waits,
    now: () => 0,
    after(delayMs, callback) {
      waits.push(delayMs);
      const turn = setImmediate(callback);
      return () => clearImmediate(turn);
    },
  };
}

async function setup(env: Record<string, string> = {}) {
  const clock = skippingClock();
  return { clock, ...(await researchSetup({ clock, env })) };
}

const reply =
  (status: number, body: unknown, headers: Record<string, string> = {}): RequestListener =>
  (_, response) =>
    response.writeHead(status, headers).end(typeof body === "string" ? body : JSON.stringify(body));

const limits = (limit: string, remaining: string, reset = "1, 172800") => ({
  "x-ratelimit-limit": limit,
  "x-ratelimit-remaining": remaining,
  "x-ratelimit-reset": reset,
});

describe("a search", () => {
  test.each([searchWeb, searchNews])("$name gives dated results, receipts and its fee", async (tool) => {
    const { call } = await researchSetup();
    const found = await call(tool, { query: "Amazon earnings", freshness: null });
    const { results } = JSON.parse(found.text);
    expect(results).toHaveLength(2);
    expect(results[0].title).toMatch(/^\[Stand-in\] Amazon/);
    expect(results[0].date).toMatch(/^\d{4}-\d\d-\d\d$/);
    expect(found.receipts.map(({ id }) => id)).toEqual(results.map(({ url }: any) => url));
    expect(found.dollars).toBe(0.005);
    expect((await call(fetchPage, { url: results[0].url })).text).toContain("rose 19%");
  });

  test("keeps a query as text, within Brave's limits, with its freshness", async () => {
    const { call, web } = await setup();
    await call(searchNews, { query: "AT&T #1 &count=99", freshness: "week" });
    await call(searchWeb, { query: "word ".repeat(70) });
    await call(searchWeb, { query: "x".repeat(900) });
    const [news, wordy, long] = web.requests.map(({ searchParams }) => searchParams);
    expect(Object.fromEntries(news!)).toEqual({ q: "AT&T #1 &count=99", count: "12", freshness: "pw" });
    expect(wordy!.get("q")!.split(" ")).toHaveLength(50);
    expect(long!.get("q")).toHaveLength(400);
  });

  test("drops repeats of a page or a story, and addresses that are not web pages", async () => {
    const { call, web } = await setup();
    const story = "Acme raises its outlook after a strong quarter";
    const results = [
      { url: "https://www.a.example/story/", title: story },
      { url: "http://a.example/story?utm_source=feed#top", title: "Same page" },
      { url: "https://b.example/wire", title: story.toUpperCase() },
      { url: "https://b.example/last-year", title: story, page_age: "2020-01-01T00:00:00" },
      { url: "javascript:alert(1)", title: "Not a page" },
      { url: "https://c.example/?id=1", title: "Investors" },
      { url: "https://c.example/?id=2", title: "Investors" },
    ];
    web.script(reply(200, { type: "news", results }));
    const { receipts } = await call(searchNews, { query: "acme" });
    expect(receipts.map(({ id }) => id)).toEqual([0, 3, 5, 6].map((index) => results[index]!.url));
  });
});

describe("throttled, out of quota and empty are different answers", () => {
  test("empty", async () => {
    const { call, web } = await setup();
    web.script("empty", "empty");
    for (const tool of [searchWeb, searchNews]) {
      expect((await call(tool, { query: "acme" })).text).toContain("found no results");
    }
  });

  test("two refusals and then an answer cost one fee", async () => {
    const { call, web } = await setup();
    web.script("throttled", "down");
    expect(await call(searchWeb, { query: "bitcoin" })).toMatchObject({ dollars: 0.005, receipts: [{}] });
  });

  const rateLimited = { error: { code: "RATE_LIMITED" } };
  test.each([
    ["a lasting 429", "throttled", "search_throttled", 3],
    ["a bare 429", reply(429, "slow down"), "search_throttled", 3],
    ["a 429 on an unlimited plan", reply(429, rateLimited, limits("50, 0", "0, 0")), "search_throttled", 3],
    ["a 429 with a long wait", reply(429, "", { "retry-after": "600" }), "search_throttled", 1],
    ["a spent quota", "quota", "search_quota_spent", 1],
    ["a spent month", reply(429, rateLimited, limits("1, 2000", "1, 0")), "search_quota_spent", 1],
    ["spent credit", reply(402, {}), "search_quota_spent", 1],
    ["a bad key", "badKey", "search_key_rejected", 1],
    ["an outage", "down", "search_unavailable", 3],
    ["a login page", reply(200, "<html>Sign in</html>"), "search_unavailable", 3],
    ["some other JSON", reply(200, { ok: true }), "search_unavailable", 3],
    ["a redirect", reply(302, "", { location: "/elsewhere" }), "search_refused", 1],
  ] as const)("%s", async (_, answer, code, requests) => {
    const { call, web } = await setup();
    web.script(answer, answer, answer);
    await expect(call(searchWeb, { query: "acme" })).rejects.toMatchObject({
      code,
      message: expect.stringContaining("do not report that there is no news"),
    });
    expect(web.requests).toHaveLength(requests);
  });
});

test("searches take turns at the rate that Brave states", async () => {
  const { call, web, clock } = await setup();
  web.script(reply(200, { type: "search" }, limits("1, 2000", "0, 1999")));
  await call(searchWeb, { query: "first" });
  await Promise.all(["a", "b", "c"].map((query) => call(searchWeb, { query })));
  expect(clock.waits).toEqual([1000, 2000, 3000]);
});

test("the doctor's check makes one real search", async () => {
  const check = async (env?: Record<string, string>) =>
    searchService.checks?.((await setup(env)).platform.use(searchService)).Search?.();
  expect(await check()).toMatch(/^1 found by Brave/);
  expect(await check({ BRAVE_API_KEY: "" })).toMatch(/^off/);
  await expect(check({ BRAVE_API_KEY: "wrong" })).rejects.toThrow("BRAVE_API_KEY");
});

describeRecorded("Brave's recorded replies", () => {
  test.each([
    ["web", searchWeb, '"Hello, World!" program - Wikipedia', "2024-12-27"],
    ["news", searchNews, "World News and International Headlines : NPR", "2024-12-31"],
  ])("%s", async (kind, tool, title, date) => {
    const { call, web } = await setup();
    web.script(reply(200, readRecording(`search/brave-${kind}.json`)));
    const { text } = await call(tool, { query: "hello world" });
    expect(JSON.parse(text).results).toHaveLength(8);
    expect(JSON.parse(text).results[0]).toMatchObject({ title, date });
    expect(text).not.toMatch(/<strong>|&quot;|&#x27;|&amp;/);
  });
});
