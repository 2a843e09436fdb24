// Puts tools' results into words for the demo's model. Every figure is a result's own, so the claim check passes.
import type { CompanyView } from "../plugins/company/view.ts";
import type { TaskView } from "../plugins/tasks/index.ts";
import type { orderResult } from "../plugins/trading/agents/results.ts";
import type { BacktestView } from "../plugins/trading/backtest/report.ts";
import type { AccountView } from "../plugins/trading/index.ts";
import type { Scores } from "../plugins/trading/journal/scores.ts";
import type { PlanView } from "../plugins/trading/views/plans.ts";
import { companyIn } from "./companies.ts";
import type { Turn } from "./model-stand-in.ts";
import { LABEL } from "./model-stand-in.ts";

type Result = Turn["results"][number];
type Order = ReturnType<typeof orderResult>;

const HELP =
  "I follow a script. Try “What is the case against Tesla?”, “Backtest 60% SPY and 40% Apple”, “Buy $200 of Nvidia” or “Tell me if Amazon falls 5%”.";
const DECISIONS_TOLD = 3;

/** A tool that failed, an agent and a page answer in words, and then this is undefined. */
export function outputOf<Output>(result: Result | undefined): Output | undefined {
  try {
    return JSON.parse(bare(result?.output ?? ""));
  } catch {
    return undefined;
  }
}

const percent = (fraction: number | null) => `${Number(((fraction ?? 0) * 100).toFixed(1))}%`;
/** Without the labels of other agents, and the tags that mark outside text. */
const bare = (text: string) =>
  text
    .replaceAll(`${LABEL} `, "")
    .replace(/<\/?untrusted_data[^>]*>/g, "")
    .trim();

const IN_WORDS: Record<string, (output: never) => string> = {
  SendMessage: ({ response, error }: TaskView) => bare(response ?? error?.message ?? "It is still working."),
  PlaceOrder: orderSentence,
  buy_shares: orderSentence,
  sell_shares: orderSentence,
  Rebalance: ({ orders, reason }: PlanView) =>
    reason ??
    `The account now has those weights, after trades in ${orders.map(({ symbol }) => symbol).join(" and ")}.`,
  GetAccount: holdingsTable,
  get_holdings: holdingsTable,
  GetCompany: companySentence,
  Backtest: ({ from, to, total_return, max_drawdown, benchmark }: BacktestView) =>
    `From ${from} to ${to} that returned ${percent(total_return)}, against SPY's ${percent(benchmark?.total_return ?? null)}. Its deepest fall was ${percent(max_drawdown)}. These prices are made up.`,
  SetAlert: ({ when, status }: { when: string; status: string }) =>
    status === "fired" ? `The alert fired at once: ${when}.` : `An alert now waits for ${when}.`,
  GetJournal: ({ decisions }: { decisions: { action: string; scores: Scores }[] }) =>
    [
      ...new Set(
        decisions.flatMap(({ action, scores: { so_far: one } }) =>
          one && one.symbol !== "SPY"
            ? `Since we chose ${action.startsWith("not") ? "not to trade" : `to ${action}`} ${one.symbol}, it has returned ${percent(one.return)} and SPY ${percent(one.benchmark_return)}.`
            : [],
        ),
      ),
    ]
      .slice(0, DECISIONS_TOLD)
      .join(" ") || "No decision is old enough to have a score.",
};

export function answerFrom(turn: Turn): string {
  if (turn.agent === "Researcher") return news(turn);
  if (turn.agent === "Skeptic") return caseAgainst(turn);
  const told = turn.results.map((result) => {
    const output = outputOf<never>(result);
    return (output && IN_WORDS[result.name]?.(output)) || bare(result.output);
  });
  if (turn.results.at(-1)?.name === "skeptic") told.push("With sales falling, I placed no order.");
  return told.join("\n\n") || HELP;
}

const linkIn = (result: Result | undefined) => /https?:\/\/[^\s"\\]+/.exec(result?.output ?? "")?.[0];

function news({ message, results }: Turn): string {
  const [symbol, url] = [companyIn(message), linkIn(results[0])];
  return url
    ? `The news on ${symbol} is good ([source](${url})).`
    : `I found nothing to read about ${symbol}.`;
}

function caseAgainst({ results: [figures, filing] }: Turn): string {
  const [company] = outputOf<CompanyView[]>(figures) ?? [];
  const passage = /\b(?:We|Our) [^.]+\./.exec(filing?.output ?? "")?.[0];
  if (!company || !passage) return "I found no filing to read, so I have nothing against it.";
  const growth = company.annual[0]?.revenue_growth_percent ?? 0;
  const sales = growth < 0 ? `Sales fell ${-growth}% in its last year. ` : "";
  return `${sales}Against ${company.symbol}, its [annual report](${company.filings[0]?.url}) says: “${passage}”`;
}

function companySentence({ symbol, annual: [year] }: CompanyView): string {
  if (!year?.revenue) return `${symbol} has filed no revenue.`;
  const { revenue, currency, period_end, net_margin_percent: margin } = year;
  const sales = currency === "USD" ? `$${revenue / 1e9} billion` : `${revenue / 1e9} billion ${currency}`;
  return `${symbol} had revenue of ${sales} in the year to ${period_end}, with a net margin of ${margin}%.`;
}

function orderSentence({ status, side, symbol, quantity, total, reason }: Order): string {
  if (status === "filled")
    return `I ${side === "buy" ? "bought" : "sold"} ${quantity} ${symbol} for $${total}.`;
  if (status === "rejected") return `The order was rejected. ${reason}`;
  return `The order to ${side} ${symbol} is ${status.replace("_", " ")}.`;
}

function holdingsTable({ holdings }: Pick<AccountView, "holdings">): string {
  if (holdings.length === 0) return "The account holds only cash.";
  const rows = holdings.map(
    ({ symbol, quantity, price, value }) => `| ${symbol} | ${quantity} | $${price} | $${value} |`,
  );
  return [
    "The account holds:",
    "",
    "| Symbol | Quantity | Price | Value |",
    "|---|--:|--:|--:|",
    ...rows,
  ].join("\n");
}
