import { events, roundDollars } from "bullpen-agency/dashboard";
import uPlot from "uplot";
import type { Reply } from "./client.ts";

type AccountPoint = Reply<"GetValueSeries">["series"][number];
/** A backtest's days have no marks for trades. */
export type Point = Omit<AccountPoint, "buys" | "sells"> & Partial<AccountPoint>;
export type Measure = "Return" | "Value";

interface Listeners {
  onPoint(index: number | undefined): void;
  onPickDay?: ((date: string) => void) | undefined;
}

const DAY_SECONDS = 86_400;
const TICK_DAYS = [1, 2, 4, 7, 14, 30, 60, 90, 180, 365, 730, 1825, 3650, 7300];
const MARKER_PX = 4.5;
const axisPercent = new Intl.NumberFormat("en-US", {
  style: "percent",
  maximumFractionDigits: 3,
  signDisplay: "exceptZero",
});

/** Draws into the frame, and follows its size and the theme until it is destroyed. */
export function drawChart(
  frame: HTMLElement,
  points: readonly Point[],
  measure: Measure,
  listeners: Listeners,
) {
  const times = points.map(({ date }) => Date.parse(date) / 1000);
  const own = points.map((point) => (measure === "Return" ? point.return : Number(point.value)));
  const benchmark = points.map((point) =>
    measure === "Return"
      ? point.benchmark
      : point.benchmark_value === null
        ? null
        : Number(point.benchmark_value),
  );
  const size = () => ({ width: frame.clientWidth, height: frame.clientHeight });
  const options: uPlot.Options = {
    ...size(),
    ...looks(frame, measure, times),
    hooks: {
      draw: [(plot) => drawMarkers(plot, frame, points)],
      setCursor: [({ cursor }) => listeners.onPoint(cursor.idx ?? undefined)],
    },
  };
  const plot = new uPlot(options, [times, benchmark, own], frame);
  plot.over.addEventListener("click", () => {
    const point = points[plot.cursor.idx ?? -1];
    if (point?.buys || point?.sells) listeners.onPickDay?.(point.date);
  });
  const resizing = new ResizeObserver(() => plot.setSize(size()));
  resizing.observe(frame);
  const repaint = () => plot.redraw(false, true);
  events.addEventListener("theme", repaint);
  return {
    pointAt: (index: number) =>
      plot.setCursor({
        left: plot.valToPos(times[index] ?? 0, "x"),
        top: plot.valToPos(own[index] ?? 0, "y"),
      }),
    destroy() {
      resizing.disconnect();
      events.removeEventListener("theme", repaint);
      plot.destroy();
    },
  };
}

/** A canvas cannot read a variable of the style sheet, but an element can resolve it. */
function colourOf(frame: HTMLElement, name: string): string {
  frame.style.color = `var(--${name})`;
  return getComputedStyle(frame).color;
}

function looks(
  frame: HTMLElement,
  measure: Measure,
  times: number[],
): Omit<uPlot.Options, "width" | "height"> {
  const [first = 0, last = 0] = [times[0], times.at(-1)];
  const colour = (name: string) => () => colourOf(frame, name);
  const axis = {
    stroke: colour("muted"),
    // uPlot scales only a whole number of pixels for a dense screen.
    font: `12px ${getComputedStyle(frame).fontFamily}`,
    ticks: { show: false },
  };
  const dates = new Intl.DateTimeFormat("en-US", {
    timeZone: "UTC",
    month: "short",
    [last - first > 300 * DAY_SECONDS ? "year" : "day"]: "numeric",
  });
  const label =
    measure === "Return" ? (value: number) => axisPercent.format(value).replace("-", "−") : roundDollars;
  const wash: uPlot.Series.Fill = ({ ctx, bbox }) => {
    const gradient = ctx.createLinearGradient(0, bbox.top, 0, bbox.top + bbox.height);
    const tint = (alpha: number) => colourOf(frame, "accent").replace(")", `, ${alpha})`);
    gradient.addColorStop(0, tint(0.18));
    gradient.addColorStop(1, tint(0));
    return gradient;
  };
  return {
    legend: { show: false },
    padding: [8, 16, 0, 0],
    tzDate: (seconds) => uPlot.tzDate(new Date(seconds * 1000), "Etc/UTC"),
    cursor: { y: false, drag: { x: false, y: false }, points: { size: 8 } },
    scales: {
      x: { range: () => xRange(first, last) },
      y: { range: (_, low, high) => yRange(low, high, measure) },
    },
    axes: [
      {
        ...axis,
        size: 28,
        space: 80,
        grid: { show: false },
        incrs: TICK_DAYS.map((step) => step * DAY_SECONDS),
        values: (_, ticks) => ticks.map((seconds) => dates.format(seconds * 1000)),
      },
      {
        ...axis,
        space: 32,
        size: (_, labels) => 12 + 7.5 * Math.max(3, ...(labels ?? []).map((text) => text.length)),
        grid: { stroke: colour("line"), width: 1 },
        values: (_, ticks) => ticks.map((tick) => label(tick)),
      },
    ],
    series: [
      {},
      { stroke: colour("muted"), width: 1.25, dash: [5, 4], points: { show: first === last } },
      {
        stroke: colour("accent"),
        width: 2,
        fill: wash,
        fillTo: ({ scales }) => scales.y?.min ?? 0,
        points: { show: first === last, size: 9 },
      },
    ],
  };
}

const padded = (low: number, high: number, by: number): uPlot.Range.MinMax => [low - by, high + by];

/** An account's first day is a single point, which goes in the middle. */
const xRange = (first: number, last: number) => padded(first, last, first === last ? DAY_SECONDS : 0);

/** The margin stops short of what cannot happen: a value under nothing, or a loss of more than everything. */
function yRange(low: number, high: number, measure: Measure): uPlot.Range.MinMax {
  const [leastMargin, floor] = measure === "Return" ? [0.002, -1] : [10, 0];
  const margin = Math.max((high - low) * 0.14, leastMargin);
  return [Math.max(floor, low - margin), high + margin];
}

/** A triangle under the line for a day with a buy, and over it for a day with a sale. */
function drawMarkers(plot: uPlot, frame: HTMLElement, points: readonly Point[]): void {
  const { ctx, data } = plot;
  const half = MARKER_PX * uPlot.pxRatio;
  for (const [side, colour, direction] of [
    ["buys", "good", 1],
    ["sells", "bad", -1],
  ] as const) {
    ctx.beginPath();
    let lastX = -Infinity;
    points.forEach((point, index) => {
      const x = plot.valToPos(data[0][index] ?? 0, "x", true);
      // Years of daily trades would otherwise merge into a band.
      if (!point[side] || x - lastX < half * 2) return;
      lastX = x;
      const tip = plot.valToPos(data[2]?.[index] ?? 0, "y", true) + direction * half * 1.4;
      ctx.moveTo(x, tip);
      ctx.lineTo(x - half, tip + direction * half * 1.7);
      ctx.lineTo(x + half, tip + direction * half * 1.7);
    });
    ctx.save();
    ctx.fillStyle = colourOf(frame, colour);
    ctx.fill();
    ctx.restore();
  }
}
