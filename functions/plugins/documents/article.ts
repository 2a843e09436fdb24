// Finds the article in a web page, and leaves out the menus and advertisements around it.
import { Readability } from "@mozilla/readability";
import { parseHTML } from "linkedom";
import { parse, serialize } from "parse5";
import { oneLine } from "./document.ts";
import { htmlText } from "./html-text.ts";

/** Captions and advertising slots, by the names that publishers commonly give them. */
const ASIDES =
  "figcaption, .caption, .wp-caption-text, .ad, .ad-container, .ad-slot, .advert, .advertisement";
/**
 * Asides and teasers are dropped only if they are at most this part of the text. On an index page, they are
 * the text.
 */
const MAX_CLUTTER_SHARE = 0.3;
const TEASER_LINK_SHARE = 0.8;

/** A table in one of these is no part of the article. */
const SURROUNDINGS =
  "nav, aside, header, footer, template, noscript, [hidden], [aria-hidden=true], [style*='display:none'], [style*='display: none']";

/** The little of the DOM that reading a page needs. */
interface DomNode {
  textContent: string | null;
  outerHTML: string;
  childNodes: Iterable<DomNode>;
  querySelector(selector: string): DomNode | null;
  querySelectorAll(selector: string): Iterable<DomNode>;
  closest(selector: string): DomNode | null;
  setAttribute(name: string, value: string): void;
  replaceWith(...nodes: DomNode[]): void;
  remove(): void;
}

export function readArticle(source: string): { title: string; date: string | undefined; text: string } {
  // linkedom is light but does not supply the tags that HTML lets a page omit, so parse5 does that first.
  const { document } = parseHTML(serialize(parse(source)));
  const dated = document.querySelector("[itemprop=datePublished], article time[datetime]");
  const tables = [...document.querySelectorAll("table")].filter(holdsData).map(protect);
  const article = new Readability<DomNode>(document, {
    serializer: (node: unknown) => node as DomNode,
    keepClasses: true,
  }).parse();
  const date = article?.publishedTime ?? dated?.getAttribute("content") ?? dated?.getAttribute("datetime");
  const content = article?.content && withoutClutter(article.content);
  // Readability looks for prose, and so misses a table that stands apart from it.
  const missed = tables.filter((_, number) => !content?.querySelector(`[summary="table ${number}"]`));
  return {
    title: oneLine(article?.title, 300),
    date: oneLine(date, 40) || undefined,
    text: htmlText([content?.outerHTML, ...missed].join("")).text,
  };
}

/** A table that lays out a page holds other tables, and one that is a menu holds only links. */
function holdsData(table: DomNode): boolean {
  if (table.querySelector("table") || table.closest(SURROUNDINGS)) return false;
  const rows = [...table.querySelectorAll("tr")].map((row) => [...row.querySelectorAll("td, th")]);
  const isGrid = rows.filter((cells) => cells.length > 1).length > 1;
  return isGrid && lengthOf([...table.querySelectorAll("a[href]")]) < lengthOf([table]);
}

/** Readability deletes what is mostly links, and spares a table that has a summary. Gives the table's HTML. */
function protect(table: DomNode, number: number): string {
  for (const link of table.querySelectorAll("a")) link.replaceWith(...link.childNodes);
  table.setAttribute("summary", `table ${number}`);
  return table.outerHTML;
}

function withoutClutter(content: DomNode): DomNode {
  const teasers = [...content.querySelectorAll("p")].filter(isTeaser);
  const clutter = [...content.querySelectorAll(ASIDES), ...teasers];
  if (lengthOf(clutter) <= lengthOf([content]) * MAX_CLUTTER_SHARE) {
    for (const node of clutter) node.remove();
  }
  return content;
}

/** A paragraph that is little but a link, such as "Read more: …", is about another article. */
function isTeaser(paragraph: DomNode): boolean {
  return lengthOf([...paragraph.querySelectorAll("a[href]")]) > lengthOf([paragraph]) * TEASER_LINK_SHARE;
}

function lengthOf(nodes: DomNode[]): number {
  return nodes.reduce((sum, node) => sum + (node.textContent ?? "").replace(/\s/g, "").length, 0);
}
