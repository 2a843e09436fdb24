// The made-up prices behind first-format.json: the records and replies of an account that the first release kept.
import { addDays, isTradingDay } from "../../functions/plugins/market/calendar.ts";
import { flat } from "../support/trading.ts";

const DATES = Array.from({ length: 75 }, (_, index) => addDays("2024-03-01", index)).filter(isTradingDay);
const ACME_ACTIONS: Record<string, object> = {
  "2024-03-06": { dividend: "1" },
  "2024-03-12": { split: "2" },
  "2024-04-09": { dividend: "0.5" },
};

/** That release never paid `lateDividend`, which was listed after its week had passed. */
export const firstFormatPrices = (lateDividend = "") => ({
  ACME: DATES.map((date) =>
    flat(date, date < "2024-03-12" ? 100 : date < "2024-05-01" ? 55 : 30, ACME_ACTIONS[date]),
  ),
  BETA: DATES.map((date) =>
    flat(date, date < "2024-03-20" ? 20 : 25, date === "2024-03-14" ? { dividend: lateDividend } : {}),
  ),
  SPY: DATES.map((date, index) => flat(date, 500 + index)),
});
