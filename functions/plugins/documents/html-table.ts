import { type Cell, gridLines, isFigure } from "./grid.ts";

/** HTML's own limit on `colspan`. */
const MAX_SPAN = 1000;
/** In a table without figures, a cell of more characters than this is a column of the page. */
const MAX_CELL_CHARACTERS = 2000;

/** Gives each cell its place, as `colspan` and `rowspan` say. */
export class HtmlTable {
  readonly #rows: Cell[][] = [];
  /** Cells that reach down into the present row from those above, left to right. */
  #hanging: { cell: Cell; lastRow: number }[] = [];
  #column = 0;
  /** It holds another grid, so it only lays out the page. */
  holdsGrid = false;
  /** Adds the cell that is being read, if there is one. */
  endCell = () => {};

  addRow(): void {
    this.#hanging = this.#hanging
      .filter(({ lastRow }) => lastRow >= this.#rows.length)
      .sort((left, right) => left.cell.start - right.cell.start);
    this.#rows.push(this.#hanging.map(({ cell }) => cell).filter(({ text }) => text));
    this.#column = 0;
  }

  addCell(text: string, { colspan = "1", rowspan = "1" }: Record<string, string>): void {
    if (this.#rows.length === 0) this.addRow();
    for (const { cell } of this.#hanging) {
      if (cell.start <= this.#column && this.#column < cell.end) this.#column = cell.end;
    }
    const start = this.#column;
    this.#column += Math.min(Math.max(Number.parseInt(colspan, 10) || 1, 1), MAX_SPAN);
    const cell = { text, start, end: this.#column };
    if (text) this.#rows.at(-1)?.push(cell);
    // A rowspan of 0 reaches to the end.
    const height = rowspan === "0" ? Number.POSITIVE_INFINITY : Number.parseInt(rowspan, 10);
    if (height > 1) this.#hanging.push({ cell, lastRow: this.#rows.length + height - 2 });
  }

  isGrid(): boolean {
    const texts = this.#rows.flat().map(({ text }) => text);
    const holdsPage = texts.some((text) => text.length > MAX_CELL_CHARACTERS) && !texts.some(isFigure);
    return !this.holdsGrid && !holdsPage && this.#rows.some((cells) => cells.length > 1);
  }

  text(): string {
    const rows = this.#rows.map((cells) => cells.toSorted((left, right) => left.start - right.start));
    // A cell that spans rows is in each of them, and a layout's text must come only once.
    const lines = this.isGrid() ? gridLines(rows) : [...new Set(rows.flat())].map(({ text }) => text);
    return lines.join("\n");
  }
}
