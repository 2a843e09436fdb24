// Statistics of daily returns that may have days missing. A missing return is NaN, and is never filled in.
import { latestIndexes, type PriceSeries } from "../performance/price-series.ts";

/** About a month. Fewer returns than this give no figure. */
export const MIN_RETURNS = 20;

/** The return from each session's close to the next one's. A coin's weekend counts toward Monday. */
export function returnsBetween(sessions: readonly string[], { dates, adjusted }: PriceSeries): Float64Array {
  const closes = latestIndexes(dates, sessions).map((index, day) =>
    dates[index] === sessions[day] ? (adjusted[index] ?? Number.NaN) : Number.NaN,
  );
  return Float64Array.from(closes.slice(1), (close, day) => close / (closes[day] ?? Number.NaN) - 1);
}

export const knownIn = (returns: Float64Array): number[] => [...returns].filter((one) => !Number.isNaN(one));

/**
 * How two symbols moved together, on the days that both have. `beta` is the first one's slope on the second.
 * A figure is null if the days are too few, or if it would divide by a price that never moved.
 */
export function comovement(left: Float64Array, right: Float64Array) {
  let [count, sumX, sumY, sumXX, sumYY, sumXY] = [0, 0, 0, 0, 0, 0];
  for (let day = 0; day < left.length; day++) {
    const x = left[day] ?? Number.NaN;
    const y = right[day] ?? Number.NaN;
    if (Number.isNaN(x + y)) continue;
    count++;
    sumX += x;
    sumY += y;
    sumXX += x * x;
    sumYY += y * y;
    sumXY += x * y;
  }
  const together = sumXY - (sumX * sumY) / count;
  const [leftSpread, rightSpread] = [sumXX - sumX ** 2 / count, sumYY - sumY ** 2 / count];
  const varies = (spread: number) => count >= MIN_RETURNS && spread > 1e-16;
  return {
    beta: varies(rightSpread) ? together / rightSpread : null,
    correlation:
      varies(leftSpread) && varies(rightSpread) ? together / Math.sqrt(leftSpread * rightSpread) : null,
  };
}
