// Writes and reads the lines of an export file.

import { createHash } from "node:crypto";
import { createReadStream } from "node:fs";
import { stat } from "node:fs/promises";
import { DecodeStream } from "encoding-sniffer";
import { BullpenError } from "../core/errors.ts";
import { isObject, jsonOrText } from "../core/json.ts";
import {
  EXPORT_FORMAT,
  type ExportTrailer,
  exportHeader,
  exportTrailer,
  type RecordLine,
  recordLine,
} from "../plugins/backup/index.ts";

/** The line is ASCII, which no shell's redirection or editor's encoding can spoil. */
export function toLine(value: object): string {
  const escaped = (character: string) => `\\u${character.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return `${JSON.stringify(value).replace(/[\u007f-\uffff]/g, escaped)}\n`;
}

export const canonicalJson = (value: object) =>
  JSON.stringify(value, (_name, part) =>
    isObject(part)
      ? Object.fromEntries(Object.entries(part).sort(([left], [right]) => (left < right ? -1 : 1)))
      : part,
  );

/** Sums up what the records say, and not how they are spelled, so spacing and the order of fields may change. */
export class RecordSum {
  readonly #hash = createHash("sha256");
  #records = 0;

  add(line: RecordLine): void {
    this.#hash.update(canonicalJson(line));
    this.#records++;
  }

  get trailer(): ExportTrailer {
    return { records: this.#records, sha256: this.#hash.copy().digest("hex") };
  }
}

/** Gives each record, and throws at the end unless they are the ones that were exported. */
export async function* readExport(file: string, sum = new RecordSum()): AsyncGenerator<RecordLine> {
  const refusal = (problem: string) => new BullpenError("bad_export", `${file} ${problem}`);
  let format: number | undefined;
  let trailer: ExportTrailer | undefined;
  for await (const { number, value } of jsonLines(file)) {
    if (format === undefined) {
      format = exportHeader.safeParse(value).data?.format;
      if (format === undefined) throw refusal("does not start as the files of `bullpen export` do.");
      if (format === EXPORT_FORMAT) continue;
      throw refusal(
        `has export format ${format}, and this Bullpen reads format ${EXPORT_FORMAT}. Use a later release.`,
      );
    }
    if (trailer) throw refusal(`goes on after the end of the export, on line ${number}.`);
    const line = recordLine.safeParse(value).data;
    if (line) {
      sum.add(line);
      yield line;
    } else {
      trailer = exportTrailer.safeParse(value).data;
      if (!trailer) throw refusal(`is damaged or cut short: line ${number} is not a whole record.`);
    }
  }
  if (!trailer) throw refusal(format === undefined ? "is empty." : "is cut short: its last line is missing.");
  const { records, sha256 } = sum.trailer;
  if (records !== trailer.records)
    throw refusal(`has ${records} records, and was exported with ${trailer.records}.`);
  if (sha256 !== trailer.sha256)
    throw refusal("has changed since it was exported: its checksum does not match.");
}

async function* jsonLines(file: string): AsyncGenerator<{ number: number; value?: unknown }> {
  const stats = await stat(file).catch((error) => {
    throw new BullpenError("bad_export", `Cannot read ${file} (${error.code}).`);
  });
  if (!stats.isFile())
    throw new BullpenError("bad_export", `${file} is not a plain file, which can be read twice.`);
  const bytes = createReadStream(file);
  const input = bytes.pipe(new DecodeStream({ transportLayerEncodingLabel: "utf-8" }));
  bytes.on("error", ({ message }) =>
    input.destroy(new BullpenError("bad_export", `Cannot read ${file}: ${message}`)),
  );
  try {
    let number = 0;
    for await (const text of linesOf(input.setEncoding("utf8"))) {
      number++;
      if (text.trim()) yield { number, value: jsonOrText(text) };
    }
  } finally {
    bytes.destroy();
  }
}

/** Node's readline also ends a line at U+2028, which JSON may hold inside a string. */
async function* linesOf(chunks: AsyncIterable<string>): AsyncGenerator<string> {
  let unfinished = "";
  for await (const chunk of chunks) {
    const lines = chunk.split("\n");
    lines[0] = unfinished + lines[0];
    unfinished = lines.pop() ?? "";
    yield* lines;
  }
  yield unfinished;
}
