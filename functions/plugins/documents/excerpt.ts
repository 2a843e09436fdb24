// Cuts a section down to the lines that matter.
import type { Section } from "./document.ts";
import { isFigure, isRow } from "./grid.ts";
import type { Ranking } from "./ranking.ts";
import { linesOf, splitText } from "./sections.ts";
import { isHeading, wordReader } from "./words.ts";

const GAP = "…\n";
/** How much of a line's worth passes to the next one out, so that a match comes with what surrounds it. */
const SPREAD = 0.7;
/** At most this many lines head a table: its title, its unit and its columns' names. */
const HEAD_LINES = 7;

/** The section, or its best lines in their own order. A table's row never comes without the table's head. */
export function excerptOf(
  page: string,
  section: Section,
  found: Ranking["found"],
  maxLength: number,
): string {
  const own = [...linesOf(page.slice(section.start, section.end))];
  const lines = [...headBefore(page, section.start), ...own];
  const whole = lines.join("");
  if (whole.length <= maxLength) return tidy(whole);

  const worth = worthOf(lines, found);
  const heads = headsOf(lines);
  const order = [...lines.keys()].sort((left, right) => (worth[right] ?? 0) - (worth[left] ?? 0));
  const kept = new Set<number>();
  const textOf = (chosen: Set<number>) =>
    [...chosen]
      .sort((left, right) => left - right)
      .map((at, nth) => (nth === 0 || chosen.has(at - 1) ? lines[at] : `${GAP}${lines[at]}`))
      .join("");
  for (const at of order) {
    const wanted = [...(heads[at] ?? []), at];
    if (textOf(kept.union(new Set(wanted))).length > maxLength) break;
    for (const line of wanted) kept.add(line);
  }
  return tidy(kept.size > 0 ? textOf(kept) : (splitText(lines[order[0] ?? 0] ?? "", maxLength)[0] ?? ""));
}

/** The copy lets go of the page, which a slice would keep in memory. A row's empty first cell stays. */
const tidy = (text: string) => structuredClone(text.replace(/^\n+/, "").trimEnd());

function worthOf(lines: string[], found: Ranking["found"]): number[] {
  const wordsOf = wordReader();
  const texts = lines.map((line) => ` ${wordsOf(line).join(" ")} `);
  const worth = lines.map(() => 0);
  for (const { strings, worth: full } of found) {
    const holders = [...texts.keys()].filter((at) => strings.some((string) => texts[at]?.includes(string)));
    // A word that is on every line does not tell them apart.
    for (const at of holders) worth[at] = (worth[at] ?? 0) + full / Math.sqrt(holders.length);
  }
  const spread = (at: number, from: number) => {
    worth[at] = Math.max(worth[at] ?? 0, (worth[from] ?? 0) * SPREAD);
  };
  for (const at of lines.keys()) spread(at, at - 1);
  for (const at of [...lines.keys()].reverse()) spread(at, at + 1);
  return worth;
}

const hasFigures = (line: string) => isRow(line) && line.split(" | ").some((cell) => isFigure(cell.trim()));

/** For each row, the lines that head its table: the headings before it, and its rows until the first figure. */
function headsOf(lines: string[]): number[][] {
  let head: number[] = [];
  let isOpen = true;
  return lines.map((line, at) => {
    if (!line.trim()) return [];
    if (!isRow(line)) {
      const introduces = isHeading(line) || line.trimEnd().endsWith(":");
      head = introduces ? [...(isOpen ? head : []), at].slice(-HEAD_LINES) : [];
      isOpen = true;
      return [];
    }
    const isFirstRow = !head.some((before) => isRow(lines[before] ?? ""));
    isOpen &&= isFirstRow || (!hasFigures(line) && head.length < HEAD_LINES);
    const above = head;
    if (isOpen) head = [...head, at];
    return above;
  });
}

/** The first rows of a long table, for a section that starts in the middle of it. */
function headBefore(page: string, start: number): string[] {
  const lineBefore = (end: number) => page.slice(page.lastIndexOf("\n", end - 2) + 1, end);
  if (page[start - 1] !== "\n" || !isRow(page.slice(start, start + 1000).split("\n")[0] ?? "")) return [];
  let first = start;
  while (first > 0 && isRow(lineBefore(first))) first -= lineBefore(first).length;
  const rows = [...linesOf(page.slice(first, start)).take(3)];
  const firstFigures = rows.findIndex(hasFigures);
  return rows.slice(0, Math.max(firstFigures, 1));
}
