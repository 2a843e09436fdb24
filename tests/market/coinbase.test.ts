import { expect, test } from "vitest";
import { marketService } from "../../functions/plugins/market/market.ts";
import { type Answer, liveAt, providerStandIn, seconds } from "../support/market-providers.ts";
import { describeRecorded, readRecording } from "../support/recordings.ts";
import { tradingDesk } from "../support/trading.ts";

const deskAt = async (answer: Answer, when: string) =>
  tradingDesk(liveAt((await providerStandIn(answer)).url), when);

test("$100 of bitcoin fills on a Saturday", async () => {
  const replies: Record<string, object> = {
    "/products/BTC-USD/ticker": { price: "96077.45", time: "2027-01-02T15:59:58.123456Z" },
    "/currencies/BTC": { id: "BTC", name: "Bitcoin" },
  };
  const desk = await deskAt(({ pathname }) => replies[pathname], "2027-01-02");
  expect((await desk.buy("bitcoin", { amount: 100 })).trade).toMatchObject({
    name: "Bitcoin",
    quantity: "0.00103874",
    total: "100.00",
    source: "Coinbase",
  });
  expect((await desk.buy("NONE-USD", 1)).reason).toContain("Coinbase does not trade it");
});

test("two years of candles come in pages of at most 300, with no day lost", async () => {
  const answer: Answer = ({ searchParams }) => {
    const [start, end] = [seconds(searchParams.get("start")!), seconds(searchParams.get("end")!)];
    const count = Math.floor((end - start) / 86_400) + 1;
    return count > 300
      ? 400
      : Array.from({ length: count }, (_, day) => [start + day * 86_400, 1, 3, 2, 2, 9]).reverse();
  };
  const { platform } = await deskAt(answer, "2026-12-31");
  expect(await platform.use(marketService).bars("BTC-USD", "2025-01-01")).toHaveLength(730);
});

describeRecorded("Coinbase's recorded candles", () => {
  test("are read oldest first, with low and high before open and close", async () => {
    const { platform } = await deskAt(() => readRecording("coinbase/candles-recent.json"), "2021-01-07");
    const bars = await platform.use(marketService).bars("BTC-USD", "2021-01-02");
    expect(bars).toHaveLength(6);
    expect(bars[0]).toMatchObject({
      date: "2021-01-02",
      open: 24071.26,
      high: 27000,
      low: 22000,
      close: 25907.35,
    });
  });
});
