export type Freshness = "day" | "week" | "month" | "year";

export interface SearchQuery {
  kind: "web" | "news";
  query: string;
  freshness?: Freshness | undefined;
}

export interface SearchResult {
  title: string;
  url: string;
  /** As `YYYY-MM-DD`, where the search service knows it. */
  date?: string | undefined;
  snippet?: string | undefined;
}

export interface SearchAnswer {
  results: SearchResult[];
  /** A hosted search answers in a model's prose, which cites the results. */
  summary?: string;
  dollars: number;
}

export interface SearchProvider {
  /** One line for start-up. */
  readonly description: string;
  /** No results means that the search ran and found nothing. Any failure rejects. */
  search(query: SearchQuery, signal: AbortSignal): Promise<SearchAnswer>;
}

const TRACKING_PARAMETER = /^(utm_\w+|fbclid|gclid|guccounter|ocid)$/;
/** A shorter title, such as "Investor relations", can belong to different pages. */
const MIN_HEADLINE_WORDS = 6;

/** Keeps the first of the results that are one page, or one story that several sites carry. */
export function withoutDuplicates(results: readonly SearchResult[]): SearchResult[] {
  const seen = new Set<string>();
  return results.filter((result) => {
    const url = URL.parse(result.url);
    if (!url || !/^https?:$/.test(url.protocol)) return false;
    const words = result.title.toLowerCase().match(/[\p{L}\p{N}]+/gu) ?? [];
    const keys = [pageKey(url)];
    if (words.length >= MIN_HEADLINE_WORDS) keys.push(`${result.date} ${words.join(" ")}`);
    const isNew = !keys.some((key) => seen.has(key));
    for (const key of keys) seen.add(key);
    return isNew;
  });
}

function pageKey({ host, pathname, searchParams }: URL): string {
  const query = [...searchParams].filter(([name]) => !TRACKING_PARAMETER.test(name));
  return `${host.replace(/^www\./, "")}${pathname.replace(/\/$/, "")}?${new URLSearchParams(query)}`;
}
