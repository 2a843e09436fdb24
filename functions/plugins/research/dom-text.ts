/** The little of the DOM that reading a page needs. */
export interface DomNode {
  nodeType: number;
  nodeName: string;
  textContent: string | null;
  childNodes: Iterable<DomNode>;
  querySelectorAll(selector: string): Iterable<DomNode>;
  remove(): void;
}

const ELEMENT = 1;
const TEXT = 3;

const names = (list: string) => new Set(list.split(" "));
const SKIPPED = names("script style noscript template svg iframe button select head");
const PARAGRAPHS = names("p h1 h2 h3 h4 h5 h6 blockquote pre ul ol dl table figure hr");
const LINES = names(
  "div section article main header footer aside nav address li dt dd tr br caption figcaption",
);

/** The text as a reader sees it: a blank line between paragraphs, a line for each list item and table row. */
export function textOf(root: DomNode): string {
  const parts: string[] = [];
  /** What separates the next text from the last. The widest break that is asked for wins. */
  let gap = "";
  const separate = (wanted: "" | " " | "\n" | "\n\n") => {
    if (wanted.length > gap.length || (wanted === "\n" && gap === " ")) gap = wanted;
  };
  const write = (text: string) => {
    if (!text) return;
    parts.push(gap, text);
    gap = "";
  };

  function visit(node: DomNode): void {
    if (node.nodeType === TEXT) {
      const text = (node.textContent ?? "").replace(/\s+/g, " ");
      if (text.startsWith(" ")) separate(" ");
      write(text.trim());
      if (text.endsWith(" ")) separate(" ");
      return;
    }
    const name = node.nodeName.toLowerCase();
    if (node.nodeType !== ELEMENT || SKIPPED.has(name)) return;
    const edge = PARAGRAPHS.has(name) ? "\n\n" : LINES.has(name) ? "\n" : "";
    separate(edge);
    if (name === "pre") write(node.textContent?.trimEnd() ?? "");
    else if (name === "tr") write(rowText(node));
    else {
      // Without a mark, a footnote would read as one more digit of the figure before it.
      if (name === "sup" && /^\d/.test(node.textContent ?? "")) write("^");
      for (const child of node.childNodes) visit(child);
    }
    separate(edge);
  }

  visit(root);
  return parts.join("").trim();
}

/** Empty cells stay, so that each figure is under its own heading. */
function rowText(row: DomNode): string {
  const cells = [...row.childNodes].filter(({ nodeType }) => nodeType === ELEMENT).map(textOf);
  return cells.some(Boolean) ? cells.join(" | ") : "";
}
