import { HOUR_MS, MINUTE_MS } from "../../functions/core/clock.ts";
import { addDays, isTradingDay, newYork } from "../../functions/plugins/market/calendar.ts";
import type { Answer } from "./market-providers.ts";

export interface MassiveWorld {
  now(): number;
  tickers: string[];
  /** As traded; each day opens one dollar under its close. */
  close(ticker: string, date: string): number;
  splits: { ticker: string; execution_date: string; split_from: number; split_to: number }[];
  dividends: { ticker: string; ex_dividend_date: string; cash_amount: number; currency?: string }[];
  /** For the list of dividends; by default it has one page. */
  rowsAPage?: number;
}

/** Massive's free plan: five calls a minute, no snapshots, and a day's bars nine hours after its close. */
export function freeMassive(world: MassiveWorld): Answer {
  const calls: number[] = [];
  const isPublished = (date: string) => newYork.closesAt(date) + 9 * HOUR_MS <= world.now();
  const bar = (T: string, date: string) => {
    const c = world.close(T, date);
    return { T, t: newYork.opensAt(date), o: c - 1, h: c, l: c - 1, c, v: 1000 };
  };
  return (url) => {
    const { pathname, searchParams } = url;
    if (calls.filter((time) => time > world.now() - MINUTE_MS).length >= 5) return 429;
    calls.push(world.now());
    const parts = pathname.split("/");
    const within = (rows: any[], field: string) =>
      rows.filter(
        (row) =>
          row[field] >= searchParams.get(`${field}.gte`)! &&
          row[field] <= searchParams.get(`${field}.lte`)! &&
          (searchParams.get("ticker.any_of")?.split(",").includes(row.ticker) ?? true),
      );
    const ok = (results: unknown) => ({ status: "OK", results });
    if (pathname.endsWith("/splits")) return ok(within(world.splits, "execution_date"));
    if (pathname.endsWith("/dividends"))
      return pageOf(within(world.dividends, "ex_dividend_date"), url, world.rowsAPage);
    if (pathname.endsWith("/reference/tickers")) return ok([]);
    if (pathname.includes("/reference/tickers/"))
      return ok({ ticker: parts.at(-1), name: `${parts.at(-1)} Inc.` });
    if (searchParams.get("adjusted") !== "false") return 403;
    const last = parts.at(-1)!;
    if (pathname.includes("/grouped/"))
      return isPublished(last) ? ok(world.tickers.map((one) => bar(one, last))) : 403;
    const bars = [];
    for (let date = parts.at(-2)!; date <= last; date = addDays(date, 1)) {
      if (isTradingDay(date) && isPublished(date)) bars.push(bar(parts[4]!, date));
    }
    return ok(bars);
  };
}

function pageOf(rows: unknown[], url: URL, rowsAPage = 5000) {
  const start = Number(url.searchParams.get("cursor"));
  const next = new URL(url);
  next.searchParams.set("cursor", String(start + rowsAPage));
  const next_url = start + rowsAPage < rows.length ? next.href : undefined;
  return { status: "OK", results: rows.slice(start, start + rowsAPage), next_url };
}
