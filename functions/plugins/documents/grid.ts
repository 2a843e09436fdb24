// Lays a table's cells out as a grid. HTML and PDF both know only how far each cell reaches, so they share this.

/** A cell that has text. Its reach is in any unit, such as columns or points. */
export interface Cell {
  text: string;
  start: number;
  end: number;
}

const SEPARATOR = " | ";
/** A longer cell that spans columns is a remark, and no heading of theirs. */
const MAX_HEADING_CHARACTERS = 100;
const OPENING_SIGN = /^(\(|\(?[A-Z]{0,2}\p{Sc}\(?)$/u;
const CLOSING_SIGN = /^(\)|\)? ?%\)?)$/;
const BULLET = /^[•●▪◦■·]$/;
const FOOTNOTE_MARK = /^(\^\d|\(\w\)|\*+)$/;

export const isRow = (line: string): boolean => line.includes(SEPARATOR);

/** A number with its signs, or the dash that stands for none. A year is a heading. */
export const isFigure = (text: string): boolean =>
  /^[-+−(\s]*([A-Z]{0,2}\p{Sc})?[-+−(\s]*(\.?\d[\d.,]*|[—–-])[\s)%]*$/u.test(text.slice(0, 40)) &&
  !/^(19|20)\d\d$/.test(text);

/** One row as one line. Empty cells stay, so that each figure is under its own heading. */
export const rowLine = (cells: readonly string[]): string =>
  cells.map((cell) => cell.replace(/\s+/g, " ").trim().replaceAll("|", "\\|")).join(SEPARATOR);

/** Takes rows of cells from left to right. A heading is repeated over each column that it spans. */
export function gridLines(cells: readonly Cell[][]): string[] {
  const rows = cells.filter((row) => row.length > 0).map(withSignsJoined);
  const columns = columnsOf(rows);
  const grid = rows.map((row) => {
    const texts = columns.map(() => "");
    for (const cell of row) {
      const [first, last] = reachOf(cell, columns);
      const isTitle = first === 0 && (row.length === 1 || row.some(({ text }) => isFigure(text)));
      const isRepeated = !isTitle && !isFigure(cell.text) && cell.text.length <= MAX_HEADING_CHARACTERS;
      texts.fill(cell.text, first, (isRepeated ? last : first) + 1);
    }
    return texts;
  });
  const isUsed = columns.map((_, column) => grid.some((texts) => texts[column]));
  return grid.map((texts) => rowLine(texts.filter((_, column) => isUsed[column])));
}

/** Reports set a `$`, `)` or `%` in a cell of its own, so that the digits line up. It belongs to its figure. */
export function withSignsJoined(row: readonly Cell[]): Cell[] {
  const joined: Cell[] = [];
  for (const cell of row) {
    const last = joined.at(-1);
    if (last && OPENING_SIGN.test(last.text) && isFigure(cell.text)) {
      joined.splice(-1, 1, { ...cell, text: last.text + cell.text });
    } else if (last && CLOSING_SIGN.test(cell.text) && isFigure(last.text)) {
      joined.splice(-1, 1, { ...last, text: last.text + cell.text });
    } else if (last && row.length === 2 && marks(last.text, cell.text)) {
      joined.splice(-1, 1, { ...cell, start: last.start, text: `${last.text} ${cell.text}` });
    } else joined.push(cell);
  }
  return joined;
}

/** A bullet or a footnote's mark beside its text makes no table. */
const marks = (mark: string, text: string) =>
  BULLET.test(mark) || (FOOTNOTE_MARK.test(mark) && !isFigure(text));

/** The first and the last of the vertical lines that make up a column. */
type Column = { first: number; last: number };

/** Draws as few vertical lines as will pass through every cell, so that columns that only add space vanish. */
function columnsOf(rows: readonly Cell[][]): Column[] {
  const lines: Column[] = [];
  for (const { start, end } of rows.flat().sort((left, right) => left.end - right.end)) {
    if (start >= (lines.at(-1)?.last ?? Number.NEGATIVE_INFINITY)) lines.push({ first: end, last: end });
  }
  // A centred heading and a short figure on the right may not overlap, though a longer figure reaches both.
  // Such neighbours are one column, unless some row has a cell in each.
  const reaches = rows.map((row) => row.map((cell) => reachOf(cell, lines)));
  const columns: (Column & { firstLine: number })[] = [];
  for (const [line, column] of lines.entries()) {
    const open = columns.at(-1);
    const cellsIn = (row: (typeof reaches)[number]) =>
      row.filter(([first, last]) => first <= line && last >= (open?.firstLine ?? 0));
    const isShared = (row: (typeof reaches)[number]) =>
      row.some(([first, last]) => first < line && last >= line);
    if (open && reaches.every((row) => cellsIn(row).length < 2) && reaches.some(isShared))
      open.last = column.last;
    else columns.push({ ...column, firstLine: line });
  }
  return columns;
}

/** The first and the last column that a cell reaches. */
function reachOf({ start, end }: Cell, columns: readonly Column[]): [number, number] {
  return [columns.findIndex(({ last }) => last > start), columns.findLastIndex(({ first }) => first <= end)];
}
