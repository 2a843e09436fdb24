// How the server holds up through HTTP, with auth and the real ledger: over time, and under load.
import { randomUUID } from "node:crypto";
import {
  atMost,
  elapsedMs,
  inParallel,
  median,
  percentile,
  rounded,
  sized,
  type Target,
  under,
} from "./measure.ts";
import type { Gauges } from "./processes.ts";
import { startBullpen, startModel } from "./stage.ts";

const WARM_UP_JOBS = sized(2000, 1000);
/** A cost counts as flat if it grows no more than this, which allows for the noise of a measurement. */
const FLAT = 1.2;

async function warmStage(stack: AsyncDisposableStack, modelDelayMs = 0) {
  const model = await startModel(stack, modelDelayMs);
  const { server, newOwner } = await startBullpen(stack, model.url);
  const owner = await newOwner("first");
  const jobs = (count: number, width = 32) => inParallel(count, width, () => owner.job(randomUUID()));
  if (modelDelayMs === 0) await jobs(WARM_UP_JOBS);
  return { model, server, owner, newOwner, jobs };
}

/** The 100 jobs up to job 200 of one thread, against the 100 up to job 2,000 of another. They take turns. */
export async function growth(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const { model, server, owner } = await warmStage(stack);
  // One at a time, because a message that repeats an unfinished one on its thread makes no new task.
  const jobs = (thread: number, count: number) => inParallel(count, 1, () => owner.job(`thread ${thread}`));
  const storedKb = async () => (await server.ask<number>("storedMb")) * 1024;
  const rows = [];
  for (const job of [200, 2000]) {
    const before = await storedKb();
    await jobs(job, job - 100);
    const stored = rounded(((await storedKb()) - before) / (job - 100), 1);
    rows.push({ job, "CPU ms": 0, "request bytes": 0, "stored KB a job": stored });
  }
  for (let turn = 0; turn < 10; turn++) {
    for (const row of rows) {
      const before = await model.served();
      row["CPU ms"] += (await server.cpuMsOf(() => jobs(row.job, 10))) / 100;
      row["request bytes"] += ((await model.served()).bytes - before.bytes) / 100;
    }
  }
  console.table(
    rows.map((row) => ({
      ...row,
      "CPU ms": rounded(row["CPU ms"]),
      "request bytes": Math.round(row["request bytes"]),
    })),
  );
  const [early, late] = rows;
  return (["CPU ms", "request bytes"] as const).map((cost) =>
    atMost(`Job 2,000 on a thread against job 200, in ${cost}`, late![cost] / early![cost], FLAT),
  );
}

/** From the commit that ends a task to its waiting GetResponse being read, with eight jobs under way. */
export async function latency(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const { owner } = await warmStage(stack);
  const delaysMs: number[] = [];
  await inParallel(sized(2000, 500), 8, async () => {
    const { finished_at } = await owner.job(randomUUID());
    delaysMs.push(Date.now() - Date.parse(finished_at));
  });
  console.table([
    {
      "median ms": median(delaysMs),
      "p99 ms": percentile(delaysMs, 0.99),
      "worst ms": Math.max(...delaysMs),
    },
  ]);
  return [under("From a task's end to its answer, p99 ms", percentile(delaysMs, 0.99), 20)];
}

/** 1,000 tasks on a model that takes a second, sent eight at a time, each with its own waiting poll. */
export async function flight(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const { server, owner, jobs } = await warmStage(stack, 1000);
  await jobs(500, 500);
  const sendMs: number[] = [];
  const polls: Promise<unknown>[] = [];
  let finished = 0;
  let inFlight = 0;
  const totalMs = await elapsedMs(async () => {
    await inParallel(1000, 8, async () => {
      const start = performance.now();
      const { task_id } = await owner.send(randomUUID());
      sendMs.push(performance.now() - start);
      polls.push(owner.collect(task_id).then(() => finished++));
    });
    inFlight = polls.length - finished;
    await Promise.all(polls);
  });
  const { peakRssMb } = await server.ask<Gauges>("gauges");
  console.table([
    {
      "in flight": inFlight,
      completed: finished,
      seconds: rounded(totalMs / 1000, 1),
      "SendMessage median ms": rounded(median(sendMs), 1),
      "p99 ms": rounded(percentile(sendMs, 0.99), 1),
      "peak MB": Math.round(peakRssMb),
    },
  ]);
  return [
    under("Peak MB with 1,000 tasks in flight", Math.round(peakRssMb), 400),
    under("SendMessage with 1,000 tasks in flight, p99 ms", percentile(sendMs, 0.99), 50),
  ];
}

/** What is left after a full collection, after each fifth of the jobs. */
export async function soak(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const { server, jobs } = await warmStage(stack);
  const rows = [];
  const total = sized(50_000, 5000);
  const fifth = total / 5;
  for (let done = 0; done <= total; done += fifth) {
    const cpuMs = done && (await server.cpuMsOf(() => jobs(fifth)));
    const { heapMb, rssMb, ...counts } = await server.ask<{ heapMb: number; rssMb: number }>("leftovers");
    rows.push({
      jobs: done,
      "CPU ms a job": rounded(cpuMs / fifth),
      "heap MB": rounded(heapMb, 1),
      "resident MB": Math.round(rssMb),
      ...counts,
    });
  }
  console.table(rows);
  const [early, late] = [rows[1]!, rows.at(-1)!];
  const figure = `The heap after ${total.toLocaleString("en")} jobs against ${fifth.toLocaleString("en")}`;
  return [atMost(figure, late["heap MB"] / early["heap MB"], FLAT)];
}

/** One owner's job on a 50 ms model, alone and while another owner keeps 100 tasks going, a key's usual cap. */
export async function fairness(): Promise<void> {
  await using stack = new AsyncDisposableStack();
  const { jobs, newOwner } = await warmStage(stack, 50);
  await jobs(500, 100);
  const other = await newOwner("second");
  const typicalMs = async () => {
    const times = [];
    for (let count = 0; count < 9; count++) times.push(await elapsedMs(() => other.job(randomUUID())));
    return Math.round(median(times));
  };
  const alone = await typicalMs();
  const [flooded] = await Promise.all([typicalMs(), jobs(sized(3000, 1500), 100)]);
  console.table([{ "alone ms": alone, "beside the flood ms": flooded }]);
}
