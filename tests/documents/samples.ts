import { deflateSync } from "node:zlib";
import type { RawFile } from "../../functions/plugins/documents/document.ts";
import { parseDocument } from "../../functions/plugins/documents/parse.ts";

export const SENTENCE = "Sales rose by a fifth in the quarter, the company said, and it raised its outlook.";
export const PROSE = `<p>${SENTENCE}</p>`.repeat(10);

/** Parses as the parser's thread does, without the cost of starting one. */
export async function parsed(format: RawFile["format"], source: string | Buffer, charset?: string) {
  const document = await parseDocument({ format, bytes: new Uint8Array(Buffer.from(source)), charset });
  return { ...document, text: document.pages.join("\n") };
}

/** Draws text in 10-point Helvetica, `y` points from the top of the page. */
export const drawn = (text: string, x = 50, y = 50) =>
  `BT /F1 10 Tf ${x} ${792 - y} Td (${text.replace(/[()]/g, "\\$&")}) Tj ET\n`;

/** A page of lines, each a sentence or the cells of a row. */
export const pageOf = (...lines: (string | string[])[]) =>
  lines
    .flatMap((line, row) =>
      [line].flat().map((cell, column) => drawn(cell, column ? 220 + 80 * column : 50, 50 + 12 * row)),
    )
    .join("");

export const PICTURE = "q 500 0 0 700 50 50 cm BI /W 1 /H 1 /BPC 8 /CS /G ID x EI Q\n";

/** A PDF from each page's drawing commands. */
export function pdfOf(pages: (string | Buffer)[], trailer = ""): Buffer {
  const objects = [
    "<< /Type /Catalog /Pages 2 0 R >>",
    `<< /Type /Pages /Count ${pages.length} /Kids [${pages.map((_, at) => `${4 + 2 * at} 0 R`).join(" ")}] >>`,
    "<< /Type /Font /Subtype /Type1 /BaseFont /Helvetica /Encoding /WinAnsiEncoding >>",
    ...pages.flatMap((commands, at) => {
      const packed = deflateSync(commands, { level: 1 }).toString("latin1");
      return [
        `<< /Type /Page /Parent 2 0 R /MediaBox [0 0 612 792] /Resources << /Font << /F1 3 0 R >> >> /Contents ${5 + 2 * at} 0 R >>`,
        `<< /Length ${packed.length} /Filter /FlateDecode >>\nstream\n${packed}\nendstream`,
      ];
    }),
  ];
  let body = "%PDF-1.4\n";
  let table = `xref\n0 ${objects.length + 1}\n0000000000 65535 f \n`;
  for (const [at, object] of objects.entries()) {
    table += `${String(body.length).padStart(10, "0")} 00000 n \n`;
    body += `${at + 1} 0 obj\n${object}\nendobj\n`;
  }
  const end = `trailer\n<< /Size ${objects.length + 1} /Root 1 0 R ${trailer} >>\nstartxref\n${body.length}\n%%EOF\n`;
  return Buffer.from(body + table + end, "latin1");
}
