import { mkdtempSync, rmSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";

export const percentile = (values: readonly number[], share: number) =>
  values.toSorted((left, right) => left - right)[Math.ceil(values.length * share) - 1] ?? Number.NaN;

export const median = (values: readonly number[]) => percentile(values, 0.5);

export const rounded = (value: number, digits = 2) => Number(value.toFixed(digits));

/** Runs `count` jobs, `width` at a time. */
export async function inParallel(
  count: number,
  width: number,
  job: (index: number) => Promise<unknown>,
): Promise<void> {
  let started = 0;
  const lane = async () => {
    while (started < count) await job(started++);
  };
  await Promise.all(Array.from({ length: width }, lane));
}

export async function elapsedMs(work: () => Promise<unknown> | unknown): Promise<number> {
  const start = performance.now();
  await work();
  return performance.now() - start;
}

export function scratch(): { path: string } & Disposable {
  const path = mkdtempSync(join(tmpdir(), "bullpen-bench-"));
  return { path, [Symbol.dispose]: () => rmSync(path, { recursive: true, force: true }) };
}

export const isShort = process.argv.includes("--short");

/** The first size in a full run, and the second under `--short`. */
export const sized = (full: number, short: number) => (isShort ? short : full);

/** A row of the table that ends a run. */
export interface Target {
  figure: string;
  measured: number;
  target: string;
  met: boolean;
}

const bound =
  (words: string, holds: (measured: number, limit: number) => boolean) =>
  (figure: string, measured: number, limit: number): Target => ({
    figure,
    measured: rounded(measured),
    target: `${words} ${limit}`,
    met: holds(measured, limit),
  });
export const atMost = bound("at most", (measured, limit) => measured <= limit);
export const atLeast = bound("at least", (measured, limit) => measured >= limit);
export const under = bound("under", (measured, limit) => measured < limit);
