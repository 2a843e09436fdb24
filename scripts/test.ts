import { spawnSync } from "node:child_process";

const testArguments = process.argv.slice(2);
const staticChecks = [
  ["biome", "ci"],
  ["tsc"],
  ["tsc", "-p", "tsconfig.dashboard.json"],
  ["depcruise", "functions"],
  ["knip"],
];

// With arguments, as in `npm test -- tests/engine`, only those tests run.
const commands = [...(testArguments.length ? [] : staticChecks), ["vitest", "run", ...testArguments]];

for (const command of commands) {
  console.log(`> ${command.join(" ")}`);
  const { status } = spawnSync("npm", ["exec", "--no", "--", ...command], {
    stdio: "inherit",
    shell: process.platform === "win32",
  });
  if (status !== 0) process.exit(status ?? 1);
}
