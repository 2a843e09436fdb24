import { LinkifyIt } from "linkify-it";

const LINKS = /https?:\/\/[^\s<>"'`\\\]|]+/gi;
const linkify = new LinkifyIt();

export const withoutLinks = (text: string) => text.replace(LINKS, " ");

/** The library knows where a link ends: before a sentence's punctuation, or a bracket that it did not open. */
export function linksIn(text: string): string[] {
  return (text.match(LINKS) ?? []).map((found) => linkify.matchAtStart(found)?.raw ?? found);
}

/** The same for all the ways to write one page's address. */
export function canonicalLink(link: string): string {
  const url = URL.parse(link);
  if (!url) return link;
  const query = [...url.searchParams].filter(([name]) => !name.startsWith("utm_"));
  return `${url.host.replace(/^www\./, "")}${url.pathname.replace(/\/$/, "")} ${query}`;
}
