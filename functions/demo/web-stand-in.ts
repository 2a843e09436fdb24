import type { IncomingMessage, RequestListener, ServerResponse } from "node:http";
import { HOUR_MS, isoTime } from "../core/clock.ts";
import { standInServer } from "./stand-in-server.ts";

const API_KEY = "stand-in-search-key";
const LABEL = "[Stand-in]";

export interface StandInArticle {
  path: string;
  title: string;
  paragraphs: readonly string[];
  /** A query that holds one of these words finds the article. With none, it answers any other query. */
  keywords: readonly string[];
}

const ARTICLES: readonly StandInArticle[] = [
  {
    path: "/articles/amazon-cloud",
    title: "Amazon's cloud unit grows faster than expected",
    keywords: ["amazon", "amzn", "aws"],
    paragraphs: [
      "Amazon said that sales at its cloud unit rose 19% in the quarter, ahead of forecasts, and it raised its outlook for the year.",
      "Margins in the retail business widened for a fourth quarter as deliveries moved to regional warehouses.",
    ],
  },
  {
    path: "/articles/amazon-spending",
    title: "Amazon's spending on data centres divides analysts",
    keywords: ["amazon", "amzn", "aws"],
    paragraphs: [
      "Amazon plans to spend a third more on data centres next year, which will weigh on its free cash flow.",
      "Most analysts kept their buy ratings, noting that much of the new capacity is already under contract.",
    ],
  },
  {
    path: "/articles/bitcoin-funds",
    title: "Bitcoin steadies as money returns to funds",
    keywords: ["bitcoin", "btc", "crypto"],
    paragraphs: [
      "Bitcoin traded in a narrow range this week, as listed funds took in new money for a fifth day.",
      "Traders warned that borrowing in the futures market is high, which has made past falls sharper.",
    ],
  },
  {
    path: "/articles/markets-week",
    title: "Shares end the week higher as inflation cools",
    keywords: [],
    paragraphs: [
      "Shares rose for a third week after a report showed that consumer prices grew more slowly than forecast.",
      "Technology companies led the gains, while energy producers fell with the price of oil.",
    ],
  },
];

/** Brave's refusals: the status, the error code and what is left of the second's and the month's allowance. */
const FAILURES = {
  throttled: { status: 429, code: "RATE_LIMITED", remaining: "0, 1000" },
  quota: { status: 429, code: "QUOTA_LIMITED", remaining: "999, 0" },
  badKey: { status: 422, code: "SUBSCRIPTION_TOKEN_INVALID", remaining: "999, 1000" },
  down: { status: 503, code: "INTERNAL", remaining: "999, 1000" },
};

/** How to answer one search: with one of Brave's refusals, with no results, or by hand. */
export type ScriptedSearch = keyof typeof FAILURES | "empty" | RequestListener;

export interface WebStandIn {
  /** The settings that point Bullpen's search at this server and let it read these pages. */
  readonly env: Record<string, string>;
  readonly url: string;
  /** Every request so far, searches and pages alike. */
  readonly requests: readonly URL[];
  /** Answers the next searches in these ways, one each, and then as usual. */
  script(...answers: ScriptedSearch[]): void;
  /** Adds an article that searches find, and returns its address. */
  addArticle(article: StandInArticle): string;
  /** Serves HTML, or whatever the listener writes, and returns its address. Searches do not find it. */
  addPage(path: string, page: string | RequestListener): string;
  close(): Promise<void>;
}

/** Stands in for Brave's search API and for the pages that it finds. Everything that it says is made up. */
export async function startWebStandIn(): Promise<WebStandIn> {
  const articles: StandInArticle[] = [];
  const pages = new Map<string, RequestListener>();
  const scripted: ScriptedSearch[] = [];
  const requests: URL[] = [];

  function search(request: IncomingMessage, response: ServerResponse, url: URL): void {
    const answer = request.headers["x-subscription-token"] === API_KEY ? scripted.shift() : "badKey";
    if (typeof answer === "function") answer(request, response);
    else if (answer && answer !== "empty") refuse(response, FAILURES[answer]);
    else sendJson(response, 200, "999, 1000", searchReply(url, answer ? [] : articles));
  }

  const server = await standInServer((request, response) => {
    const url = new URL(request.url ?? "/", server.url);
    requests.push(url);
    const page = pages.get(url.pathname);
    if (/^\/res\/v1\/(web|news)\/search$/.test(url.pathname)) search(request, response, url);
    else if (page) page(request, response);
    else response.writeHead(404).end();
  });

  const standIn: WebStandIn = {
    env: { BRAVE_API_KEY: API_KEY, BRAVE_BASE_URL: `${server.url}/res/v1`, BULLPEN_FETCH_ALLOW: server.host },
    url: server.url,
    requests,
    script: (...answers) => void scripted.push(...answers),
    addArticle(article) {
      articles.push(article);
      return standIn.addPage(article.path, articleHtml(article));
    },
    addPage(path, page) {
      const headers = { "content-type": "text/html; charset=utf-8" };
      pages.set(
        path,
        typeof page === "string" ? (_, reply) => reply.writeHead(200, headers).end(page) : page,
      );
      return server.url + path;
    },
    close: server.close,
  };
  for (const article of ARTICLES) standIn.addArticle(article);
  return standIn;
}

function searchReply(url: URL, articles: readonly StandInArticle[]): object {
  const query = { original: url.searchParams.get("q") ?? "" };
  const asked = query.original.toLowerCase();
  const matches = articles.filter(({ keywords }) => keywords.some((word) => asked.includes(word)));
  const found = matches.length > 0 ? matches : articles.filter(({ keywords }) => keywords.length === 0);
  const isNews = url.pathname.includes("/news/");
  const results = found.map(({ path, title, paragraphs }) => ({
    type: isNews ? "news_result" : "search_result",
    title: `${LABEL} ${title}`,
    url: url.origin + path,
    description: paragraphs[0],
    age: "2 hours ago",
    page_age: publishedAt().slice(0, 19),
  }));
  if (isNews) return { type: "news", query, results };
  // Brave leaves the section out when it has no results.
  return { type: "search", query, ...(results.length > 0 && { web: { type: "search", results } }) };
}

function refuse(response: ServerResponse, { status, code, remaining }: (typeof FAILURES)["down"]): void {
  const error = { status, code, detail: "The stand-in refused this search." };
  sendJson(response, status, remaining, { type: "ErrorResponse", error });
}

function sendJson(response: ServerResponse, status: number, remaining: string, body: object): void {
  response.writeHead(status, {
    "content-type": "application/json",
    "x-ratelimit-limit": "1000, 2000",
    "x-ratelimit-policy": "1000;w=1, 2000;w=2592000",
    "x-ratelimit-remaining": remaining,
    "x-ratelimit-reset": "0, 864000",
  });
  response.end(JSON.stringify(body));
}

function publishedAt(): string {
  return isoTime(Date.now() - 2 * HOUR_MS);
}

function articleHtml({ title, paragraphs }: StandInArticle): string {
  return `<!doctype html>
<html lang="en">
<head><title>${LABEL} ${title}</title><meta property="article:published_time" content="${publishedAt()}"></head>
<body>
<nav><a href="/">Home</a> <a href="/markets">Markets</a></nav>
<article>
${paragraphs.map((paragraph) => `<p>${paragraph}</p>`).join("\n")}
<p>This article is made up. It stands in for real news in Bullpen's demo and tests.</p>
</article>
</body>
</html>`;
}
