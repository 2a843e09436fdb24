import { setImmediate } from "node:timers/promises";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import { describe, expect, test } from "vitest";
import { documentReader } from "../../functions/plugins/documents/index.ts";
import { fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { PROSE, SENTENCE } from "../documents/samples.ts";
import { loopbackServer } from "../support/loopback.ts";
import { researchSetup } from "../support/research.ts";
import { gate } from "../support/server.ts";

describe("fetch_page", () => {
  test("gives the title, date and final address, a page at a time", async () => {
    const { web, call } = await researchSetup();
    const head = '<title>Results</title><meta property="article:published_time" content="2026-03-04">';
    const final = web.addPage("/long", `${head}${PROSE.repeat(20)}<p>The end of the story.</p>`);
    const url = web.addPage("/short", (_, response) => response.writeHead(301, { location: "/long" }).end());
    const first = await call(fetchPage, { url, page: null });
    expect(first.text).toContain(
      `Title: Results\nURL: ${final}\nPublished: 2026-03-04\nPage 1 of 2. Ask for page 2`,
    );
    expect(first.receipts).toMatchObject([{ kind: "source", data: { url: final, title: "Results" } }]);
    expect((await call(fetchPage, { url, page: 2 })).text).toMatch(
      /Page 2 of 2\.\n.*The end of the story\.$/s,
    );
    await expect(call(fetchPage, { url, page: 3 })).rejects.toThrow("the text ends at page 2");
    const downloads = () => web.requests.filter(({ href }) => href === final).length;
    expect(downloads()).toBe(1);
    await call(fetchPage, { url, page: 2 }, { taskId: "another" });
    expect(downloads()).toBe(2);
  });

  test("cuts a huge page with a notice, however it is packed", async () => {
    const { web, call } = await researchSetup();
    const packed = gzipSync(`${PROSE}${" ".repeat(31 * 1024 * 1024)}The end.`, { level: 1 });
    const url = web.addPage("/packed", (_, response) =>
      response.writeHead(200, { "content-encoding": "gzip" }).end(packed),
    );
    const { text } = await call(fetchPage, { url });
    expect(text).toContain("its end was cut");
    expect(text).toContain(SENTENCE);
    expect(text).not.toContain("The end.");
  });

  test("reads plain text and JSON as they are, and says why it cannot read the rest", async () => {
    const { web, call } = await researchSetup();
    const read = (status: number, type: string, body: string | Buffer) => {
      const url = web.addPage("/x", (_, response) =>
        response.writeHead(status, { "content-type": type }).end(body),
      );
      return call(fetchPage, { url });
    };
    expect((await read(200, "application/json", '{"a":"<b>"}')).text).toMatch(/\n\n{"a":"<b>"}$/);
    expect((await read(200, 'text/csv; charset="latin1"', Buffer.from("é,1", "latin1"))).text).toContain(
      "é | 1",
    );
    await expect(read(200, "image/png", "PNG")).rejects.toThrow("this is image/png");
    await expect(read(403, "text/html", PROSE)).rejects.toThrow("HTTP 403");
    await expect(read(200, "text/html", "<script>render()</script>")).rejects.toThrow("no text");
    await expect(read(200, "", "")).rejects.toThrow("no text");
  });

  test("downloads a bounded number of pages for one owner, and another's page passes those that wait", async () => {
    const { web, call } = await researchSetup();
    const held = gate();
    const slow = web.addPage("/slow", (_, response) => void held.pass().then(() => response.end(PROSE)));
    const downloads = () => web.requests.filter(({ href }) => href === slow).length;
    const cancel = new AbortController();
    const hers = Array.from({ length: 40 }, () => call(fetchPage, { url: slow }));
    const cancelled = call(fetchPage, { url: slow }, { signal: cancel.signal });
    await expect.poll(downloads).toBe(16);

    const his = await call(fetchPage, { url: web.addPage("/quick", PROSE) }, { owner: "bob" });
    expect([his.text, downloads()]).toEqual([expect.stringContaining(SENTENCE), 16]);
    cancel.abort();
    await expect(cancelled).rejects.toMatchObject({ name: "AbortError" });
    held.open();
    await Promise.all(hers);
    expect(downloads()).toBe(40);
  });

  test("gives results that do not keep the rest of their page in memory", async () => {
    const { web, call, platform } = await researchSetup();
    const text = SENTENCE.repeat(12_000);
    const url = web.addPage("/long", (_, response) =>
      response.setHeader("content-type", "text/plain").end(text),
    );
    setFlagsFromString("--expose-gc");
    const heapUsed = () => {
      runInNewContext("gc")();
      return process.memoryUsage().heapUsed;
    };
    await call(fetchPage, { url, query: "sales" });
    const before = heapUsed();
    const read = (number: number) =>
      call(fetchPage, { url, query: number % 2 ? "sales" : null }, { owner: `${number}` });
    const results = await Promise.all(Array.from({ length: 8 }, (_, number) => read(number)));
    await platform.use(documentReader).close();
    await setImmediate();
    expect(heapUsed() - before).toBeLessThan((results.length * text.length) / 4);
  });

  test("is behind the guard", async () => {
    const { call } = await researchSetup();
    const inside = await loopbackServer();
    await expect(call(fetchPage, { url: inside.url })).rejects.toMatchObject({ code: "private_address" });
    expect(inside.connections).toBe(0);
  });
});
