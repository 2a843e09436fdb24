import {
  Badge,
  Card,
  clientOf,
  count,
  day,
  Empty,
  Loaded,
  Markdown,
  More,
  OutsideLink,
  Page,
  pathTo,
  plural,
  price,
  type ReplyOf,
  type Route,
  ScopeTag,
  signedPercent,
  Time,
  trend,
} from "bullpen-agency/dashboard";
import { SymbolSearch } from "../../market/dashboard/index.tsx";
import type { journal as plugin } from "../journal/index.ts";
import { useAccount } from "./account.tsx";
import { Warnings } from "./backtest-result.tsx";

const { usePages } = clientOf<typeof plugin>();
type Decision = ReplyOf<typeof plugin, "GetJournal">["decisions"][number];

const ACTIONS: Record<Decision["action"], { value: string; tone: string }> = {
  buy: { value: "bought", tone: "good" },
  sell: { value: "sold", tone: "bad" },
  not_bought: { value: "did not buy", tone: "" },
  not_sold: { value: "did not sell", tone: "" },
};
const HORIZONS = { week: "Week", month: "Month", quarter: "Quarter", so_far: "So far" } as const;
const REFRESH_MS = 120_000;

export function JournalPage({ params: { symbol } }: Route) {
  const account = useAccount();
  const journal = usePages(
    "GetJournal",
    { account, symbol: symbol || undefined },
    {
      items: ({ decisions, warnings }) => decisions.map((decision) => ({ ...decision, warnings })),
      id: ({ id }) => id,
      refreshMs: () => REFRESH_MS,
    },
  );
  return (
    <Page
      title="Journal"
      about={["Why each decision was made, and whether it beat SPY. ", <ScopeTag name={account} />]}
      actions={<SymbolSearch label="Only one symbol" />}
    >
      <Warnings warnings={[...new Set(journal.data?.flatMap(({ warnings }) => warnings))]} />
      <Card
        title="Decisions"
        about="A score is the lead over SPY. Selling, or not buying, scores well if the symbol then fell behind."
      >
        <Loaded from={journal}>
          {(decisions) =>
            decisions.length ? (
              <ul class="rows">
                {decisions.map((decision) => (
                  <DecisionRow key={decision.id} decision={decision} />
                ))}
              </ul>
            ) : (
              <Empty icon="pen" title={symbol ? `No decisions on “${symbol}”` : "No decisions yet"}>
                Each trade shows here, and so does an order that an agent weighed and did not place.
              </Empty>
            )
          }
        </Loaded>
        <More of={journal} />
      </Card>
    </Page>
  );
}

function DecisionRow({ decision }: { decision: Decision }) {
  const { action, symbol, quantity, rationale, task_id, sources = [] } = decision;
  return (
    <li class="item decision">
      <div>
        <p class="row">
          <Badge {...ACTIONS[action]} />
          <strong>
            {quantity && decision.price ? `${count(quantity)} ${symbol} at ${price(decision.price)}` : symbol}
          </strong>
        </p>
        {/* The reason for not trading is an agent's whole answer. */}
        {quantity ? <p class="verbatim">{rationale}</p> : <Markdown text={rationale} />}
        <p class="muted fine facts">
          <Time iso={decision.time} />
          {task_id && <a href={pathTo("runs", task_id)}>View run</a>}
        </p>
        {sources.length > 0 && (
          <details class="fine">
            <summary class="muted">{plural(sources.length, "source")}</summary>
            <div class="sources">
              {sources.map(({ url, title }) => (
                <OutsideLink key={url} class="source" href={url}>
                  <span>{title || url}</span>
                </OutsideLink>
              ))}
            </div>
          </details>
        )}
      </div>
      <Scores decision={decision} />
    </li>
  );
}

function Scores({ decision: { symbol, scores } }: { decision: Decision }) {
  if (!Object.values(scores).some(Boolean)) return <p class="muted fine">No score yet</p>;
  return (
    <dl class="scores">
      {(Object.keys(HORIZONS) as (keyof typeof HORIZONS)[]).map((horizon) => {
        const one = scores[horizon];
        return (
          <div key={horizon} title={one ? `To ${day(one.as_of)}` : undefined}>
            <dt class="muted">{HORIZONS[horizon]}</dt>
            <dd class={`score ${one ? trend(one.score) : "muted"}`}>
              {one ? signedPercent(one.score) : "–"}
            </dd>
            {one && (
              <dd class="muted">
                <span>{symbol}</span> {signedPercent(one.return)}
                <br />
                <span>SPY</span> {signedPercent(one.benchmark_return)}
              </dd>
            )}
          </div>
        );
      })}
    </dl>
  );
}
