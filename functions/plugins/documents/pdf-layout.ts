// A PDF holds only pieces of text and their positions. This finds its lines, columns of prose and tables.
import { type Cell, gridLines, isFigure, withSignsJoined } from "./grid.ts";

/** A piece of text as the PDF library gives it. */
interface Item {
  str: string;
  dir?: string;
  transform: number[];
  width: number;
}

interface Piece extends Cell {
  /** The baseline, measured down the page. */
  y: number;
  size: number;
  rightToLeft: boolean;
}

interface Line {
  y: number;
  size: number;
  cells: Cell[];
}

/** Distances, as multiples of the font's size. */
const EM = {
  sameLine: 0.5,
  raised: 0.2,
  space: 0.12,
  betweenFigures: 0.35,
  betweenCells: 0.9,
  betweenTables: 1.6,
  paragraph: 1.9,
  figureWidth: 3.5,
};
/** Text is in columns if this many lines of prose stand beside as many others. */
const COLUMN_LINES = 5;
/** A table ends at this many lines in a row that have only one cell. */
const MAX_LABEL_LINES = 5;

export function pageText(items: readonly Item[]): string {
  // Text that is turned, such as a table set sideways, is read apart from the rest.
  const byTurn = Map.groupBy(
    items.filter(({ str }) => str.trim()),
    ({ transform: [a = 1, b = 0] }) => (Math.round(Math.atan2(b, a) / (Math.PI / 2)) + 4) % 4,
  );
  const parts = [...byTurn].flatMap(([turn, turned]) =>
    inReadingOrder(linesOf(turned.flatMap((item) => piecesOf(item, turn)))).map(blockText),
  );
  return parts.filter(Boolean).join("\n\n");
}

function piecesOf({ str, dir, transform, width }: Item, turn: number): Piece[] {
  const [, , c = 0, d = 0, e = 0, f = 0] = transform;
  const [cos, sin] = [Math.cos((turn * Math.PI) / 2), Math.sin((turn * Math.PI) / 2)];
  const [start, y, size] = [e * cos + f * sin, e * sin - f * cos, Math.hypot(c, d) || 1];
  const step = Math.max(width, 0.01) / str.length;
  const piece = (text: string, offset: number) => ({
    text,
    start: start + offset * step,
    end: start + (offset + text.length) * step,
    y,
    size,
    rightToLeft: dir === "rtl",
  });
  // A column's currency sign often stands so near the figure before it that the two come as one piece.
  const figure = /^(.{1,30}) \p{Sc}$/u.exec(str)?.[1];
  return figure && isFigure(figure)
    ? [piece(figure, 0), piece(str.slice(-1), str.length - 1)]
    : [piece(str, 0)];
}

function linesOf(pieces: Piece[]): Line[] {
  const lines: { y: number; size: number; pieces: Piece[] }[] = [];
  for (const piece of pieces.sort((upper, lower) => upper.y - lower.y)) {
    const line = lines.at(-1);
    // The smaller size bounds the distance, or a watermark or a large initial would gather several lines.
    const size = line ? Math.min(Math.max(line.size, piece.size), 1.6 * Math.min(line.size, piece.size)) : 0;
    if (!line || piece.y - line.y > EM.sameLine * size) {
      lines.push({ y: piece.y, size: piece.size, pieces: [piece] });
      continue;
    }
    line.pieces.push(piece);
    if (piece.size > line.size) Object.assign(line, { y: piece.y, size: piece.size });
  }
  return lines.map(({ y, size, pieces }) => ({ y, size, cells: withSignsJoined(cellsOf(pieces)) }));
}

function cellsOf(pieces: Piece[]): Cell[] {
  const cells: Cell[] = [];
  let last: Piece | undefined;
  for (const piece of pieces.sort((left, right) => left.start - right.start)) {
    // Some programs make text bold by printing it twice.
    if (last?.text === piece.text && piece.start - last.start < (last.end - last.start) / 3) continue;
    const cell = cells.at(-1);
    const gap = cell && last ? (piece.start - cell.end) / Math.max(piece.size, last.size) : 0;
    if (!cell || !last || startsCell(cell.text, piece.text, gap)) {
      cells.push({ text: piece.text, start: piece.start, end: piece.end });
    } else {
      const isFootnote =
        last.y - piece.y > EM.raised * last.size && piece.size < last.size && /^\d/.test(piece.text);
      const joint = isFootnote ? "^" : gap > EM.space ? " " : "";
      cell.text = piece.rightToLeft ? piece.text + joint + cell.text : cell.text + joint + piece.text;
      cell.end = Math.max(cell.end, piece.end);
    }
    last = piece;
  }
  return cells;
}

function startsCell(before: string, text: string, gap: number): boolean {
  if (gap > EM.betweenCells) return true;
  if (gap <= EM.space || !isFigure(before)) return false;
  return /^\p{Sc}/u.test(text) || (gap > EM.betweenFigures && isFigure(text));
}

const isProse = ({ text }: Cell) => text.length >= 28 && /(\p{Ll}{2,} \S+ ?){2}/u.test(text);

/** Divides lines into blocks, so that each column of prose is read to its end before the next. */
function inReadingOrder(lines: Line[]): Line[][] {
  const gutter = gutterOf(lines);
  if (gutter === undefined) return [lines];
  const crosses = (line?: Line) => line?.cells.some(({ start, end }) => start < gutter && end > gutter);
  const side = (band: Line[], isLeft: boolean) =>
    band
      .map((line) => ({ ...line, cells: line.cells.filter(({ start }) => start < gutter === isLeft) }))
      .filter(({ cells }) => cells.length > 0);
  const blocks: Line[][] = [[]];
  for (const band of runsOf(lines, (line, last) => crosses(line) === crosses(last))) {
    const sides = [side(band, true), side(band, false)];
    const isColumn = (column: Line[]) => proseIn(column).length >= Math.max(COLUMN_LINES, column.length / 3);
    if (!crosses(band[0]) && sides.every(isColumn)) blocks.push(...sides.flatMap(inReadingOrder), []);
    else blocks.at(-1)?.push(...band);
  }
  return blocks;
}

const proseIn = (lines: Line[]) => lines.flatMap(({ cells }) => cells.filter(isProse));

/** A position just left of where many lines of prose start, with as many that end before it. */
function gutterOf(lines: Line[]): number | undefined {
  const prose = proseIn(lines);
  const margins = [...Map.groupBy(prose, ({ start }) => Math.round(start) - 2)];
  return margins
    .filter(([, cells]) => cells.length >= COLUMN_LINES)
    .sort(([, fewer], [, more]) => more.length - fewer.length)
    .find(([x]) => prose.filter(({ end }) => end < x).length >= COLUMN_LINES)?.[0];
}

function runsOf(lines: Line[], continues: (line: Line, last: Line) => boolean): Line[][] {
  const runs: Line[][] = [];
  for (const [position, line] of lines.entries()) {
    const last = lines[position - 1];
    if (last && continues(line, last)) runs.at(-1)?.push(line);
    else runs.push([line]);
  }
  return runs;
}

function blockText(lines: Line[]): string {
  const text: string[] = [];
  for (let position = 0; position < lines.length; ) {
    const [line, last] = [lines[position] as Line, lines[position - 1]];
    if (last && line.y - last.y > EM.paragraph * line.size) text.push("");
    const table = tableAt(lines, position);
    text.push(...(table.length > 0 ? tableLines(table) : line.cells.map((cell) => cell.text)));
    position += table.length || 1;
  }
  return text.join("\n");
}

/**
 * A table runs from a line of several cells to the last such, over labels that stay left of its last column.
 * After its figures, a gap and a new heading over them start another table.
 */
function tableAt(lines: Line[], first: number): Line[] {
  let [end, lastColumn, firstFigure] = [first, Number.NEGATIVE_INFINITY, Number.POSITIVE_INFINITY];
  let hasGap = false;
  for (let position = first; position < lines.length && position - end < MAX_LABEL_LINES; position++) {
    const { cells, y, size } = lines[position] as Line;
    const cell = cells.at(-1) as Cell;
    const figure = cells.slice(1).find(({ text }) => isFigure(text));
    hasGap ||= y - (lines[position - 1]?.y ?? y) > EM.betweenTables * size;
    if (!figure && cell.end > firstFigure && hasGap) break;
    if (figure) [firstFigure, hasGap] = [Math.min(firstFigure, figure.start), false];
    if (cells.length > 1) [end, lastColumn] = [position + 1, cell.start];
    else if (end === first || (cell.end > lastColumn && isProse(cell))) break;
  }
  return lines.slice(first, end);
}

function tableLines(table: Line[]): string[] {
  // Figures are set to the right and their headings often in the middle, so a short figure is given more reach.
  const rows = table.map(({ cells, size }) =>
    cells.map((cell, column) => {
      const start = Math.max(cell.end - EM.figureWidth * size, cells[column - 1]?.end ?? cell.start);
      return isFigure(cell.text) && start < cell.start ? { ...cell, start } : cell;
    }),
  );
  return gridLines(rows);
}
