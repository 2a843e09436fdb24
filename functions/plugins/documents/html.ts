import { htmlText } from "./html-text.ts";

/** Finding the article needs the whole tree in memory. A long news page has a few thousand elements. */
const ARTICLE_LIMITS = { elements: 25_000, characters: 4 * 1024 * 1024 };
/** Inline XBRL, and the wrapper that an archive puts around a filed document. */
const FILED = /<ix:header|xmlns:ix=|^\s*<(sec-)?document>/i;
const PAGE_BREAK = /<[a-z]+\s[^<>]{0,300}break-(before|after) ?: ?(always|page)/gi;

/** A web page gives its article. A filing or a report has nothing around its text, so it is read whole. */
export async function readHtml(
  source: string,
): Promise<{ title: string; date?: string | undefined; text: string }> {
  const hasMore = (pattern: RegExp, count: number) => !source.matchAll(pattern).drop(count).next().done;
  const isWhole =
    source.length > ARTICLE_LIMITS.characters ||
    FILED.test(source) ||
    hasMore(PAGE_BREAK, 1) ||
    hasMore(/<[a-z]/gi, ARTICLE_LIMITS.elements);
  return isWhole ? htmlText(source) : (await import("./article.ts")).readArticle(source);
}
