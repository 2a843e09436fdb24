import { expect, test } from "vitest";
import { BullpenError } from "../../functions/lib.ts";
import { siteRules } from "../../functions/plugins/research/index.ts";
import { fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { PICTURE, PROSE, pageOf, pdfOf, SENTENCE } from "../documents/samples.ts";
import { loopbackServer } from "../support/loopback.ts";
import { testPlatform } from "../support/platform.ts";
import { researchSetup } from "../support/research.ts";
import { gate } from "../support/server.ts";
import { callTool } from "../support/tools.ts";

const REPORT = pdfOf([
  pageOf("Contents", ["Consolidated Statements of Cash Flows", "9"]),
  ...Array.from({ length: 6 }, () =>
    pageOf("We watch our cash flow and our capex closely.", ...Array(40).fill(SENTENCE)),
  ),
  PICTURE,
  pageOf(
    "Consolidated Statements of Cash Flows",
    ["(in millions)", "2025", "2024"],
    ["Net income", "90", "80"],
    ["Depreciation", "12", "11"],
    ["Net cash provided by operating activities", "102", "91"],
    ["Purchases of property and equipment", "(31)", "(28)"],
  ),
]);

test("a question finds a statement's line under another name, and the PDF is read on by its own pages", async () => {
  const { web, call } = await researchSetup();
  const url = web.addPage("/report", (_, response) =>
    response.setHeader("content-type", "application/octet-stream").end(REPORT),
  );
  const read = async (args: object) => (await call(fetchPage, { url, ...args })).text;
  const found = await read({ query: "What was the capex in FY2025?" });
  expect(found.match(/^\[page \d+\]$/gm)).toMatchObject({ 0: "[page 9]", length: 5 });
  expect(found).toContain("Purchases of property and equipment | (31) | (28)");
  expect(found).toContain("scanned or damaged: 8.");
  expect(found.length).toBeLessThan(10_000);

  expect(await read({ query: "capex", page: 9 })).toMatch(/Page 9 of 9\.\n.*\[page 9\]\nConsolidated/s);
  expect(await read({ query: "zebras" })).toMatch(/No passage has.*\nPages 1 to 3 of 9\. Ask for page 4/);
  await expect(read({ page: 10 })).rejects.toThrow("ends at page 9");
  expect(web.requests).toHaveLength(1);
  await call(fetchPage, { url, query: "capex" }, { owner: "bob" });
  expect(web.requests).toHaveLength(2);
});

test("a PDF that says it is past the limit is refused without waiting for it", async () => {
  const { web, call } = await researchSetup();
  const url = web.addPage("/huge", (_, response) =>
    response.writeHead(200, { "content-length": 40_000_000 }).write("%PDF-1.7"),
  );
  await expect(call(fetchPage, { url })).rejects.toThrow("the limit is 30 MB");
});

test("a large page is read to its end, and waits for its owner's other one while a small page passes", async () => {
  const { web, call } = await researchSetup();
  const [held, sent] = [gate(), Promise.withResolvers<void>()];
  // More than the sockets' buffers hold, so its start has been read once it is sent.
  const padding = " ".repeat(16 * 1024 * 1024);
  const slow = web.addPage("/slow", (_, response) =>
    response.write(padding, () => {
      sent.resolve();
      void held.pass().then(() => response.end("First"));
    }),
  );
  const large = web.addPage("/large", `${padding.slice(0, 5_000_000)}Second`);
  const order: unknown[] = [];
  const read = async (url: string, owner = "alice") =>
    order.push((await call(fetchPage, { url }, { owner })).text.split("\n").at(-1));
  const hers = [read(slow), sent.promise.then(() => read(large))];
  await sent.promise;
  await read(web.addPage("/small", "Small"));
  await read(web.addPage("/his", `${padding.slice(0, 5_000_000)}His`), "bob");
  held.open();
  await Promise.all(hers);
  expect(order).toEqual(["Small", "His", "First", "Second"]);
});

test("a site's rule is asked before each request to it, and its headers reach no other origin", async () => {
  const seen: string[] = [];
  const site = (name: string) =>
    loopbackServer(({ url = "", headers }, response) => {
      seen.push(`${name}: ${headers["user-agent"]} ${headers["x-key"]}`);
      const location = decodeURIComponent(url.slice(1));
      response.writeHead(location ? 302 : 200, { location }).end(PROSE);
    });
  const [ruled, other] = [await site("ruled"), await site("other")];
  const platform = testPlatform({
    env: { BULLPEN_FETCH_ALLOW: `${ruled.host},${other.host}`, BULLPEN_FETCH_PUBLIC: "off" },
  });
  let turns = 2;
  const takeTurn = async () => {
    if (turns-- === 0) throw new BullpenError("rate_limited", "No turns are left.");
    return { headers: { "User-Agent": "Acme", "x-key": "1" } };
  };
  platform.use(siteRules).add((url) => (url.origin === ruled.url ? takeTurn : undefined));
  const via = (from: string, to: string) => `${from}/${encodeURIComponent(to)}`;
  await callTool(platform, fetchPage, { url: via(ruled.url, via(other.url, ruled.url)) });
  await expect(callTool(platform, fetchPage, { url: ruled.url })).rejects.toThrow("No turns are left.");
  expect(seen).toEqual([
    "ruled: Acme 1",
    "other: Mozilla/5.0 (compatible; Bullpen) undefined",
    "ruled: Acme 1",
  ]);
});
