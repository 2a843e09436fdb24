import { day, dollars, plural, signedPercent } from "bullpen-agency/dashboard";
import { useLayoutEffect, useRef, useState } from "preact/hooks";
import { drawChart, type Measure, type Point } from "./chart.ts";
import "uplot/dist/uPlot.min.css";
import "./value-chart.css";

interface ValueChartProps {
  /** What the solid line is. */
  name: string;
  points: readonly Point[];
  measure: Measure;
  /** Give this if the days have trades to list. */
  onPickDay?(date: string): void;
}

/** A line beside SPY's, with the figures of the day that the pointer or the arrow keys are on. */
export function ValueChart({ name, points, measure, onPickDay }: ValueChartProps) {
  const frame = useRef<HTMLDivElement>(null);
  const chart = useRef<ReturnType<typeof drawChart>>(undefined);
  const [pointedAt, setPointedAt] = useState<number>();
  useLayoutEffect(() => {
    if (!frame.current) return;
    chart.current = drawChart(frame.current, points, measure, { onPoint: setPointedAt, onPickDay });
    return chart.current.destroy;
  }, [points, measure]);

  const last = points.length - 1;
  const index = Math.min(pointedAt ?? last, last);
  const point = points[index];
  if (!point) return null;
  const { own, spy, trades } = inWords(point, measure);

  function onKeyDown(event: KeyboardEvent) {
    const target = {
      ArrowLeft: index - 1,
      ArrowRight: index + 1,
      PageDown: index - 30,
      PageUp: index + 30,
      Home: 0,
      End: last,
    }[event.key];
    if (event.key === "Enter" && point) onPickDay?.(point.date);
    if (target === undefined) return;
    event.preventDefault();
    chart.current?.pointAt(Math.max(0, Math.min(last, target)));
  }
  return (
    <div>
      <p class="readout">
        <span class="key account">
          {name} <strong>{own}</strong>
        </span>
        <span class="key benchmark">
          SPY <strong>{spy}</strong>
        </span>
        <span class="muted day">
          {day(point.date)}
          {trades && `: ${trades}`}
        </span>
        {onPickDay && (
          <span class="markers muted">
            <span class="up">▲</span> Buy <span class="down">▼</span> Sale
          </span>
        )}
      </p>
      <div
        ref={frame}
        class="chart"
        role="slider"
        tabIndex={0}
        aria-label={`Day on the chart.${onPickDay ? " Enter lists its trades." : ""}`}
        aria-valuemin={0}
        aria-valuemax={last}
        aria-valuenow={index}
        aria-valuetext={`${day(point.date)}: ${own}, SPY ${spy}. ${trades}`}
        onKeyDown={onKeyDown}
      />
    </div>
  );
}

function inWords(point: Point, measure: Measure) {
  const [own, spy, format] =
    measure === "Value"
      ? [point.value, point.benchmark_value, dollars]
      : [point.return, point.benchmark, signedPercent];
  const trades = [point.buys && plural(point.buys, "buy"), point.sells && plural(point.sells, "sale")];
  return {
    own: format(own),
    spy: spy === null ? "not known" : format(spy),
    trades: trades.filter(Boolean).join(", "),
  };
}
