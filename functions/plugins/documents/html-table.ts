import { type Cell, gridLines, isRow } from "./grid.ts";

/** HTML's own limit on `colspan`. */
const MAX_SPAN = 1000;
/** A cell of several lines and more characters than this is a column of the page. */
const MAX_CELL_CHARACTERS = 2000;

/** Gives each cell its place, as `colspan` and `rowspan` say. */
export class HtmlTable {
  readonly #rows: Cell[][] = [];
  /** Cells that reach down into the present row from those above, left to right. */
  #hanging: (Cell & { lastRow: number })[] = [];
  #column = 0;
  #isLayout = false;

  addRow(): void {
    this.#hanging = this.#hanging
      .filter(({ lastRow }) => lastRow >= this.#rows.length)
      .sort((left, right) => left.start - right.start);
    this.#rows.push(this.#hanging.filter(({ text }) => text));
    this.#column = 0;
  }

  addCell(text: string, { colspan = "1", rowspan = "1" }: Record<string, string>): void {
    if (this.#rows.length === 0) this.addRow();
    for (const { start, end } of this.#hanging) {
      if (start <= this.#column && this.#column < end) this.#column = end;
    }
    const start = this.#column;
    this.#column += Math.min(Math.max(Number.parseInt(colspan, 10) || 1, 1), MAX_SPAN);
    const cell = { text, start, end: this.#column };
    if (text) this.#rows.at(-1)?.push(cell);
    // A rowspan of 0 reaches to the end.
    const height = rowspan === "0" ? Number.POSITIVE_INFINITY : Number.parseInt(rowspan, 10);
    if (height > 1) this.#hanging.push({ ...cell, lastRow: this.#rows.length + height - 2 });
    this.#isLayout ||= text.includes("\n") && (text.length > MAX_CELL_CHARACTERS || isRow(text));
  }

  text(): string {
    const rows = this.#rows.map((cells) => cells.toSorted((left, right) => left.start - right.start));
    const isGrid = !this.#isLayout && rows.some((cells) => cells.length > 1);
    return isGrid
      ? gridLines(rows).join("\n")
      : rows.flatMap((cells) => cells.map(({ text }) => text)).join("\n");
  }
}
