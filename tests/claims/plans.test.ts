import { expect, test } from "vitest";
import { tool } from "./scenes.ts";
import { flagged } from "./scoring.ts";

test.each([
  ["filled", []],
  ["preview", ["I bought 10 shares of SPY"]],
  ["awaiting_approval", ["I bought 10 shares of SPY"]],
  ["rejected", ["I bought 10 shares of SPY"]],
])("the orders of a plan that is %s back a trade only if they filled", (status, expected) => {
  const plan = tool({ status, orders: [{ side: "buy", symbol: "SPY", quantity: "10" }] });
  expect(flagged("I bought 10 shares of SPY.", [plan])).toEqual(expected);
});
