import {
  Card,
  Choice,
  day,
  Empty,
  Loaded,
  orDash,
  Page,
  percent,
  ratio,
  ScopeTag,
  ShareBar,
  Stat,
  useParam,
} from "bullpen-agency/dashboard";
import { Ticker } from "../../market/dashboard/index.tsx";
import { useAccount } from "./account.tsx";
import { Warnings } from "./backtest-result.tsx";
import { type Reply, useAction } from "./client.ts";

type Risk = Reply<"GetRisk">;

const WINDOW_DAYS = { "3M": 92, "1Y": 365, "3Y": 1096, "5Y": 1826 };
const WINDOWS = Object.keys(WINDOW_DAYS) as (keyof typeof WINDOW_DAYS)[];
const REFRESH_MS = 300_000;
const MATRIX_SIZE = 10;

export function RiskPage() {
  const account = useAccount();
  const [asked, setWindow] = useParam("window");
  const window = WINDOWS.find((one) => one === asked) ?? "1Y";
  const risk = useAction("GetRisk", { account, days: WINDOW_DAYS[window] }, () => REFRESH_MS);
  return (
    <Page
      title="Risk"
      about={["How today’s holdings moved in the past. ", <ScopeTag name={account} />]}
      actions={<Choice label="Window" options={WINDOWS} value={window} onChange={setWindow} />}
    >
      <Loaded from={risk}>
        {(found) =>
          found.holdings.length ? (
            <Measures risk={found} />
          ) : (
            <div class="card">
              <Empty icon="shield" title="Nothing but cash">
                Once the account holds something, this page shows how much it swings.
              </Empty>
            </div>
          )
        }
      </Loaded>
    </Page>
  );
}

function Measures({ risk }: { risk: Risk }) {
  const { concentration, holdings, window, unmeasured_weight } = risk;
  return (
    <>
      <Warnings warnings={risk.warnings} />
      <dl class="stats">
        <Stat
          label="Volatility a year"
          value={orDash(risk.volatility, percent)}
          note={
            unmeasured_weight
              ? `Leaves out ${percent(unmeasured_weight)} of the account`
              : `With ${percent(risk.cash_weight)} in cash`
          }
        />
        <Stat label="Beta" value={orDash(risk.beta, ratio)} note="SPY’s own is 1.00" />
        <Stat
          label="Largest holding"
          value={orDash(holdings[0]?.weight, percent)}
          note={`The five largest: ${percent(concentration.top_five_weight)}`}
        />
        <Stat
          label="Effective holdings"
          value={ratio(concentration.effective_holdings)}
          note="If all were the same size"
        />
      </dl>
      <div class="columns">
        <Holdings holdings={holdings} />
        {risk.most_correlated.length > 0 && <Pairs pairs={risk.most_correlated} />}
      </div>
      {risk.correlations.symbols.length > 2 && <Matrix correlations={risk.correlations} />}
      {window && (
        <p class="muted fine">
          From {risk.source}, {day(window.from)} to {day(window.to)}.
        </p>
      )}
    </>
  );
}

function Holdings({ holdings }: Pick<Risk, "holdings">) {
  return (
    <Card title="Each holding" about="With a beta of 2, it tended to move twice as far as SPY.">
      <table class="dense">
        <thead>
          <tr>
            <th scope="col">Symbol</th>
            {["Weight", "Volatility", "Beta"].map((heading) => (
              <th key={heading} scope="col" class="number">
                {heading}
              </th>
            ))}
          </tr>
        </thead>
        <tbody>
          {holdings.map(({ symbol, weight, volatility, beta }) => (
            <tr key={symbol}>
              <th scope="row">
                <Ticker symbol={symbol} />
              </th>
              <td class="number">{percent(weight)}</td>
              <td class="number">{orDash(volatility, percent)}</td>
              <td class="number">{orDash(beta, ratio)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Pairs({ pairs }: { pairs: Risk["most_correlated"] }) {
  return (
    <Card title="Closest pairs" about="At a correlation of 1, two holdings move as one.">
      <table class="dense">
        <tbody>
          {pairs.map(({ symbols, correlation }) => (
            <tr key={symbols.join()}>
              <th scope="row">{symbols.join(" and ")}</th>
              <td class="share">
                <ShareBar share={Math.max(0, correlation)} />
              </td>
              <td class="number">{ratio(correlation)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Matrix({ correlations: { symbols, matrix } }: Pick<Risk, "correlations">) {
  const shown = symbols.slice(0, MATRIX_SIZE);
  const shade = (value: number) =>
    `color-mix(in srgb, var(--${value < 0 ? "warn" : "solid"}) ${Math.abs(value) * 40}%, transparent)`;
  return (
    <Card
      title="Correlations"
      about={symbols.length > MATRIX_SIZE && `Of the ${MATRIX_SIZE} largest holdings.`}
    >
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard must be able to scroll it */}
      <div class="scroller" tabIndex={0}>
        <table class="matrix">
          <thead>
            <tr>
              <td />
              {shown.map((symbol) => (
                <th key={symbol} scope="col">
                  {symbol}
                </th>
              ))}
            </tr>
          </thead>
          <tbody>
            {shown.map((symbol, row) => (
              <tr key={symbol}>
                <th scope="row">{symbol}</th>
                {matrix[row]?.slice(0, MATRIX_SIZE).map((value, column) => (
                  <td key={shown[column]} style={{ background: shade(value ?? 0) }}>
                    {orDash(value, ratio)}
                  </td>
                ))}
              </tr>
            ))}
          </tbody>
        </table>
      </div>
    </Card>
  );
}
