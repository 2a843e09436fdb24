import { expect, test } from "vitest";
import { drawn, PICTURE, pageOf, parsed, pdfOf } from "./samples.ts";

const pagesOf = async (...pages: string[]) => (await parsed("pdf", pdfOf(pages))).pages;

test("a table is a grid, even if it is drawn column by column and has an empty cell", async () => {
  const table = [
    drawn("Sales", 50, 62) + drawn("Fees", 50, 74) + drawn("Loss", 50, 86),
    drawn("2025", 290, 50) + drawn("$", 270, 62) + drawn("1,200", 300, 62) + drawn("(7)", 315, 86),
    drawn("2024", 370, 50) + drawn("$", 350, 62) + drawn("900", 388, 62) + drawn("5", 399, 74),
  ];
  expect(await pagesOf(table.join(""))).toEqual([
    " | 2025 | 2024\nSales | $1,200 | $900\nFees |  | 5\nLoss | (7) | ",
  ]);
});

test("columns of prose are read one after the other", async () => {
  const lineOf = (side: string, row: number) => `this is line ${row} of the column on the ${side}`;
  const rows = [0, 1, 2, 3, 4, 5];
  const page = rows.map(
    (row) => drawn(lineOf("left", row), 50, 50 + 12 * row) + drawn(lineOf("right", row), 320, 50 + 12 * row),
  );
  const columns = ["left", "right"].map((side) => rows.map((row) => lineOf(side, row)).join("\n"));
  expect(await pagesOf(page.join(""))).toEqual([columns.join("\n\n")]);
});

test("a table set sideways, a footnote's mark and text printed twice all read as they look", async () => {
  const sideways = `q 0 1 -1 0 792 0 cm ${pageOf(["Tools", "5"], ["Toys", "6"])} Q`;
  const footnote = `${drawn("Up 12")} BT /F1 6 Tf 76.8 746 Td (3) Tj ET`;
  const bold = drawn("Total") + drawn("Total", 50.3);
  expect(await pagesOf(sideways, footnote, bold)).toEqual(["Tools | 5\nToys | 6", "Up 12^3", "Total"]);
});

test("a scanned page keeps its number among the others", async () => {
  expect(await pagesOf(drawn("One"), PICTURE, drawn("Three"))).toEqual(["One", "", "Three"]);
});

const hex = `<${"ab".repeat(32)}>`;
const locked = `/Encrypt << /Filter /Standard /V 1 /R 2 /P -4 /O ${hex} /U ${hex} >> /ID [${hex} ${hex}]`;
test.each([
  ["scanned", pdfOf([PICTURE, PICTURE]), "probably scanned"],
  [
    "scanned and stamped",
    pdfOf([PICTURE + drawn("Scanned with Acme Scan"), PICTURE + drawn("Page 2")]),
    "probably scanned",
  ],
  ["locked", pdfOf([drawn("Secret")], locked), "locked with a password"],
  ["cut short", pdfOf([drawn("One")]).subarray(0, 150), "broken"],
  ["empty", Buffer.alloc(0), "broken"],
  ["a web page", Buffer.from("<html>Sign in</html>"), "broken"],
  ["too long", pdfOf(Array(601).fill("")), "601 pages, and the limit is 600"],
])("a PDF that is %s is refused with the reason", async (_, bytes, reason) => {
  await expect(parsed("pdf", bytes)).rejects.toThrow(reason);
});
