import { join } from "node:path";
import { expect, test } from "vitest";
import { ROOT, startNode } from "../support/process.ts";

test("under every kind of fault in a commit, no alert is lost or doubled", async () => {
  const { code, stdout, stderr } = await startNode([join(ROOT, "tests/crash/simulate-alerts.ts"), "15"])
    .exited;
  expect(stdout + stderr).toMatch(/^15 seeds, \d+ alerts, [1-9]\d+ fired, 0 seeds failed\n$/);
  expect(code).toBe(0);
}, 120_000);
