import {
  Card,
  Choice,
  day,
  dollars,
  Loaded,
  type Loading,
  plural,
  signedPercent,
} from "bullpen-agency/dashboard";
import { useLayoutEffect, useMemo, useRef, useState } from "preact/hooks";
import { drawChart, type Measure, type Point } from "./chart.ts";
import type { Reply } from "./client.ts";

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
      <Loaded from={from}>{() => <Chart points={points} measure={measure} onPickDay={onPickDay} />}</Loaded>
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

function Chart({
  points,
  measure,
  onPickDay,
}: {
  points: readonly Point[];
  measure: Measure;
  onPickDay(date: string): void;
}) {
  const frame = useRef<HTMLDivElement>(null);
  const chart = useRef<ReturnType<typeof drawChart>>(undefined);
  const [pointedAt, setPointedAt] = useState<number>();
  useLayoutEffect(() => {
    if (frame.current)
      chart.current = drawChart(frame.current, points, measure, { onPoint: setPointedAt, onPickDay });
    return chart.current?.destroy;
  }, [points, measure]);

  const last = points.length - 1;
  const index = Math.min(pointedAt ?? last, last);
  const point = points[index];
  if (!point) return null;
  const trades = [point.buys && plural(point.buys, "buy"), point.sells && plural(point.sells, "sale")]
    .filter(Boolean)
    .join(", ");
  const [own, spy = "not known"] =
    measure === "Value"
      ? [dollars(point.value), point.benchmark_value === null ? undefined : dollars(point.benchmark_value)]
      : [signedPercent(point.return), point.benchmark === null ? undefined : signedPercent(point.benchmark)];

  function onKeyDown(event: KeyboardEvent) {
    const target = {
      ArrowLeft: index - 1,
      ArrowRight: index + 1,
      PageDown: index - 30,
      PageUp: index + 30,
      Home: 0,
      End: last,
    }[event.key];
    if (event.key === "Enter" && point) onPickDay(point.date);
    if (target === undefined) return;
    event.preventDefault();
    chart.current?.pointAt(Math.max(0, Math.min(last, target)));
  }
  return (
    <div>
      <p class="readout">
        <span class="key account">
          Account <strong>{own}</strong>
        </span>
        <span class="key benchmark">
          SPY <strong>{spy}</strong>
        </span>
        <span class="muted day">
          {day(point.date)}
          {trades && `: ${trades}`}
        </span>
        <span class="markers muted">
          <span class="up">▲</span> Buy <span class="down">▼</span> Sale
        </span>
      </p>
      <div
        ref={frame}
        class="chart"
        role="slider"
        tabIndex={0}
        aria-label="Day on the chart. Enter lists its trades."
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${day(point.date)}: ${own}, SPY ${spy}. ${trades}`}
        onKeyDown={onKeyDown}
      />
      {last === 0 && (
        <p class="muted fine">This is the account’s first day. The chart gains a point with each one.</p>
      )}
    </div>
  );
}
