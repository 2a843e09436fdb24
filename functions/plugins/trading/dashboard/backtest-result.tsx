// Draws a backtest from its reply alone, so that a chat host can show it without a server or a session.
import {
  Card,
  Choice,
  count,
  day,
  dollars,
  Notice,
  orDash,
  percent,
  ratio,
  Stat,
  signedPercent,
  trend,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import type { Measure } from "./chart.ts";
import type { Reply } from "./client.ts";
import { ValueChart } from "./value-chart.tsx";
import "./analysis.css";

type Result = Reply<"Backtest">;

/** More would push the figures off the screen, so the rest are folded away. */
const OPEN_WARNINGS = 3;

export function BacktestResult({ result }: { result: Result }) {
  return (
    <div class="stack">
      <Warnings warnings={result.warnings} />
      <Headlines result={result} />
      {result.series.length > 0 && <Growth result={result} />}
      <div class="columns">
        <Years years={result.years} />
        <Costs result={result} />
      </div>
      <p class="muted fine">
        This is {result.source}. {result.caution}
      </p>
    </div>
  );
}

export function Warnings({ warnings }: { warnings: readonly string[] }) {
  if (warnings.length === 0) return null;
  const lines = warnings.map((warning) => <p key={warning}>{warning}</p>);
  return (
    <Notice tone="warn">
      {lines.slice(0, OPEN_WARNINGS)}
      {lines.length > OPEN_WARNINGS && (
        <details>
          <summary>{count(lines.length - OPEN_WARNINGS)} more</summary>
          {lines.slice(OPEN_WARNINGS)}
        </details>
      )}
    </Notice>
  );
}

function Headlines({ result }: { result: Result }) {
  const { benchmark: spy } = result;
  const stat = (label: string, field: "total_return" | "cagr" | "max_drawdown", isGain = true) => {
    const format = isGain ? signedPercent : percent;
    return (
      <Stat
        label={label}
        value={orDash(result[field], format)}
        tone={isGain ? trend(result[field] ?? 0) : ""}
        note={spy && `SPY ${orDash(spy[field], format)}`}
      />
    );
  };
  return (
    <dl class="stats">
      <Stat
        label="Final value"
        value={dollars(result.final_value)}
        note={spy && `SPY ${dollars(spy.final_value)}`}
      />
      {stat("Total return", "total_return")}
      {stat("Return a year", "cagr")}
      {stat("Deepest fall", "max_drawdown", false)}
    </dl>
  );
}

function Growth({ result }: { result: Result }) {
  const [measure, setMeasure] = useState<Measure>("Value");
  return (
    <Card
      title="Growth"
      about={`From ${day(result.from)} to ${day(result.to)}, with ${dollars(result.paid_in)} paid in.`}
      actions={<Choice label="Measure" options={["Value", "Return"]} value={measure} onChange={setMeasure} />}
    >
      <ValueChart name="Plan" points={result.series} measure={measure} />
    </Card>
  );
}

function Years({ years }: Pick<Result, "years">) {
  const widest = Math.max(0.01, ...years.map((one) => Math.abs(one.return)));
  return (
    <Card title="Each year" about="The first and the last count only the days that were tested.">
      <table class="dense">
        <thead>
          <tr>
            <th scope="col">Year</th>
            <th scope="col" class="number" colSpan={2}>
              Plan
            </th>
            <th scope="col" class="number">
              SPY
            </th>
          </tr>
        </thead>
        <tbody>
          {years.map((one) => (
            <tr key={one.year}>
              <th scope="row">{one.year}</th>
              <td class="swing" aria-hidden="true">
                <span
                  class={trend(one.return)}
                  style={{ width: `${(Math.abs(one.return) / widest) * 50}%` }}
                />
              </td>
              <td class={`number ${trend(one.return)}`}>{signedPercent(one.return)}</td>
              <td class="number muted">{orDash(one.benchmark, signedPercent)}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}

function Costs({ result }: { result: Result }) {
  const { benchmark: spy } = result;
  const rows: [label: string, own: string, spy?: string | null][] = [
    ["Volatility a year", orDash(result.volatility, percent), spy && orDash(spy.volatility, percent)],
    ["Sharpe ratio", orDash(result.sharpe, ratio), spy && orDash(spy.sharpe, ratio)],
    ["Trades", count(result.trade_count)],
    ["Lost to the spread", dollars(result.costs)],
    ["Turnover a year", percent(result.turnover)],
    ["Dividends received", dollars(result.dividends)],
    ["Cash at the end", dollars(result.cash)],
  ];
  return (
    <Card
      title="Risk and costs"
      about={result.rule ? `The rule is ${result.rule}.` : "Fixed weights, with no rule."}
    >
      <table class="dense">
        <tbody>
          {rows.map(([label, own, other]) => (
            <tr key={label}>
              <th scope="row">{label}</th>
              <td class="number muted">{other && `SPY ${other}`}</td>
              <td class="number">{own}</td>
            </tr>
          ))}
        </tbody>
      </table>
    </Card>
  );
}
