// Cuts a section down to the lines that matter.
import type { Section } from "./document.ts";
import { isFigure, isRow } from "./grid.ts";
import type { Ranking } from "./ranking.ts";
import { linesOf } from "./sections.ts";
import { isHeading, wordReader } from "./words.ts";

const GAP = "…\n";
/** How much of a line's worth passes to the next one out, so that a match comes with what surrounds it. */
const SPREAD = 0.7;
/** At most this many lines head a table: its title, its unit and its columns' names. */
const HEAD_LINES = 7;

/** The section, or its best lines in their own order. A table's row comes with the table's head, if both fit. */
export function excerptOf(
  page: string,
  section: Section,
  found: Ranking["found"],
  maxLength: number,
): string {
  const text = headBefore(page, section) + page.slice(section.start, section.end);
  if (text.length <= maxLength) return tidy(text);

  const lines = [...linesOf(text, Math.max(2, maxLength - GAP.length))];
  const worth = worthOf(lines, found);
  const heads = headsOf(lines);
  const order = [...lines.keys()].sort((left, right) => (worth[right] ?? 0) - (worth[left] ?? 0));
  const kept = new Set<number>();
  const shown = (at: number) => (at === 0 || kept.has(at - 1) ? "" : GAP) + lines[at];
  let room = maxLength;
  for (const best of order) {
    const added = [...(heads[best] ?? []), best].filter((at) => !kept.has(at));
    if (added.reduce((sum, at) => sum + shown(at).length, 0) > room) break;
    for (const at of added) {
      room -= shown(at).length - (kept.has(at + 1) ? GAP.length : 0);
      kept.add(at);
    }
  }
  if (kept.size === 0) kept.add(order[0] ?? 0);
  return tidy(
    [...kept]
      .sort((left, right) => left - right)
      .map(shown)
      .join(""),
  );
}

/** The copy lets go of the page, which a slice would keep in memory. A row's empty first cell stays. */
const tidy = (text: string) => structuredClone(text.replace(/^(…?\n)+/, "").trimEnd());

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
function headBefore(page: string, { start, tableStart }: Section): string {
  if (tableStart === undefined) return "";
  const rows = [...linesOf(page.slice(tableStart, start)).take(HEAD_LINES)];
  const firstFigures = rows.findIndex(hasFigures);
  // Without figures to end it, the head ends with the first full row, since a title may stand above that.
  const firstFull = rows.findIndex((row) => row.split(" | ").every((cell) => cell.trim()));
  return rows.slice(0, firstFigures > 0 ? firstFigures : Math.max(firstFull, 0) + 1).join("");
}
