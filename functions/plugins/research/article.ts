import { isUtf8 } from "node:buffer";
import { Readability } from "@mozilla/readability";
import { decodeBuffer } from "encoding-sniffer";
import { parseHTML } from "linkedom";
import { parse, serialize } from "parse5";
import { type DomNode, textOf } from "./dom-text.ts";

/** A page is cut after this many elements, which set the cost of parsing. A long news page has a few thousand. */
const MAX_ELEMENTS = 25_000;

/** Captions and advertising slots, by the names that publishers commonly give them. */
const ASIDES =
  "figcaption, .caption, .wp-caption-text, .ad, .ad-container, .ad-slot, .advert, .advertisement";
/**
 * Asides and teasers are dropped only if they are at most this part of the text. On an index page, they are
 * the text.
 */
const MAX_CLUTTER_SHARE = 0.3;
const TEASER_LINK_SHARE = 0.8;

export interface RawPage {
  bytes: Uint8Array;
  /** From the Content-Type header. */
  charset: string | undefined;
  isHtml: boolean;
}

export interface Article {
  title: string;
  /** When it was published, as the page states it. */
  date: string | undefined;
  text: string;
  /** The end of the page was not read. */
  truncated: boolean;
}

export function extractArticle({ bytes, charset, isHtml }: RawPage): Article {
  const encoding = { transportLayerEncodingLabel: charset, defaultEncoding: likelyEncoding(bytes) };
  const source = decodeBuffer(Buffer.from(bytes), encoding);
  if (!isHtml) return { title: "", date: undefined, text: source.trim(), truncated: false };

  const cut = source
    .matchAll(/<[a-z]/gi)
    .drop(MAX_ELEMENTS)
    .next().value?.index;
  // linkedom is light but does not supply the tags that HTML lets a page omit, so parse5 does that first.
  const { document } = parseHTML(serialize(parse(source.slice(0, cut))));
  const dated = document.querySelector("[itemprop=datePublished], article time[datetime]");
  const article = new Readability<DomNode>(document, {
    serializer: (node: unknown) => node as DomNode,
    keepClasses: true,
  }).parse();
  const date = article?.publishedTime ?? dated?.getAttribute("content") ?? dated?.getAttribute("datetime");
  return {
    title: oneLine(article?.title, 300),
    date: oneLine(date, 40) || undefined,
    text: article?.content ? textOf(withoutClutter(article.content)) : "",
    truncated: cut !== undefined,
  };
}

/** Guesses the encoding of a page that declares none. Read as UTF-8, an older page would lose every £ and €. */
function likelyEncoding(bytes: Uint8Array): string {
  if (isUtf8(bytes)) return "utf-8";
  // A page in UTF-8 may be cut inside a character, or have a stray byte.
  const text = new TextDecoder().decode(bytes, { stream: true });
  const count = (pattern: RegExp) => text.matchAll(pattern).reduce((sum) => sum + 1, 0);
  return count(/\ufffd/g) > count(/[\u0080-\ufffc]/g) ? "windows-1252" : "utf-8";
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

function oneLine(text: string | null | undefined, maxLength: number): string {
  return (text ?? "").replace(/\s+/g, " ").trim().slice(0, maxLength).toWellFormed();
}
