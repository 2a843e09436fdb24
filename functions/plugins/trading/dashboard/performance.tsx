import { Card, Choice, Loaded, type Loading } from "bullpen-agency/dashboard";
import { useMemo, useState } from "preact/hooks";
import type { Measure, Point } from "./chart.ts";
import type { Reply } from "./client.ts";
import { ValueChart } from "./value-chart.tsx";

const RANGE_DAYS = { "1M": 31, "3M": 92, "1Y": 366, All: Infinity };
type Range = keyof typeof RANGE_DAYS;
const DAY_MS = 86_400_000;

interface PerformanceProps {
  from: Loading<Reply<"GetValueSeries">>;
  onPickDay(date: string): void;
}

export function Performance({ from, onPickDay }: PerformanceProps) {
  const [range, setRange] = useState<Range>("All");
  const [measure, setMeasure] = useState<Measure>("Value");
  const points = useMemo(() => within(from.data?.series ?? [], RANGE_DAYS[range]), [from.data, range]);
  const actions = (
    <>
      <Choice label="Measure" options={["Value", "Return"]} value={measure} onChange={setMeasure} />
      <Choice label="Range" options={Object.keys(RANGE_DAYS) as Range[]} value={range} onChange={setRange} />
    </>
  );
  return (
    <Card
      title="Performance"
      about={
        measure === "Value"
          ? "Beside the same deposits put into SPY."
          : "Beside SPY with its dividends. Transfers do not count."
      }
      actions={actions}
    >
      <Loaded from={from}>
        {() => <ValueChart name="Account" points={points} measure={measure} onPickDay={onPickDay} />}
      </Loaded>
      {points.length === 1 && (
        <p class="muted fine">This is the account’s first day. The chart gains a point with each one.</p>
      )}
    </Card>
  );
}

/** The latest days, with both returns counted from the first of them. */
function within(series: readonly Point[], days: number): readonly Point[] {
  const since = Date.parse(series.at(-1)?.date ?? "") - days * DAY_MS;
  const points = series.filter(({ date }) => Date.parse(date) >= since);
  const [first] = points;
  if (!first || points.length === series.length) return series;
  const rebased = (now: number, then: number) => (then > -1 ? (1 + now) / (1 + then) - 1 : 0);
  return points.map((point) => ({
    ...point,
    return: rebased(point.return, first.return),
    benchmark: point.benchmark === null ? null : rebased(point.benchmark, first.benchmark ?? 0),
  }));
}
