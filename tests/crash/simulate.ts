// npm run test:faults [-- COUNT | --seed SEED]
import { hash } from "node:crypto";
import { Command, InvalidArgumentError } from "commander";
import { EXPECTED } from "./simulation/faults.ts";
import { runSeed } from "./simulation/run.ts";

/** A smaller batch may miss a rare fault by chance. */
const COVERING_COUNT = 500;
const FAILURES_SHOWN = 20;

function wholeNumber(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError("Give a whole number from 1.");
  return Number(text);
}

const command = new Command("test:faults")
  .description("run the engine, the store and the ledger through seeded faults")
  .argument("[count]", "run the seeds from 1 to this", wholeNumber, 10_000)
  .option("--seed <seed>", "run this seed alone, and print all that happened", wholeNumber)
  .parse();
const { seed: only } = command.opts<{ seed?: number }>();
const seeds = only ? [only] : Array.from({ length: command.processedArgs[0] }, (_, index) => index + 1);

const counts = new Map(EXPECTED.map((name) => [name, 0]));
const totals = { failed: 0, tasks: 0, trades: 0 };
for (const seed of seeds) {
  const { faults, history, observer, violations } = await runSeed(seed).catch((cause) => {
    throw new Error(`Seed ${seed} broke off.`, { cause });
  });
  for (const [name, count] of faults.counts) counts.set(name, counts.get(name)! + count);
  totals.tasks += observer.tasks.size;
  totals.trades += observer.entries.length;
  if (only) console.log(history.join("\n"));
  if (seed === seeds.at(-1)) console.log(`seed ${seed} ran as ${hash("sha1", history.join())}`);
  if (violations.length && ++totals.failed <= FAILURES_SHOWN) {
    console.log(`FAILED: ${violations[0]}\n  Replay it with: npm run test:faults -- --seed ${seed}`);
  }
}

if (!only) for (const [name, count] of counts) console.log(`${String(count).padStart(8)}  ${name}`);
const missed = seeds.length >= COVERING_COUNT ? EXPECTED.filter((name) => counts.get(name) === 0) : [];
if (missed.length) console.log(`FAILED: these never occurred: ${missed.join("; ")}`);
console.log(
  `${seeds.length} seeds, ${totals.tasks} tasks, ${totals.trades} trades, ${totals.failed} seeds failed`,
);
process.exitCode = totals.failed || missed.length ? 1 : 0;
