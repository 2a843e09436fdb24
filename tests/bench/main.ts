// `npm run bench -- NAME...` runs some of the benchmarks, and without a name all of them.
// `--short` runs each with fewer rounds or a smaller history, and leaves out `soak` unless it is named.
import { execFileSync } from "node:child_process";
import { cpus, totalmem } from "node:os";
import { alerts } from "./alerts.ts";
import { backtest } from "./backtest.ts";
import { coldStart } from "./cold-start.ts";
import { felt } from "./felt.ts";
import { firestore } from "./firestore.ts";
import { ledger } from "./ledger.ts";
import { elapsedMs, isShort, type Target } from "./measure.ts";
import { peers } from "./peers.ts";
import { fairness, flight, growth, latency, soak } from "./steady.ts";
import { tokens } from "./tokens.ts";
import { watch } from "./watch.ts";
import { wide } from "./wide.ts";

const BENCHMARKS: Record<string, () => Promise<Target[]> | Promise<void>> = {
  felt,
  peers,
  tokens,
  "cold-start": coldStart,
  growth,
  latency,
  flight,
  fairness,
  soak,
  wide,
  alerts,
  backtest,
  // These come last, because the emulator that they share stays running.
  firestore,
  ledger,
  watch,
};

const all = Object.keys(BENCHMARKS);
const named = process.argv.slice(2).filter((argument) => argument !== "--short");
const unknown = named.find((name) => !all.includes(name));
if (unknown) {
  console.error(`There is no benchmark "${unknown}". Choose from: ${all.join(", ")}.`);
  process.exit(1);
}
const names = named.length ? named : all.filter((name) => !isShort || name !== "soak");
if (names.includes("peers") || names.includes("felt")) installPeers();

console.log(
  `Node ${process.version}, ${cpus().length} cores (${cpus()[0]?.model}), ${Math.round(totalmem() / 2 ** 30)} GiB`,
);
const targets: Target[] = [];
const failed: string[] = [];
for (const name of names) {
  console.log(`\n${name}`);
  try {
    const tookMs = await elapsedMs(async () => targets.push(...((await BENCHMARKS[name]!()) ?? [])));
    console.log(`${name} took ${Math.round(tookMs / 1000)} s.`);
  } catch (error) {
    console.error(error);
    failed.push(name);
  }
}
if (targets.length) {
  console.log("\ntargets");
  console.table(targets.map(({ met, ...row }) => ({ ...row, met: met ? "yes" : "NO" })));
}
if (failed.length)
  console.error(`These did not finish, so their targets are not listed: ${failed.join(", ")}.`);
process.exit(failed.length ? 1 : 0);

/** `npm ls` fails if a package is missing or has another version. */
function installPeers(): void {
  const cwd = import.meta.dirname;
  try {
    execFileSync("npm", ["ls"], { cwd, stdio: "ignore" });
  } catch {
    execFileSync("npm", ["ci", "--ignore-scripts"], { cwd, stdio: "inherit" });
  }
}
