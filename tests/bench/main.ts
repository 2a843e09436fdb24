// `npm run bench -- NAME...` runs some of the benchmarks, and without a name all of them.
import { execFileSync } from "node:child_process";
import { existsSync } from "node:fs";
import { cpus, totalmem } from "node:os";
import { join } from "node:path";
import { alerts } from "./alerts.ts";
import { backtest } from "./backtest.ts";
import { coldStart } from "./cold-start.ts";
import { peers } from "./peers.ts";
import { fairness, flight, growth, latency, soak } from "./steady.ts";
import { watch } from "./watch.ts";
import { wide } from "./wide.ts";

const BENCHMARKS: Record<string, () => Promise<void>> = {
  peers,
  growth,
  latency,
  "cold-start": coldStart,
  flight,
  fairness,
  soak,
  wide,
  watch,
  alerts,
  backtest,
};

const names = process.argv.length > 2 ? process.argv.slice(2) : Object.keys(BENCHMARKS);
const unknown = names.find((name) => !Object.hasOwn(BENCHMARKS, name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${Object.keys(BENCHMARKS).join(", ")}.`);
  process.exit(1);
}
if (!existsSync(join(import.meta.dirname, "node_modules"))) {
  execFileSync("npm", ["ci", "--ignore-scripts"], { cwd: import.meta.dirname, stdio: "inherit" });
}

console.log(
  `Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
for (const name of names) {
  console.log(`\n${name}`);
  await BENCHMARKS[name]!();
}
