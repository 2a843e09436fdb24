import * as fc from "fast-check";
import { describe, expect, test } from "vitest";
import { DAY_MS } from "../../functions/core/clock.ts";
import { market } from "../../functions/plugins/market/index.ts";
import type { Timing } from "../../functions/plugins/schedules/records.ts";
import {
  checkTiming,
  describeTiming,
  MIN_GAP_MS,
  runAfter,
} from "../../functions/plugins/schedules/timing.ts";

const { conditions } = market;
const runFollowing = (of: Timing, at: number) => runAfter(of, conditions, at + MIN_GAP_MS - 1);

const timing = (cron: string | null, more: Partial<Timing> = {}): Timing => ({
  cron,
  onceAt: null,
  timeZone: "America/New_York",
  conditions: [],
  ...more,
});

/** In UTC, as MM-DD HH:MM. */
function runs(of: Timing, from: string, count: number): string[] {
  const found: string[] = [];
  for (
    let at = runAfter(of, conditions, Date.parse(from));
    at && found.length < count;
    at = runFollowing(of, at)
  ) {
    found.push(new Date(at).toISOString().slice(5, 16).replace("T", " "));
  }
  return found;
}

describe("when the clocks change", () => {
  test.each([
    ["09:45 stays 09:45 in spring", "45 9 * * MON-FRI", "2027-03-12T00:00Z", ["03-12 14:45", "03-15 13:45"]],
    ["and in autumn", "45 9 * * MON-FRI", "2027-11-05T00:00Z", ["11-05 13:45", "11-08 14:45"]],
    [
      "a skipped time runs as the gap ends",
      "30 2 * * *",
      "2027-03-14T00:00Z",
      ["03-14 07:00", "03-15 06:30"],
    ],
    ["a repeated time runs once", "30 1 * * *", "2027-11-07T00:00Z", ["11-07 05:30", "11-08 06:30"]],
    ["also in a list", "30 1,13 * * *", "2027-11-07T00:00Z", ["11-07 05:30", "11-07 18:30"]],
    ["and seen from the repeated hour", "30 1 * * *", "2027-11-07T06:10Z", ["11-08 06:30"]],
    [
      "an interval keeps its pace",
      "0 * * * *",
      "2027-11-07T04:30Z",
      ["11-07 05:00", "11-07 06:00", "11-07 07:00"],
    ],
    ["the gap's end is not doubled", "2 2,3 * * *", "2027-03-14T00:00Z", ["03-14 07:00", "03-15 06:02"]],
  ])("%s", (_, cron, from, expected) => {
    expect(runs(timing(cron), from, expected.length)).toEqual(expected);
  });

  test("a single run in the skipped or the repeated hour happens once", () => {
    expect(runs(timing(null, { onceAt: "2027-03-14T02:30" }), "2027-01-01", 3)).toEqual(["03-14 07:00"]);
    expect(runs(timing(null, { onceAt: "2027-11-07T01:30" }), "2027-01-01", 3)).toEqual(["11-07 05:30"]);
  });

  test("a daily time runs once on each local date, in any zone", () => {
    const changes = fc.constantFrom(
      ...["America/New_York 03-14", "America/New_York 11-07", "Europe/Berlin 03-28", "Europe/Berlin 10-31"],
      ...[
        "Australia/Lord_Howe 04-04",
        "Australia/Lord_Howe 10-03",
        "America/Santiago 04-04",
        "America/Santiago 09-05",
      ],
    );
    const property = fc.property(
      changes,
      fc.constantFrom(0, 1, 2, 3, 23),
      fc.nat(59),
      (change, hour, minute) => {
        const [timeZone, date] = change.split(" ") as [string, string];
        const daily = timing(`${minute} ${hour} * * *`, { timeZone });
        const days = runs(daily, new Date(Date.parse(`2027-${date}`) - 3 * DAY_MS).toISOString(), 6)
          .map((run) => new Date(`2027-${run}Z`).toLocaleDateString("sv", { timeZone }))
          .map((day) => Date.parse(day) / DAY_MS);
        expect(days.map((day) => day - days[0]!)).toEqual([0, 1, 2, 3, 4, 5]);
      },
    );
    fc.assert(property, { seed: 7, numRuns: 100 });
  });
});

describe("only while the market is open", () => {
  const open = (cron: string) => timing(cron, { conditions: ["only_while_market_open"] });

  test("passes over Good Friday and the weekend", () => {
    expect(runs(open("45 9 * * *"), "2027-03-25", 2)).toEqual(["03-25 13:45", "03-29 13:45"]);
  });

  test("counts the opening bell, and not the closing one or an early close's afternoon", () => {
    expect(runs(open("*/30 * * * *"), "2027-11-26T17:10Z", 2)).toEqual(["11-26 17:30", "11-29 14:30"]);
  });
});

test("five minutes apart is the closest", () => {
  const now = Date.parse("2027-01-04");
  checkTiming(timing("*/5 * * * *"), {}, now);
  expect(runFollowing(timing("*/5 * * * *"), now)).toBe(now + MIN_GAP_MS);
  for (const cron of ["* * * * *", "*/4 * * * *", "*/7 * * * *", "0,3 9 1 1 *", "1,59 0,23 * * *"]) {
    expect(() => checkTiming(timing(cron), {}, now), cron).toThrow("at least 5 minutes apart");
  }
});

test.each([
  ["45 9 * * MON-FRI", "At 09:45, Monday through Friday"],
  ["0 9 * * *", "At 09:00, every day"],
  ["0 10 * * MON#1", "At 10:00, on the first Monday of the month"],
  ["0 9 13 * +FRI", "At 09:00, on day 13 of the month, only on Friday"],
  ["0 9 * * FRI#L", 'At the times of the cron pattern "0 9 * * FRI#L"'],
])("%s in words", async (cron, words) => {
  expect(await describeTiming(timing(cron), {})).toBe(`${words} (America/New_York)`);
});
