// GetPerformance inside a chat host.
import {
  Card,
  type CardProps,
  orDash,
  percent,
  ratio,
  Stat,
  signedPercent,
  trend,
} from "bullpen-agency/dashboard";
import { useMemo } from "preact/hooks";
import { CardHeading } from "./card-heading.tsx";
import type { Reply } from "./client.ts";
import { ValueChart } from "./value-chart.tsx";

export default function PerformanceCard({ reply, repliedAt }: CardProps<Reply<"GetPerformance">>) {
  const { total_return, benchmark_return, max_drawdown, sharpe, series } = reply;
  // The chat's series has SPY's return but not its value in dollars, so the chart shows returns.
  const points = useMemo(() => series.map((point) => ({ ...point, benchmark_value: null })), [series]);
  return (
    <>
      <CardHeading title="Performance" of={reply} repliedAt={repliedAt} />
      <dl class="stats">
        <Stat label="Return" value={signedPercent(total_return)} tone={trend(total_return)} />
        <Stat label="SPY" value={orDash(benchmark_return, signedPercent)} />
        <Stat label="Deepest fall" value={percent(max_drawdown)} />
        <Stat label="Sharpe ratio" value={orDash(sharpe, ratio)} />
      </dl>
      <Card title="Return" about="Beside SPY with its dividends. Transfers do not count.">
        <ValueChart name="Account" points={points} measure="Return" />
      </Card>
    </>
  );
}
