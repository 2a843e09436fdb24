import { readFileSync } from "node:fs";
import { gunzipSync } from "node:zlib";
import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { splitText } from "../../functions/plugins/documents/index.ts";
import { describeRecorded, readRecording, recordingPath } from "../support/recordings.ts";
import { PROSE, parsed, SENTENCE } from "./samples.ts";

const extract = (source: string | Buffer, charset?: string) => parsed("html", source, charset);

describe("an article's text", () => {
  test("keeps paragraphs, lists and tables, and leaves out what surrounds the story", async () => {
    const article = await extract(`<title>Acme &amp; Sons</title><nav><a href="/">Home</a></nav>
      <article><time datetime="2026-03-04"></time>${PROSE}
        <p>Up <b>5</b>%,\n to $12<sup>1</sup>.<br>See <a href="/q">the filing</a> for more.</p>
        <p><a href="/other">Read more: another story</a></p><p hidden>Hidden</p><script>code()</script>
        <figure><img src="a.png"><figcaption>A photograph</figcaption></figure>
        <ul><li>One<li>Two</ul><table><tr><th>Item<th>2025<th>2026<tr><td>Sales<td><td>12</table></article>`);
    expect(article).toMatchObject({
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
  ])("is found in %s", async (source) => expect((await extract(source)).text).toBe("Hello"));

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
  ])("is decoded in the charset declared by %s", async (_, bytes, charset, text) => {
    expect((await extract(bytes, charset)).text).toBe(text);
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

describe("a table", () => {
  const linesOf = async (rows: string) => (await extract(`<table>${rows}</table>`)).text.split("\n");

  test("keeps each figure under its heading, whatever the spans", async () => {
    const rows = `<tr><th rowspan=2>Region<th rowspan=2>Line<th colspan=2>Sales<tr><th>2025<th>2024
      <tr><td rowspan=2>North<td>Tools<td>1<td>2<tr><td>Toys<td><td>4<tr><td colspan=2>Total<td>1<td>6`;
    expect(await linesOf(rows)).toEqual([
      "Region | Line | Sales | Sales",
      "Region | Line | 2025 | 2024",
      "North | Tools | 1 | 2",
      "North | Toys |  | 4",
      "Total |  | 1 | 6",
    ]);
  });

  test("joins a sign in a cell of its own to its figure, and drops the columns that only add space", async () => {
    const rows = `<tr><td><td colspan=3>2025<td>&nbsp;<td colspan=3>2024
      <tr><td>Sales<td>$<td>1,200<td><td><td>$<td>(35<td>)
      <tr><td>Margin<td colspan=2>12.5<td>%<td><td colspan=2>(3<td>)%
      <tr><td>Fees<br>and | tolls<td><td>—<td><td><td><td>7<td>`;
    expect(await linesOf(rows)).toEqual([
      " | 2025 | 2024",
      "Sales | $1,200 | $(35)",
      "Margin | 12.5% | (3)%",
      "Fees and \\| tolls | — | 7",
    ]);
  });

  test("leaves a sign that is a heading", async () => {
    expect(await linesOf("<tr><td>Line<td>2025<td>%<td>$<td>%<tr><td>Tools<td>5<td>6<td>7<td>8")).toEqual([
      "Line | 2025 | % | $ | %",
      "Tools | 5 | 6 | 7 | 8",
    ]);
  });

  const links = ["Acme Holdings", "Bolt Industries"].map(
    (name, at) => `<tr><td><a href="/${at}">${name}</a><td>${at}`,
  );
  const table = `<div><table>${links.join("")}</table></div>`;
  test.each([
    ["in the article", `<article>${PROSE}${table}</article>`],
    ["apart from the prose", `<div><div>${PROSE}</div></div><section><div>${table}</div></section>`],
    ["alone", table],
  ])("keeps its cells that are links, %s", async (_, source) => {
    const { text } = await extract(source);
    expect(text.match(/^.* \| .*$/gm)).toEqual(["Acme Holdings | 0", "Bolt Industries | 1"]);
  });

  test("is not made of a page's layout, or of its menu", async () => {
    const { text } = await extract(
      `<nav>${table}</nav><table><tr><td>${PROSE}<table><tr><td>A<td>1</table><td>Side</table>`,
    );
    expect(text.match(/^.* \| .*$/gm)).toEqual(["A | 1"]);
  });
});

test("an inline XBRL filing is read whole, without its hidden facts", async () => {
  const { text } =
    await extract(`<?xml version="1.0"?><html xmlns:ix="http://www.xbrl.org/2013/inlineXBRL"><body>
    <div style="display:none"><ix:header><ix:hidden>0000012345</ix:hidden></ix:header></div>
    <div class="footer"><a href="#1">Item 1</a></div><div>Sales were $<ix:nonFraction scale="6">12</ix:nonFraction> million</div>
    <table><tr><td/><td>2025</td></tr><tr><td>Tax</td><td>9<span style="position:relative;top:-3pt">1</span></td></tr></table></body></html>`);
  expect(text).toBe("Item 1\nSales were $12 million\n\n | 2025\nTax | 9^1");
});

test("a filing whose cells are never closed keeps its grid", async () => {
  const rows = "<TR><TD><FONT>Tax<TD><P>1<TR><TD><B>Fees<TD><FONT>2";
  const { text } = await extract(`<DOCUMENT>\n<TYPE>10-K\n<TEXT>\n<TABLE>${rows}</TABLE>The end`);
  expect(text).toBe("Tax | 1\nFees | 2\n\nThe end");
});

describeRecorded("saved filings", () => {
  test.each([
    ["aapl-10-k-2024-11-01", "Total net sales | 391,035 | 383,285 | 394,328"],
    ["ko-10-k-2025-02-20", "Net Operating Revenues | $47,061 | $45,754 | $43,004"],
  ])("%s comes out whole and clean", async (name, row) => {
    const { text, truncated } = await extract(gunzipSync(readFileSync(recordingPath(`sec/${name}.html.gz`))));
    expect([truncated, text.slice(0, 13), text.includes(row), /^signatures$/im.test(text)]).toEqual([
      false,
      "UNITED STATES",
      true,
      true,
    ]);
    expect(text.match(/us-gaap:|\| [$)] \|/g)).toBeNull();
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
    const scores = await Promise.all(
      names.map(async (name) => {
        const { text, title, date } = await extract(readFileSync(recordingPath(`articles/${name}.html`)));
        expect(title).not.toBe("");
        expect(date).toMatch(/^2019-11-/);
        return wordF1(text, readRecording(`articles/${name}.expected.json`).articleBody);
      }),
    );
    await annotate(`F1: ${scores.map((score) => score.toFixed(3)).join(", ")}`);
    expect(Math.min(...scores)).toBeGreaterThanOrEqual(0.85);
    expect(scores.reduce((sum, score) => sum + score) / scores.length).toBeGreaterThanOrEqual(0.95);
  });
});
