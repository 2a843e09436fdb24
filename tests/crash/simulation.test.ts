import { join } from "node:path";
import { expect, test } from "vitest";
import { startNode } from "../support/process.ts";

// In a process of its own, since the test runner's module loader does real work that virtual time would not wait for.
const simulate = (...args: string[]) => startNode([join(import.meta.dirname, "simulate.ts"), ...args]).exited;

test("150 seeds break no invariant, and a seed replays alone", async () => {
  const batch = await simulate("150");
  expect(batch.stdout).not.toContain("FAILED");
  expect(batch).toMatchObject({
    code: 0,
    stderr: "",
    stdout: expect.stringMatching(/^150 seeds, .* 0 seeds failed$/m),
  });

  const [fingerprint] = /^seed 150 ran as \w+$/m.exec((await simulate("--seed", "150")).stdout)!;
  expect(batch.stdout).toContain(fingerprint);
}, 240_000);
