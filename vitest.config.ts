import { availableParallelism } from "node:os";
import { defineConfig } from "vitest/config";

/** Folders with a command of their own, such as `npm run test:package`. Each runs one file at a time. */
const SLOW_SUITES = ["firebase", "package"];
const LEFT_OUT = ["**/node_modules/**", ...SLOW_SUITES.map((suite) => `tests/${suite}/**`)];
/** These replace a module, or change the process's folder or settings. */
const ISOLATED = ["tests/deploy/*.test.ts", "tests/models/choice.test.ts", "tests/research/browser.test.ts"];

export default defineConfig(({ mode }) => ({
  resolve: { tsconfigPaths: true },
  test: {
    ...(SLOW_SUITES.includes(mode)
      ? { include: [`tests/${mode}/**/*.test.ts`], maxWorkers: 1, testTimeout: 600_000, hookTimeout: 180_000 }
      : {
          // Loading the product anew for each file would take most of the time.
          projects: [
            {
              extends: true,
              test: {
                name: "shared",
                isolate: false,
                include: ["tests/**/*.test.ts"],
                exclude: [...LEFT_OUT, ...ISOLATED],
              },
            },
            { extends: true, test: { name: "isolated", include: ISOLATED } },
          ],
          // Tests spend part of their time waiting for servers.
          maxWorkers: availableParallelism() + 1,
          testTimeout: 60_000,
          hookTimeout: 60_000,
        }),
    globalSetup: "tests/support/firestore-setup.ts",
    env: { METADATA_SERVER_DETECTION: "none" },
  },
}));
