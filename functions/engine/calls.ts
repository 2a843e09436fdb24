import { BullpenError } from "../core/errors.ts";
import { idNear } from "../core/ids.ts";
import { clip } from "../core/text.ts";
import { isApproved, needsApproval } from "./approvals.ts";
import { parseArguments } from "./arguments.ts";
import { type CallResult, roomForResult, withCall, withResult, withWork } from "./journal.ts";
import { isUncertain } from "./lease.ts";
import { commitLinks, type LinkCall } from "./link-calls.ts";
import { withCallPutOff } from "./overtaking.ts";
import { type Settle, setAsideForTool } from "./paying.ts";
import type { Call, Step } from "./records.ts";
import type { Run } from "./run.ts";
import {
  type CallMeter,
  type ReadingTool,
  type Tool,
  type ToolContext,
  toReport,
  type WritingTool,
} from "./tool.ts";
import type { ReadyCall, Toolbox } from "./toolbox.ts";
import { type Allowance, settingOf, type Usage } from "./usage.ts";
import { mayEndTask, ownArguments } from "./whole-request.ts";
import { remaining } from "./work.ts";

const MAX_CALLS_PER_STEP = 16;
const ROOM_FOR_CURSOR = 200;

export const hasOpenCalls = (step: Step | undefined): step is Step =>
  step?.calls.some((call) => !call.result) ?? false;

const hasEffect = (tool: ReadyCall["tool"]) => "prepare" in tool || ("run" in tool && tool.unrepeatable);

/**
 * Answers the next calls of a step: one that has an effect, or else all those up to the next such one,
 * in parallel. A read therefore sees the effects that the model asked for before it.
 */
export async function runNextCalls(run: Run, step: Step): Promise<void> {
  const toolbox = await run.toolbox(step.agent);
  const reads: ReadyCall<ReadingTool>[] = [];
  const links: LinkCall[] = [];
  for (const [position, call] of step.calls.entries()) {
    const ready = call.result ? undefined : checkCall(run, toolbox, step, call, position, reads);
    if (!ready) continue;
    const { tool } = ready;
    const isGated =
      !("link" in tool) && (await unlessRefused(run, position, () => needsApproval(run, { ...ready, tool })));
    if (isGated === undefined) continue;
    const runsAlone = isGated || hasEffect(tool);
    if (run.journal.work.outOfTurn && (runsAlone || ("link" in tool && tool.needsTurn))) {
      run.journal = withCallPutOff(run, position);
      continue;
    }
    if (runsAlone && reads.length + links.length > 0) break;
    if (!(await passesHooks(run, toolbox, step, ready))) continue;
    if ("link" in tool) links.push({ ...ready, tool });
    else if (
      isGated &&
      !(await isApproved(run, { ...ready, tool }, await gatedAfter(run, toolbox, step, position)))
    )
      return;
    else if ("prepare" in tool) return write(run, { ...ready, tool });
    else if (runsAlone) return runOnce(run, { ...ready, tool });
    else reads.push({ ...ready, tool });
  }
  await readAll(run, reads);
  await (links.length ? commitLinks(run, links) : run.commit());
}

/** Answers a call that cannot run with the reason, and readies any other. */
function checkCall(
  run: Run,
  toolbox: Toolbox,
  step: Step,
  call: Call,
  position: number,
  batch: readonly ReadyCall<Tool>[],
) {
  const { notices } = run.setup.team;
  const refuse = (reason: string) => new BullpenError("call_refused", reason);
  try {
    if (call.startedAt !== undefined) throw refuse(notices.unknownOutcome());
    if (position >= MAX_CALLS_PER_STEP) throw refuse(notices.tooManyCalls(MAX_CALLS_PER_STEP));
    const tool = toolbox.tools.get(call.name);
    if (!tool) throw refuse(notices.unknownTool(call.name, [...toolbox.tools.keys()].join(", ")));
    const given = parseJson(call.arguments, () => refuse(notices.brokenArguments()));
    const input = parseArguments(tool, ownArguments(tool, given), notices);
    const meter = "meter" in tool ? tool.meter : undefined;
    const ahead = batch.filter((other) => other.tool.meter === meter).length;
    if (meter && remaining(run.task.allowance, run.journal.work)[meter] - ahead < 1) {
      run.journal = withWork(run.journal, { limitHit: settingOf(meter) });
      throw refuse(notices.limitReached(settingOf(meter)));
    }
    return { position, key: idNear(step.id, position), tool, input };
  } catch (error) {
    run.journal = withResult(run.journal, position, run.failure(error));
    return undefined;
  }
}

/** The step's later calls that will need approval too. One that fails a check is answered in its own turn. */
async function gatedAfter(run: Run, toolbox: Toolbox, step: Step, after: number): Promise<ReadyCall<Tool>[]> {
  const { journal } = run;
  const gated: ReadyCall<Tool>[] = [];
  for (const [position, call] of step.calls.entries()) {
    const ready = position > after && checkCall(run, toolbox, step, call, position, []);
    if (!ready || "link" in ready.tool) continue;
    const later = { ...ready, tool: ready.tool };
    if (
      (await unlessRefused(run, position, () => needsApproval(run, later))) &&
      (await passesHooks(run, toolbox, step, later))
    )
      gated.push(later);
  }
  run.journal = journal;
  return gated;
}

function passesHooks(run: Run, { tools }: Toolbox, step: Step, { tool, input, position }: ReadyCall) {
  const isBesideQuestion = step.calls.some(
    ({ name }, other) => other !== position && "starts" in (tools.get(name) ?? {}),
  );
  const call = { agent: step.agent, name: tool.name, input, isBesideQuestion };
  return unlessRefused(run, position, async () => {
    for (const { beforeTool } of run.setup.hooks)
      if (beforeTool) await run.withinTime(() => beforeTool(call, run.context));
    return true;
  });
}

/** Runs an agency's check of a call. If that throws, for whatever reason, the call is answered with the error and does not run. */
async function unlessRefused<Result>(
  run: Run,
  position: number,
  check: () => Promise<Result>,
): Promise<Result | undefined> {
  try {
    return await check();
  } catch (error) {
    run.lease.signal.throwIfAborted();
    run.journal = withResult(run.journal, position, run.failure(error));
    return undefined;
  }
}

function parseJson(text: string, refusal: () => Error): unknown {
  try {
    return JSON.parse(text || "{}");
  } catch {
    throw refusal();
  }
}

async function readAll(run: Run, calls: readonly ReadyCall<ReadingTool>[]): Promise<void> {
  const startedAt = run.now();
  const left = remaining(run.task.allowance, run.journal.work);
  for (const { tool } of calls) if (tool.meter) left[tool.meter]--;
  const finished = await Promise.all(
    calls.map(async (call) => ({ call, result: await read(run, call, left) })),
  );
  for (const { call, result } of finished) {
    const usage = { ...result.usage, workingMs: (run.now() - startedAt) / calls.length };
    run.journal = withResult(withCall(run.journal, call.position, { startedAt }), call.position, {
      ...result,
      usage,
    });
  }
}

/** The calls of a batch share `left`. */
async function read(
  run: Run,
  { tool, input, key }: ReadyCall<ReadingTool>,
  left: Allowance,
): Promise<CallResult> {
  const taken: Partial<Usage> = metered(tool);
  const take = (meter: CallMeter) => {
    if (left[meter] < 1) return false;
    left[meter]--;
    taken[meter] = (taken[meter] ?? 0) + 1;
    return true;
  };
  let result: CallResult | undefined;
  let settle: Settle | undefined;
  try {
    settle = await setAsideForTool(run, tool);
    const output = await run.withinTime(
      (signal) =>
        run.span.tool(tool.name, key, input, () => tool.run(input, toolContext(run, key, signal, take))),
      tool.timeoutSeconds,
    );
    result = success(run, tool, output);
  } catch (error) {
    run.lease.signal.throwIfAborted();
    result = { ...run.failure(error), untrusted: tool.untrusted };
  } finally {
    await settle?.(result?.usage ?? {});
  }
  return { ...result, usage: { ...result.usage, ...taken } };
}

/** The intent is stored first. A worker that finds it without a result knows not to call again. */
async function runOnce(run: Run, call: ReadyCall<ReadingTool>): Promise<void> {
  await run.commit(() => withCall(run.journal, call.position, { startedAt: run.now() }), { durable: true });
  await readAll(run, [call]);
  await run.commit();
}

async function write(run: Run, { tool, input, key, position }: ReadyCall<WritingTool>): Promise<void> {
  if (run.journal.savedSteps < run.journal.steps.length) await run.commit();
  const startedAt = run.now();
  let cost: CallResult["usage"];
  const answered = (result: CallResult) => {
    cost = result.usage;
    const usage = { ...result.usage, ...metered(tool), workingMs: result.finishedAt - startedAt };
    return withResult(withCall(run.journal, position, { startedAt }), position, { ...result, usage });
  };
  let committing = false;
  let settle: Settle | undefined;
  try {
    settle = await setAsideForTool(run, tool);
    const effect = await run.withinTime(
      (signal) =>
        run.span.tool(tool.name, key, input, () => tool.prepare(input, toolContext(run, key, signal))),
      tool.timeoutSeconds,
    );
    committing = true;
    await run.commit(async ({ tx }) => answered(success(run, tool, await effect.commit(tx))), {
      lock: effect.lock,
      durable: true,
    });
    if (effect.afterwards) await improveResult(run, tool, position, effect.afterwards);
  } catch (error) {
    run.lease.signal.throwIfAborted();
    // The effect may have been committed all the same, and only the stored journal can tell.
    if (committing && isUncertain(error)) throw error;
    const failure = run.failure(error);
    await run.commit(() => answered(failure));
  } finally {
    await settle?.(cost ?? {});
  }
}

/** The effect stands whatever happens here, so a failure leaves the result that was committed with it. */
async function improveResult(
  run: Run,
  tool: Tool,
  position: number,
  afterwards: () => Promise<unknown>,
): Promise<void> {
  const committed = run.journal.steps.at(-1)?.calls[position]?.result;
  const output = await run.withinTime(afterwards).catch(() => undefined);
  if (!committed || output === undefined) return;
  const fuller = toReport(output);
  const text = clip(fuller.text, roomForResult(run.journal));
  const answer = usableAnswer(run, tool, fuller.answer) ?? committed.answer;
  if (text !== committed.text || answer !== committed.answer)
    run.journal = withCall(run.journal, position, { result: { ...committed, text, answer } });
}

function success(run: Run, tool: Tool, output: unknown): CallResult {
  const { untrusted, transient, hearsay } = tool;
  const marks = { untrusted, transient, hearsay, hadEffect: hasEffect(tool) || undefined };
  const { text, receipts, dollars, answer } = toReport(output);
  return {
    text,
    receipts,
    answer: usableAnswer(run, tool, answer),
    ...marks,
    finishedAt: run.now(),
    usage: { dollars },
  };
}

const usableAnswer = ({ journal }: Run, tool: Tool, answer: string | undefined) =>
  answer && mayEndTask(tool, journal) ? clip(answer, roomForResult(journal)) : undefined;

const metered = ({ meter }: Tool) => (meter ? { [meter]: 1 } : {});

function toolContext(
  run: Run,
  key: string,
  signalOf: () => AbortSignal,
  take?: ToolContext["take"],
): ToolContext {
  const { task, context, journal } = run;
  return {
    ...context,
    taskId: task.id,
    key,
    room: roomForResult(journal) - ROOM_FOR_CURSOR,
    take,
    receipts: journal.work.receipts,
    get signal() {
      return signalOf();
    },
  };
}
