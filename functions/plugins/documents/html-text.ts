// Writes HTML as text while it is parsed. No tree is built, so a filing of 30 MB costs little more than its text.
import { Parser } from "htmlparser2";
import { oneLine } from "./document.ts";
import { HtmlTable } from "./html-table.ts";

const names = (list: string) => new Set(list.split(" "));
const SKIPPED = names("script style noscript template svg iframe button select title ix:header");
const PARAGRAPHS = names("p h1 h2 h3 h4 h5 h6 blockquote pre ul ol dl table figure hr");
const LINES = names(
  "div section article main header footer aside nav address li dt dd tr br caption figcaption",
);
const HIDDEN = /display\s*:\s*none/i;
/** Filings raise a footnote's mark with a style, where other pages use `sup`. */
const RAISED = /vertical-align\s*:\s*super|position:\s*relative;\s*top:\s*-/i;
/** An archive's lines about the file, which stand before its HTML. */
const WRAPPER = /^\s*<DOCUMENT>.{0,1000}?<TEXT>/is;

type Gap = "" | " " | "\n" | "\n\n";

/** The text as a reader sees it: a blank line between paragraphs, a line for each list item and table row. */
export function htmlText(source: string): { title: string; text: string } {
  const page = new PageText();
  new Parser(page, { recognizeSelfClosing: true }).end(source.replace(WRAPPER, ""));
  return { title: oneLine(page.title, 300), text: page.body.text() };
}

class Flow {
  readonly #parts: string[] = [];
  /** What separates the next text from the last. The widest break that is asked for wins. */
  #gap: Gap = "";

  separate(wanted: Gap): void {
    if (wanted.length > this.#gap.length || (wanted === "\n" && this.#gap === " ")) this.#gap = wanted;
  }

  write(text: string): void {
    if (!text) return;
    this.#parts.push(this.#parts.length > 0 ? this.#gap : "", text);
    this.#gap = "";
  }

  text(): string {
    return this.#parts.join("").trimEnd();
  }
}

/** Takes the parser's events. */
class PageText {
  title = "";
  readonly body = new Flow();
  /** Where text goes now: the body or a table's cell. */
  #flow = this.body;
  #table: HtmlTable | undefined;
  #state = { skipped: false, verbatim: false, raised: false, inTitle: false };
  /** For each open element, what to do at its end. */
  readonly #endings: (() => void)[] = [];

  onopentag(name: string, attributes: Record<string, string>): void {
    const [outer, { style = "" }] = [this.#state, attributes];
    const isHidden = "hidden" in attributes || HIDDEN.test(style);
    this.#state = {
      skipped: outer.skipped || isHidden || SKIPPED.has(name),
      verbatim: outer.verbatim || name === "pre",
      raised: outer.raised || name === "sup" || RAISED.test(style),
      inTitle: name === "title" && !outer.skipped && !this.title,
    };
    const end = this.#state.skipped ? undefined : this.#begin(name, attributes);
    this.#endings.push(() => {
      end?.();
      this.#state = outer;
    });
  }

  onclosetag(): void {
    this.#endings.pop()?.();
  }

  ontext(raw: string): void {
    const { inTitle, skipped, verbatim, raised } = this.#state;
    if (inTitle) this.title += raw;
    if (skipped) return;
    const text = verbatim ? raw : raw.replace(/\s{2,}|[^\S ]/g, " ").replaceAll("\u200b", "");
    if (!verbatim && text.startsWith(" ")) this.#flow.separate(" ");
    // Without a mark, a footnote would read as one more digit of the figure before it.
    if (raised && /^\d/.test(text)) this.#flow.write("^");
    this.#flow.write(verbatim ? text : text.trim());
    if (!verbatim && text.endsWith(" ")) this.#flow.separate(" ");
  }

  /** Starts an element, and gives the function that ends it. */
  #begin(name: string, attributes: Record<string, string>): () => void {
    const table = this.#table;
    const isCell = name === "td" || name === "th";
    // The parser misses a cell's implied end if something inside the cell was left open too.
    if (isCell || name === "tr") table?.endCell();
    const flow = this.#flow;
    if (table && isCell) {
      const cell = new Flow();
      this.#flow = cell;
      table.endCell = () => {
        table.endCell = () => {};
        table.addCell(cell.text(), attributes);
        this.#flow = flow;
      };
      return () => table.endCell();
    }
    const edge = PARAGRAPHS.has(name) ? "\n\n" : LINES.has(name) ? "\n" : "";
    flow.separate(edge);
    if (name === "tr") table?.addRow();
    if (name !== "table") return () => flow.separate(edge);
    const inner = new HtmlTable();
    this.#table = inner;
    return () => {
      if (table && inner.isGrid()) table.holdsGrid = true;
      flow.write(inner.text());
      flow.separate(edge);
      this.#table = table;
    };
  }
}
