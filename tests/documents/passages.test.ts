import * as fc from "fast-check";
import { expect, test } from "vitest";
import { bestPassages, rankTexts } from "../../functions/plugins/documents/index.ts";
import { pageOf, parsed, pdfOf, SENTENCE } from "./samples.ts";

const FILLER = `${SENTENCE}\n\n`.repeat(30);

test("passages come best first from several documents, with their pages", async () => {
  const manual = await parsed(
    "pdf",
    pdfOf([pageOf("Plug in the printer."), pageOf("Resetting a password takes a minute.")]),
  );
  const policy = await parsed("text", `${FILLER}Passwords expire each year.\n\n${FILLER}`);
  expect(await bestPassages([policy, manual], "How do I reset my password?")).toEqual([
    { document: 1, page: 2, text: "Resetting a password takes a minute." },
    { document: 0, page: undefined, text: expect.stringContaining("Passwords expire each year.") },
  ]);
  expect(await bestPassages([policy, manual], "zebra")).toEqual([]);
  expect(await bestPassages([], "password")).toEqual([]);
});

test("a row deep in a long table comes with the table's headings", async () => {
  const rows = Array.from(
    { length: 2000 },
    (_, at) => `Part ${at},${at === 1500 ? "Sprocket" : "Bolt"},${at}.50`,
  );
  const table = await parsed("csv", ["Part,Kind,Price", ...rows].join("\n"));
  const [passage] = await bestPassages([table], "sprockets", { characters: 150 });
  expect(passage?.text).toMatch(/^Part \| Kind \| Price\n…\n.*Part 1500 \| Sprocket \| 1500.50/s);
});

test("a title above a table of words does not take the place of its headings", async () => {
  const rows = Array.from({ length: 2000 }, (_, at) => `Bolt,${at === 1500 ? "Cellar" : "Attic"}`);
  const table = await parsed("csv", ["Stock list,", "Part,Place", ...rows].join("\n"));
  const [passage] = await bestPassages([table], "cellar", { characters: 300 });
  expect(passage?.text).toMatch(/^Stock list \| \nPart \| Place\n.*Cellar/s);
});

test("a glossary finds a part by its heading and not in the contents, and an abbreviation is no common word", async () => {
  const pages = [
    pageOf(["Returns", "3"]),
    pageOf("Staff are friendly."),
    pageOf("Returns", "Bring the receipt."),
  ];
  const manual = await parsed("pdf", pdfOf(pages));
  const parts = { returns: { asked: [], titles: ["returns"], lines: [] } };
  const glossary = { parts, terms: [{ asked: ["AR"], written: [], parts: ["returns"] }], asides: [] };
  const pagesFor = async (query: string) =>
    (await bestPassages([manual], query, { glossary })).map(({ page }) => page);
  expect(await pagesFor("What is an AR?")).toEqual([3]);
  expect(await pagesFor("Are staff kind?")).toEqual([2]);
});

test("words match without their case, accents, endings or thousands marks, and by their start", async () => {
  const texts = [
    "Nestlé's margins",
    "Sales of 12,500 units",
    "The IT budget",
    "It rained",
    "Semiconductors",
    "Выручка выросла",
  ];
  const found = (query: string) => rankTexts(texts, (text) => text, query);
  const queries = ["NESTLE margin", "12500", "what is the IT budget", "it rained", "semicon", "выручка"];
  expect(await Promise.all(queries.map(async (query) => (await found(query))[0]))).toEqual(texts);
  expect(await found("?!")).toEqual([]);
});

test("a search of many texts follows each addition, change and deletion since the last one", async () => {
  const texts = Array.from(
    { length: 250 },
    (_, index) => `Note ${index} on ${index % 120 ? "bonds" : "gold"}`,
  );
  const gold = () => rankTexts(texts, (text) => text, "gold");
  expect((await gold()).sort()).toEqual(["Note 0 on gold", "Note 120 on gold", "Note 240 on gold"]);
  texts.unshift("Note 999 on gold");
  texts.splice(texts.indexOf("Note 120 on gold"), 1);
  texts[texts.indexOf("Note 240 on gold")] = "Note 240 on oil";
  expect((await gold()).sort()).toEqual(["Note 0 on gold", "Note 999 on gold"]);
});

test("any text is covered by its sections, and its passages keep to their room", async () => {
  const piece = fc.constantFrom(
    "Tax ",
    "rose. ",
    "\n",
    "\n\n",
    " | ",
    "12",
    "📈",
    "Head:\n",
    "x".repeat(700),
  );
  const property = fc.asyncProperty(
    fc.array(piece, { maxLength: 150, size: "max" }),
    fc.integer({ min: 50, max: 3000 }),
    async (pieces, characters) => {
      const document = await parsed("text", pieces.join(""));
      expect(document.sections.map(({ start, end }) => document.text.slice(start, end)).join("")).toBe(
        document.text,
      );
      const passages = (await bestPassages([document], "tax", { characters })).map(({ text }) => text);
      expect(passages.join("").length).toBeLessThanOrEqual(characters);
      expect(passages.every((text) => text.isWellFormed() && text.includes("Tax"))).toBe(true);
    },
  );
  await fc.assert(property, { seed: 1, numRuns: 60 });
});

test("a company's report is searched with the financial glossary wherever it came from, and other files are not", async () => {
  const find = async (...pages: Parameters<typeof pageOf>[]) => {
    const document = await parsed("pdf", pdfOf(pages.map((lines) => pageOf(...lines))));
    return (await bestPassages([document], "capex")).map(({ page }) => page);
  };
  const row = ["Purchases of property", "(31)"];
  expect(await find([SENTENCE], ["Consolidated Statements of Cash Flows", row])).toEqual([2]);
  expect(await find(["Ask the office for a balance sheet."], ["Holiday plans", row])).toEqual([]);
});
