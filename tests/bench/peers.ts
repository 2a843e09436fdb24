// The CPU time of the reference job, on Bullpen and on other frameworks. `BENCH_ONLY` names a few of them.
import { randomUUID } from "node:crypto";
import { atLeast, elapsedMs, inParallel, median, rounded, sized, type Target } from "./measure.ts";
import { startPostgres } from "./postgres.ts";
import type { Child } from "./processes.ts";
import { type Model, startBullpen, startContestant, startModel } from "./stage.ts";

const WIDTHS = [1, 32, 256];
const WARM_UP_JOBS = sized(1280, 768);
const JOBS = 512;
const ROUNDS = sized(5, 1);
const CALLS_PER_JOB = 7;
const DURABLE_PEERS = ["dbos", "agents-sdk", "langgraph"];

interface Entrant {
  process: Child;
  jobs(count: number, width: number): Promise<void>;
  databaseCpuMs?(): number;
}
type Entry = (stack: AsyncDisposableStack, model: Model, name: string) => Promise<Entrant>;

/**
 * Streaming costs CPU and the peers do not need it, so the model answers every contestant in one piece.
 * Bullpen does stream when it can, and `bullpen-http-streamed` shows that cost.
 */
const FIELD: Record<string, Entry> = {
  "bullpen-http": (stack, model) => overHttp(stack, model.unstreamedUrl),
  "bullpen-http-streamed": (stack, model) => overHttp(stack, model.url),
  bullpen: inProcess,
  async dbos(stack, model, name) {
    const database = await startPostgres(stack);
    console.log(`DBOS runs on ${database.version}.`);
    return { ...(await inProcess(stack, model, name, database.url)), databaseCpuMs: database.cpuMs };
  },
  "agents-sdk": inProcess,
  langgraph: inProcess,
  "plain-loop": inProcess,
};

/** Every contestant is warmed up, and then they take turns. */
export async function peers(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const model = await startModel(stack);
  const lanes = [];
  for (const name of process.env.BENCH_ONLY?.split(",") ?? Object.keys(FIELD)) {
    const enter = FIELD[name];
    if (!enter) throw new Error(`There is no contestant "${name}". Choose from: ${Object.keys(FIELD)}.`);
    const entrant = await enter(stack, model, name);
    await entrant.jobs(WARM_UP_JOBS, 32);
    lanes.push(...WIDTHS.map((width) => ({ name, entrant, width, rounds: [] as Round[] })));
  }
  lanes.sort((a, b) => a.width - b.width);
  for (let round = 0; round < ROUNDS; round++) {
    for (const { entrant, width, rounds } of lanes) rounds.push(await runRound(model, entrant, width));
  }

  const results = lanes.map(({ name, width, rounds }) => {
    const cpuMs = median(rounds.map((round) => round.cpuMs));
    return { name, width, ...rounds.find((round) => round.cpuMs === cpuMs)! };
  });
  const timesLess = ({ width, cpuMs }: (typeof results)[number]) => {
    const rivals = results.filter((other) => other.width === width && DURABLE_PEERS.includes(other.name));
    return rivals.length ? Math.min(...rivals.map((rival) => rival.cpuMs)) / cpuMs : Number.NaN;
  };
  console.table(
    results.map((result) => ({
      "at a time": result.width,
      contestant: result.name,
      "CPU ms a job": rounded(result.cpuMs, 1),
      "of which the database server": rounded(result.databaseMs, 1),
      "jobs a second": Math.round(1000 / result.wallMs),
      "times less than the best durable peer": rounded(timesLess(result)),
    })),
  );
  return results
    .filter((result) => result.name === "bullpen-http" && timesLess(result))
    .map((result) =>
      atLeast(`Times less CPU than the best durable peer, ${result.width} at a time`, timesLess(result), 3),
    );
}

/** Milliseconds a job. `cpuMs` includes `databaseMs`. */
type Round = Record<"cpuMs" | "databaseMs" | "wallMs", number>;

async function runRound(model: Model, entrant: Entrant, width: number): Promise<Round> {
  const { process, jobs, databaseCpuMs = () => 0 } = entrant;
  const before = { calls: (await model.served()).calls, databaseMs: databaseCpuMs() };
  let wallMs = 0;
  const ownMs = await process.cpuMsOf(async () => (wallMs = await elapsedMs(() => jobs(JOBS, width))));
  const databaseMs = databaseCpuMs() - before.databaseMs;
  const calls = (await model.served()).calls - before.calls;
  if (calls !== JOBS * CALLS_PER_JOB) throw new Error(`A contestant made ${calls / JOBS} model calls a job.`);
  return { cpuMs: (ownMs + databaseMs) / JOBS, databaseMs: databaseMs / JOBS, wallMs: wallMs / JOBS };
}

async function inProcess(stack: AsyncDisposableStack, model: Model, name: string, databaseUrl = "") {
  const process = await startContestant(stack, name, model.unstreamedUrl, databaseUrl);
  return { process, jobs: (count: number, width: number) => process.ask<void>("jobs", count, width) };
}

async function overHttp(stack: AsyncDisposableStack, modelUrl: string): Promise<Entrant> {
  const { server, newOwner } = await startBullpen(stack, modelUrl);
  const owner = await newOwner("bench");
  return { process: server, jobs: (count, width) => inParallel(count, width, () => owner.job(randomUUID())) };
}
