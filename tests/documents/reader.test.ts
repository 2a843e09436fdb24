import { describe, expect, onTestFinished, test } from "vitest";
import { systemClock } from "../../functions/core/clock.ts";
import { checkReadable, MAX_DOCUMENT_BYTES } from "../../functions/plugins/documents/index.ts";
import { DocumentReader } from "../../functions/plugins/documents/reader.ts";
import { drawn, PROSE, parsed, pdfOf, SENTENCE } from "./samples.ts";

function readerWith(limits: ConstructorParameters<typeof DocumentReader>[1] = {}) {
  const reader = new DocumentReader(systemClock, limits);
  onTestFinished(() => reader.close());
  return (source: string | Buffer, name: string, owner = "alice", signal = new AbortController().signal) =>
    reader.read(Buffer.from(source), { name }, signal, owner);
}

test("a file's format comes from its bytes, its type or its name", () => {
  const formatOf = (start: string, type?: string, name?: string) =>
    checkReadable(Buffer.from(start), { type, name }, 9);
  expect(formatOf("%PDF-1.7", "text/html")).toBe("pdf");
  expect(formatOf("a,b", "application/vnd.ms-excel", "SALES.CSV")).toBe("csv");
  expect(formatOf("<p>", "text/html; charset=utf-8", "report.pdf")).toBe("html");
  expect(formatOf("<!DOCTYPE html>", "application/octet-stream")).toBe("html");
  expect(formatOf("A PDF starts with %PDF-", undefined, "notes.md")).toBe("text");
  expect(() => formatOf("PK\x03\x04\0\0", undefined, "sheet.csv")).toThrow("Only PDF, HTML, CSV and text");
  expect(() => checkReadable(Buffer.from("%PDF-"), {}, MAX_DOCUMENT_BYTES + 1)).toThrow("the limit is 30 MB");
});

describe("a CSV", () => {
  test.each([
    ["commas", 'Name,Price\n"Café, large","1,50"\n'],
    ["semicolons", "Name;Price\r\nCafé, large;1,50\r\n;\r\n"],
    ["tabs, in UTF-16", Buffer.from("\ufeffName\tPrice\rCafé, large\t1,50", "utf16le")],
    ["a declared delimiter", Buffer.from('sep=;\nName; Price\n"Café,\nlarge"; 1,50', "latin1")],
  ])("with %s is a grid", async (_, source) => {
    expect((await parsed("csv", source)).text).toBe("Name | Price\nCafé, large | 1,50");
  });

  test("with a quote left open is refused", async () => {
    await expect(parsed("csv", 'a,b\n1,"2\n3,4')).rejects.toThrow("after its row 1");
  });
});

describe("the parser's thread", () => {
  const deep = `${"<div>".repeat(20_000)}${PROSE}`;

  test("parses an owner's file once, and gives another owner nothing of it", async () => {
    const read = readerWith();
    const [first, again, his] = await Promise.all([
      read("Hi", "a.txt"),
      read("Hi", "b.txt"),
      read("Hi", "a.txt", "bob"),
    ]);
    expect(again).toBe(first);
    expect(his).not.toBe(first);
    expect((await read("Ho", "a.txt")).pages).toEqual(["Ho"]);
  });

  test("is replaced after a file exhausts its heap or its buffers", async () => {
    const read = readerWith({ largeMb: 40 });
    const hungry = read(`<p a b c d e f g h>${SENTENCE}</p>`.repeat(20_000), "a.html");
    await expect(hungry).rejects.toMatchObject({ cause: { code: "ERR_WORKER_OUT_OF_MEMORY" } });
    const packed = read(pdfOf([Buffer.alloc(100 * 1024 * 1024, " ")]), "a.pdf");
    await expect(packed).rejects.toMatchObject({ code: "page_unreadable", cause: { cause: "buffers" } });
    expect((await read(pdfOf([drawn("Hello")]), "b.pdf")).pages).toEqual(["Hello"]);
  });

  test("takes owners in turn, and leaves no small file waiting for a large one", async () => {
    const read = readerWith();
    const cancel = new AbortController();
    const large = read("<div>".repeat(20_000) + PROSE.repeat(400), "a.html", "alice", cancel.signal);
    const order: unknown[] = [];
    const add = async (text: string) => order.push((await read(text, "a.txt", text.split(" ")[0])).pages[0]);
    await Promise.all(["alice 1", "alice 2", "alice 3", "bob 1"].map(add));
    expect(order.indexOf("bob 1")).toBeLessThan(2);
    cancel.abort();
    await expect(large).rejects.toMatchObject({ name: "AbortError" });
  });

  test("is stopped at its time limit, or when the task is cancelled", async () => {
    await expect(readerWith({ shortMs: 20 })(deep, "a.html")).rejects.toThrow("too complex");
    await expect(readerWith()(deep, "a.html", "alice", AbortSignal.timeout(20))).rejects.toMatchObject({
      name: "TimeoutError",
    });
  });
});
