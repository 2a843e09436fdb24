import { expect, test } from "vitest";
import { playing, toldTo } from "../support/scripts.ts";
import { startServer } from "../support/server.ts";

const PLAN = {
  targets: [{ symbol: "aapl", weight: 0.6 }],
  from: "2015",
  to: "2024-12-31",
  rebalance: "Annually",
};

test("the Trader and the hosted CEO get the action's figures in few words", async () => {
  const script = playing({
    Trader: [
      [
        ["backtest", { ...PLAN, rule: "200-day average", cash: null }],
        ["backtest", { ...PLAN, deposit: 100 }],
        ["get_risk", {}],
      ],
    ],
    CEO: [[["Backtest", { ...PLAN, rule: { type: "sma" } }]]],
  });
  const server = await startServer({ script, env: { BULLPEN_CLOCK: "2025-01-02" } });
  const whole = await server.call("Backtest", { ...PLAN, rule: "sma" });

  await server.ask("Trader", "Would that have worked?");
  const [tested = "", misspelt, risk = ""] = toldTo("Trader", server.model);
  expect(JSON.parse(tested)).toMatchObject({
    caution: whole.caution,
    portfolio: {
      final_value: whole.final_value,
      worst_fall_percent: expect.closeTo(whole.max_drawdown * 100, 0),
    },
    benchmark: { symbol: "SPY", final_value: whole.benchmark.final_value },
  });
  expect(tested.length).toBeLessThan(1100);
  expect(misspelt).toMatch(/Unrecognized key: .*deposit/);
  expect(JSON.parse(risk)).toMatchObject({ account: "default", cash_percent: 100 });

  await server.call("Chat", { message: "Would that have worked?" });
  const [hosted = ""] = toldTo("CEO", server.model);
  expect(JSON.parse(hosted)).toMatchObject({ final_value: whole.final_value, series: [] });
  expect(hosted.length).toBeLessThan(1800);
});
