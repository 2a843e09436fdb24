import { readFileSync } from "node:fs";
import { expect, test } from "vitest";
import { isoTime } from "../../functions/core/clock.ts";
import { addDays, isTradingDay, newYork } from "../../functions/plugins/market/calendar.ts";
import { describeRecorded, readRecording, recordingPath } from "../support/recordings.ts";

test.each([
  ["a Saturday", "2027-01-02T16:00:00Z", "2027-01-04T14:30"],
  ["a morning before the bell", "2026-07-01T13:29:59Z", "2026-07-01T13:30"],
  ["the bell itself", "2026-07-01T13:30:00Z", "2026-07-02T13:30"],
  ["the weekend when clocks go forward", "2026-03-06T22:00:00Z", "2026-03-09T13:30"],
  ["the eve of Good Friday", "2027-03-25T21:00:00Z", "2027-03-29T13:30"],
  ["the eve of a Saturday's New Year", "2027-12-30T22:00:00Z", "2027-12-31T14:30"],
])("the next open after %s", (_, time, opensAt) => {
  expect(isoTime(newYork.nextOpen(Date.parse(time)))).toBe(`${opensAt}:00.000Z`);
});

describeRecorded("the calendar against real records", () => {
  test("has exactly the days on which SPY traded from 2013 to 2021", () => {
    const traded = readFileSync(recordingPath("market/SPY.csv"), "utf8").match(/^\d{4}-\d\d-\d\d/gm)!;
    const days: string[] = [];
    for (let date = traded[0]!; date <= traded.at(-1)!; date = addDays(date, 1)) days.push(date);
    expect(days.filter(isTradingDay)).toEqual([...traded]);
  });

  test("agrees with Massive's holidays and early closes", () => {
    for (const { date, status, close } of readRecording("massive/market-holidays.json")) {
      expect(isTradingDay(date)).toBe(status !== "closed");
      if (close) expect(isoTime(newYork.closesAt(date))).toBe(close);
    }
  });
});
