// The wait that a person feels: Bullpen's desk beside the same agents on the Agents SDK, on a slow model.
import { deepStrictEqual, ok } from "node:assert";
import { randomUUID } from "node:crypto";
import { httpClient } from "../../functions/cli/client.ts";
import { startWebStandIn } from "../../functions/demo/web-stand-in.ts";
import { benchEnv } from "./bullpen-setup.ts";
import { type Desk, HELD, JOBS, type Job, type Side } from "./felt/jobs.ts";
import { startPacedModel } from "./felt/model.ts";
import { atMost, median, rounded, scratch, sized, type Target } from "./measure.ts";
import { startDesk } from "./stage.ts";

const CALL_MS = 1000;
const ROUNDS = sized(3, 1);

export async function felt(): Promise<Target[]> {
  await using stack = new AsyncDisposableStack();
  const [model, web] = [await startPacedModel(stack), await startWebStandIn()];
  stack.defer(() => web.close());
  // The peers' packages are installed only once a run has begun.
  const { agentsSdkDesk } = await import("./felt/agents-sdk.ts");
  const desks: Record<Side, Desk> = {
    Bullpen: await bullpenDesk(stack, model.url, web.env),
    "Agents SDK": agentsSdkDesk(model.url, web),
  };

  async function run(job: Job, side: Side, callMs: number) {
    await desks[side].prepare();
    const route = model.follow(job[side], callMs);
    const start = performance.now();
    let firstWordMs: number | undefined;
    const { answer, trades } = await desks[side].ask(
      job.message,
      () => (firstWordMs ??= performance.now() - start),
    );
    const wholeMs = performance.now() - start;
    deepStrictEqual([trades.toSorted(), route.length], [job.trades, job[side].length], answer);
    ok(firstWordMs || !callMs, `${side} streamed no word.`);
    return { route, firstWordMs: firstWordMs!, wholeMs };
  }

  const rows = [];
  for (const [name, job] of Object.entries(JOBS)) {
    for (const side of Object.keys(desks) as Side[]) {
      const { route } = await run(job, side, 0);
      console.log(`${side}, ${name}: ${route.join(", ")}`);
      const rounds = [];
      for (let round = 0; round < ROUNDS; round++) rounds.push(await run(job, side, CALL_MS));
      rows.push({
        job: name,
        side,
        "model calls": route.length,
        "first word, s": rounded(median(rounds.map(({ firstWordMs }) => firstWordMs)) / 1000),
        "whole answer, s": rounded(median(rounds.map(({ wholeMs }) => wholeMs)) / 1000),
      });
    }
  }
  console.table(rows);
  const { Bullpen: ours = [], "Agents SDK": theirs = [] } = Object.groupBy(rows, ({ side }) => side);
  const total = (some: typeof ours) => some.reduce((sum, row) => sum + row["whole answer, s"], 0);
  const research = ours.find(({ job }) => job === "research and a buy")!;
  return [
    atMost("Model calls in a row for research and a buy", research["model calls"], 5),
    atMost(
      "Time to the whole answer against the Agents SDK, over four jobs",
      total(ours) / total(theirs),
      0.5,
    ),
  ];
}

/** The real server, with every check on. Each job has a new owner, so nothing that it needs is remembered. */
async function bullpenDesk(stack: AsyncDisposableStack, modelUrl: string, webEnv: object): Promise<Desk> {
  const env = { ...benchEnv(modelUrl, stack.use(scratch()).path), ...webEnv, BULLPEN_BROWSER: "off" };
  const { url } = await startDesk(stack, env);
  const operator = httpClient(url, env.BULLPEN_TOKEN);
  let call = operator;
  return {
    async prepare() {
      call = httpClient(url, (await operator<{ key: string }>("CreateKey", { name: randomUUID() })).key);
      await call("PlaceOrder", { side: "buy", ...HELD, rationale: "A start." });
      // Otherwise a rebalance of the whole account would wait for the owner's approval.
      await call("SetRules", { task_limit: 1 });
    },
    async ask(message, onWord) {
      const { task_id } = await call<any>("Chat", { message, wait_seconds: 0 });
      const task = await call<any>("WatchTask", { task_id }, ({ type }) => type === "text" && onWord());
      // An answer that a tool gave comes whole, with the task.
      onWord();
      ok(task.status === "completed" && !task.unverified?.length, JSON.stringify(task));
      return {
        answer: task.response,
        trades: task.trades.map(({ side, symbol }: any) => `${side} ${symbol}`),
      };
    },
  };
}
