import { startHookedDesk } from "../notify/desk.ts";
import type { ServerOptions } from "../support/background.ts";
import { flat, priceFiles } from "../support/trading.ts";

/** The trading days from Monday, 2027-01-04, on which the desk starts. */
const DATES = ["04", "05", "06", "07", "08", "11"].map((day) => `2027-01-${day}`);

/** A close, or a close and the split of its day. */
type Day = number | [close: number, split: string];

export function closes(bySymbol: Record<string, Day[]>): string {
  const rows = Object.entries(bySymbol).map(([symbol, days]) => [
    symbol,
    days.map((day, n) =>
      Array.isArray(day) ? flat(DATES[n]!, day[0], { split: day[1] }) : flat(DATES[n]!, day),
    ),
  ]);
  return priceFiles(Object.fromEntries(rows));
}

/** The desk with a webhook, on the given closes of AAPL. */
export async function alertDesk(AAPL: Day[], options: ServerOptions = {}) {
  const desk = await startHookedDesk({
    ...options,
    env: { BULLPEN_MARKET: closes({ AAPL }), ...options.env },
  });
  const list = async (): Promise<any[]> => (await desk.call("ListAlerts")).alerts;
  return {
    ...desk,
    list,
    setAlert: (terms: object, as = {}) => desk.call("SetAlert", { symbol: "AAPL", ...terms }, as),
    /** Checks the alerts on that day, and then sends what they have announced. */
    async onDay(day: number) {
      await desk.tick(`${DATES[day]}T15:00:00Z`);
      await desk.tick();
    },
    titles: () => desk.posts.map(({ json }) => json.title as string),
  };
}
