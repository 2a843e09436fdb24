// Finds the links and prices in a model's text, and says whether other text backs them.
import { LinkifyIt } from "linkify-it";
import { definePlugin } from "../../lib.ts";

const MAX_CLAIMS = 200;

const NUMBER = String.raw`(?:\d{1,3}(?:,\d{3})+|\d+)(?:\.\d+)?`;
const SCALE = String.raw`(?:\s?(?:thousand|million|billion|trillion)|bn|[kmbt])\b`;
const SCALES: Record<string, number> = {
  th: 1e3,
  k: 1e3,
  mi: 1e6,
  m: 1e6,
  bi: 1e9,
  bn: 1e9,
  b: 1e9,
  tr: 1e12,
  t: 1e12,
};
const FIGURE = `${NUMBER}(?:${SCALE})?`;

const LINKS = /https?:\/\/[^\s<>"'`\\\]|]+/gi;
const PRICES = new RegExp(
  [
    String.raw`(?:[$€£]|\bUSD)\s?\**(${FIGURE})`,
    String.raw`(?<![\w.,])(${FIGURE})\s?(?:USD|dollars)\b`,
    String.raw`\b(?:at|price(?: is| of| was|:)?) \**((?:\d{1,3}(?:,\d{3})+|\d+)\.\d\d+)(?![\d%]|\.\d| ?[ap]\.?m\b)`,
  ].join("|"),
  "gi",
);
const FIGURES = new RegExp(String.raw`(?<![\w.])${FIGURE}(?!\w)`, "gi");
const QUANTITIES = new RegExp(
  String.raw`(?<![\w.$])(${NUMBER})(?= ?[×*]| x | (?:more )?(?:shares?|units?|coins?|[A-Z]{2,5})\b)|"quantity":"?(${NUMBER})`,
  "g",
);
/** The digits in a date or a time would otherwise count as evidence for small whole numbers. */
const TIMES = /\d{4}-\d\d-\d\d(?:T[\d:.]+Z?)?|\b\d\d?:\d\d(?::\d\d)?/g;
const HEDGE = /(?:about|around|roughly|nearly|almost|approx\w*\.?|over|under|[~≈])\W*$/i;

export const claims = definePlugin({
  name: "claims",
  hooks: {
    checkClaims(text, evidence) {
      const found = claimsIn(text).slice(0, MAX_CLAIMS);
      const open = found.length ? unbacked(found, evidence(), text) : [];
      const textsOf = (some: readonly Claim[]) => some.map((claim) => claim.text);
      return { verified: textsOf(found.filter((claim) => !open.includes(claim))), unverified: textsOf(open) };
    },
  },
});

interface Claim {
  /** As it was written, without the currency. */
  text: string;
  /** The values that could have been rounded to it; absent for a link. */
  range?: { low: number; high: number };
}

function claimsIn(text: string): Claim[] {
  const claims = new Map<string, Claim>(linksIn(text).map((link) => [link, { text: link }]));
  const prose = text.replace(LINKS, " ");
  for (const match of prose.matchAll(PRICES)) {
    const figure = match[1] ?? match[2] ?? match[3] ?? "";
    const hedged = HEDGE.test(prose.slice(Math.max(0, match.index - 20), match.index));
    claims.set(figure, { text: figure, range: rangeOf(figure, hedged) });
  }
  return [...claims.values()];
}

/** The claims that no text in `evidence` backs, either directly or times a quantity that `answer` or the evidence names. */
function unbacked(claims: readonly Claim[], evidence: readonly string[], answer: string): Claim[] {
  let open = [...claims];
  const figures: number[] = [];
  for (const text of evidence) {
    if (open.some(({ range }) => !range)) {
      const links = new Set(linksIn(text).map(canonicalLink));
      open = open.filter((claim) => claim.range || !links.has(canonicalLink(claim.text)));
    }
    if (open.some(({ range }) => range)) {
      const found = (text.replace(LINKS, " ").replace(TIMES, " ").match(FIGURES) ?? []).map(amountOf);
      open = open.filter((claim) => !found.some((value) => covers(claim, value)));
      for (const value of found) figures.push(value);
    }
  }
  if (!open.some(({ range }) => range)) return open;
  const named = [answer, ...evidence].flatMap((text) => [...text.matchAll(QUANTITIES)]);
  const quantities = [...new Set(named.map((match) => amountOf(match[1] ?? match[2] ?? "")))].slice(0, 20);
  // Only figures with cents count as prices here, or some product of two whole numbers would match anything.
  const prices = figures.filter((value) => !Number.isInteger(value) || figures.length < 50);
  return open.filter(
    (claim) => !quantities.some((quantity) => prices.some((price) => covers(claim, quantity * price))),
  );
}

const covers = ({ range }: Claim, value: number) =>
  range !== undefined && value >= range.low && value < range.high;

function scaleOf(figure: string): number {
  return SCALES[/[a-z]{1,2}/i.exec(figure)?.[0].toLowerCase() ?? ""] ?? 1;
}

function amountOf(figure: string): number {
  return Number.parseFloat(figure.replaceAll(",", "")) * scaleOf(figure);
}

/** A figure may be rounded or cut at its last digit, and a round one such as 96,000 a little further. */
function rangeOf(figure: string, hedged: boolean): Claim["range"] {
  const value = amountOf(figure);
  const [whole = "", decimals = ""] = figure.replace(/[^\d.]/g, "").split(".");
  const lastDigit = 10 ** -decimals.length * scaleOf(figure);
  const zeros = decimals ? 0 : whole.length - whole.replace(/0+$/, "").length;
  const roundness = Math.min((lastDigit * 10 ** zeros) / 2, value * (hedged ? 0.05 : 0.005));
  const margin = Math.max(lastDigit / 2, roundness) * 1.000001;
  return { low: value - margin, high: value + Math.max(margin, lastDigit * 0.999999) };
}

const linkify = new LinkifyIt();

/** The library knows where a link ends: before a sentence's punctuation, or a bracket that it did not open. */
function linksIn(text: string): string[] {
  return (text.match(LINKS) ?? []).map((found) => linkify.matchAtStart(found)?.raw ?? found);
}

function canonicalLink(link: string): string {
  const url = URL.parse(link);
  if (!url) return link;
  const query = [...url.searchParams].filter(([name]) => !name.startsWith("utm_"));
  return `${url.host.replace(/^www\./, "")}${url.pathname.replace(/\/$/, "")} ${query}`;
}
