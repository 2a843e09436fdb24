import { readFileSync } from "node:fs";
import { setFlagsFromString } from "node:v8";
import { runInNewContext } from "node:vm";
import { gzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../functions/core/clock.ts";
import { extractArticle } from "../../functions/plugins/research/article.ts";
import { ArticleParser } from "../../functions/plugins/research/article-parser.ts";
import { fetchPage } from "../../functions/plugins/research/page-tools.ts";
import { splitText } from "../../functions/plugins/research/passages.ts";
import { loopbackServer } from "../support/loopback.ts";
import { describeRecorded, readRecording, recordingPath } from "../support/recordings.ts";
import { researchSetup } from "../support/research.ts";
import { gate } from "../support/server.ts";

const SENTENCE = "Sales rose by a fifth in the quarter, the company said, and it raised its outlook.";
const PROSE = `<p>${SENTENCE}</p>`.repeat(10);

const html = (source: string | Buffer, charset?: string) => ({
  bytes: Buffer.from(source),
  charset,
  isHtml: true,
});
const extract = (source: string | Buffer, charset?: string) => extractArticle(html(source, charset));

describe("an article's text", () => {
  test("keeps paragraphs, lists and tables, and leaves out what surrounds the story", () => {
    const article = extract(`<title>Acme &amp; Sons</title><nav><a href="/">Home</a></nav>
      <article><time datetime="2026-03-04"></time>${PROSE}
        <p>Up <b>5</b>%,\n to $12<sup>1</sup>.<br>See <a href="/q">the filing</a> for more.</p>
        <p><a href="/other">Read more: another story</a></p><p hidden>Hidden</p><script>code()</script>
        <figure><img src="a.png"><figcaption>A photograph</figcaption></figure>
        <ul><li>One<li>Two</ul><table><tr><th>Item<th>2025<th>2026<tr><td>Sales<td><td>12</table></article>`);
    expect(article).toEqual({
      title: "Acme & Sons",
      date: "2026-03-04",
      truncated: false,
      text: `${`${SENTENCE}\n\n`.repeat(10)}Up 5%, to $12^1.\nSee the filing for more.\n\nOne\nTwo\n\nItem | 2025 | 2026\nSales |  | 12`,
    });
  });

  test.each([
    "Hello",
    "<p>Hello</p>",
    "<!doctype html><title>T</title><p>Hello",
    "<html><head><title>T</title><p>Hello",
    "<html><body></body></html><p>Hello",
    "<HTML><BODY><P>Hello</BODY></HTML>",
    "<p><a href='/story'>Hello</a></p>",
  ])("is found in %s", (source) => expect(extract(source).text).toBe("Hello"));

  const cp1252 = Buffer.from([0x80, 0x35, 0x20, 0xe9]);
  const shiftJis = Buffer.from([0x8a, 0x94, 0x89, 0xbf]);
  test.each([
    ["the header", cp1252, "ISO-8859-1", "€5 é"],
    ["a meta tag", Buffer.concat([Buffer.from("<meta charset=shift_jis>"), shiftJis]), undefined, "株価"],
    ["a byte order mark", Buffer.from("\ufeff€5 é", "utf16le"), "utf-8", "€5 é"],
    ["nothing", Buffer.from("€5 é"), undefined, "€5 é"],
    ["nothing, on an older page", cp1252, undefined, "€5 é"],
    ["nothing, on a page that was cut", Buffer.from("5 €").subarray(0, -1), undefined, "5 \ufffd"],
    [
      "nothing, on a page with a stray byte",
      Buffer.from([...Buffer.from("€5 é"), 0xff, 0x21]),
      undefined,
      "€5 é\ufffd!",
    ],
    ["an unknown name", Buffer.from("€5 é"), "nonsense", "€5 é"],
  ])("is decoded in the charset declared by %s", (_, bytes, charset, text) => {
    expect(extract(bytes, charset).text).toBe(text);
  });
});

test("pages are bounded, split no character and together are the whole text", () => {
  const texts = fc.string({ unit: fc.constantFrom("a", "b", " ", "\n", "📈"), maxLength: 200, size: "max" });
  const property = fc.property(texts, fc.integer({ min: 2, max: 40 }), (text, maxLength) => {
    const pages = splitText(text, maxLength);
    expect(pages.join("")).toBe(text);
    expect(pages.every((page) => page.length <= maxLength && page.isWellFormed())).toBe(true);
  });
  fc.assert(property, { seed: 1 });
});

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
    const packed = gzipSync(PROSE.repeat(6000));
    const urls = [
      web.addPage("/packed", (_, response) =>
        response.writeHead(200, { "content-encoding": "gzip" }).end(packed),
      ),
      web.addPage("/dense", PROSE + "<i>a </i>".repeat(100_000)),
    ];
    for (const url of urls) {
      const { text } = await call(fetchPage, { url });
      expect(text).toContain("its end was cut");
      expect(text).toContain(SENTENCE);
      expect(text.length).toBeLessThan(11_000);
    }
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
      "é,1",
    );
    await expect(read(200, "application/pdf", "%PDF")).rejects.toThrow("this is application/pdf");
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
    const { web, call } = await researchSetup();
    const text = SENTENCE.repeat(24_000);
    const url = web.addPage("/long", (_, response) =>
      response.setHeader("content-type", "text/plain").end(text),
    );
    setFlagsFromString("--expose-gc");
    const heapUsed = () => {
      runInNewContext("gc")();
      return process.memoryUsage().heapUsed;
    };
    await call(fetchPage, { url });
    const before = heapUsed();
    const results = await Promise.all(Array.from({ length: 16 }, () => call(fetchPage, { url })));
    expect(heapUsed() - before).toBeLessThan((results.length * text.length) / 4);
  });

  test("is behind the guard", async () => {
    const { call } = await researchSetup();
    const inside = await loopbackServer();
    await expect(call(fetchPage, { url: inside.url })).rejects.toMatchObject({ code: "private_address" });
    expect(inside.connections).toBe(0);
  });
});

describe("the parser's thread", () => {
  const signal = new AbortController().signal;
  const deep = html(`${"<div>".repeat(20_000)}${PROSE}`);

  function parserWith(limits: { timeoutMs: number; heapMb: number }) {
    const parser = new ArticleParser(systemClock, limits);
    onTestFinished(() => parser.close());
    return parser;
  }

  test("is replaced after a page exhausts its memory", async () => {
    const parser = parserWith({ timeoutMs: 50_000, heapMb: 32 });
    const hungry = parser.parse(html(`<p a b c d e f g h>${SENTENCE}</p>`.repeat(20_000)), signal, "alice");
    const next = parser.parse(html("Hello"), signal, "alice");
    await expect(hungry).rejects.toMatchObject({ cause: { code: "ERR_WORKER_OUT_OF_MEMORY" } });
    expect((await next).text).toBe("Hello");
  });

  test("takes owners in turn, and leaves no small page waiting for a large one", async () => {
    const parser = parserWith({ timeoutMs: 50_000, heapMb: 192 });
    const cancel = new AbortController();
    const large = parser.parse(html("<div>".repeat(20_000) + PROSE.repeat(400)), cancel.signal, "alice");
    const parsed: string[] = [];
    await Promise.all(
      ["alice 1", "alice 2", "alice 3", "bob 1"].map(async (text) =>
        parsed.push((await parser.parse(html(text), signal, text.split(" ")[0]!)).text),
      ),
    );
    expect(parsed).toEqual(["alice 1", "bob 1", "alice 2", "alice 3"]);
    cancel.abort();
    await expect(large).rejects.toMatchObject({ name: "AbortError" });
  });

  test("is stopped at its time limit, or when the task is cancelled", async () => {
    await expect(parserWith({ timeoutMs: 20, heapMb: 192 }).parse(deep, signal, "alice")).rejects.toThrow(
      "too complex",
    );
    const parsing = parserWith({ timeoutMs: 50_000, heapMb: 192 }).parse(
      deep,
      AbortSignal.timeout(20),
      "alice",
    );
    await expect(parsing).rejects.toMatchObject({ name: "TimeoutError" });
  });
});

describeRecorded("saved news pages", () => {
  /** The harmonic mean of precision and recall, over the two texts' words as multisets. */
  function wordF1(found: string, expected: string): number {
    const wordsOf = (text: string) => text.match(/[\p{L}\p{N}_]+/gu) ?? [];
    const unmatched = Map.groupBy(wordsOf(expected), (word) => word);
    const shared = wordsOf(found).filter((word) => unmatched.get(word)?.pop()).length;
    return (2 * shared) / (wordsOf(found).length + wordsOf(expected).length);
  }

  test("match their reference texts with a mean F1 of 0.95, and none under 0.85", async ({ annotate }) => {
    const names = ["cityam-alibaba", "cnbc-coty", "foxbusiness-home-depot", "reuters-asian-shares"];
    const scores = names.map((name) => {
      const { text, title, date } = extract(readFileSync(recordingPath(`articles/${name}.html`)));
      expect(title).not.toBe("");
      expect(date).toMatch(/^2019-11-/);
      return wordF1(text, readRecording(`articles/${name}.expected.json`).articleBody);
    });
    await annotate(`F1: ${scores.map((score) => score.toFixed(3)).join(", ")}`);
    expect(Math.min(...scores)).toBeGreaterThanOrEqual(0.85);
    expect(scores.reduce((sum, score) => sum + score) / scores.length).toBeGreaterThanOrEqual(0.95);
  });
});
