import { sleep } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import {
  CHARACTERS_PER_TOKEN,
  type Model,
  type ModelCall,
  type ModelReply,
  type ModelRequest,
  type TokenCounts,
} from "../models/model.ts";
import { dollarsFor, type Price } from "../models/prices.ts";
import { modelService } from "../models/service.ts";
import { contextOf, writeBrief } from "./context.ts";
import { type Journal, withWork } from "./journal.ts";
import { liveWords } from "./live.ts";
import { setAside } from "./paying.ts";
import { type Step, stepIdOf } from "./records.ts";
import type { Run } from "./run.ts";
import type { Toolbox } from "./toolbox.ts";
import { contextLength, trimmed } from "./trim.ts";
import { addUsage, spendOf, type Usage } from "./usage.ts";

const MAX_ATTEMPTS = 6;
/** Each silent attempt takes minutes. */
const MAX_SILENCES = 2;
const MAX_CAUSE_LENGTH = 500;
const FIRST_BACKOFF_MS = 500;
const MAX_BACKOFF_MS = 60_000;
/** What is set aside for a reply, and what is charged for one that never arrived. */
const USUAL_MOST_OUTPUT_TOKENS = 8000;
const UNSEEN_OUTPUT_TOKENS = 500;

interface PricedModel {
  model: Model;
  price: Price | undefined;
}

/** Gets the task's next step from its model. With `wrapUpFor`, a limit's name, the model must answer now. */
export async function askModel(
  run: Run,
  wrapUpFor: string | null,
): Promise<{ step: Step; stop: ModelReply["stop"]; madeCalls: boolean }> {
  const { setup, task, journal } = run;
  const { notices } = setup.team;
  const { agent, instructions, specs, tools } = await run.toolbox(journal.work.agent);
  const { model, price } = setup.platform.use(modelService).forAgent(agent);
  const brief =
    journal.steps.at(-1)?.agent === agent.name
      ? undefined
      : await run.withinTime(() => writeBrief(run, agent));
  const { signal } = run.lease;
  const nextRequest = (): ModelRequest => {
    const messages = contextOf(task, shownJournal(run), brief, notices);
    if (wrapUpFor) messages.push({ role: "developer", text: notices.wrapUp(wrapUpFor) });
    return { instructions, tools: specs, messages, answerNow: wrapUpFor !== null, signal };
  };

  const startedAt = run.now();
  const { reply, usage } = await respondWithRetries(run, { model, price }, nextRequest).catch((error) => {
    // Time lost to a yield counts, or a call that outlasts every deadline would be tried for ever.
    countUsage(run, { workingMs: run.now() - startedAt });
    throw error;
  });
  const repliedAt = run.now();
  const runnable = { done: reply.calls, cut_off: wholeReads(reply.calls, tools), refused: [] }[reply.stop];
  const calls = wrapUpFor ? [] : runnable;
  const step: Step = {
    id: stepIdOf(task.id, journal.steps.length),
    agent: agent.name,
    brief,
    model: model.name,
    startedAt,
    repliedAt,
    retries: run.journal.work.failedAttempts,
    usage: { ...usage, workingMs: repliedAt - startedAt },
    text: reply.text,
    native: calls.length && reply.stop === "done" ? reply.native : undefined,
    calls,
  };
  return { step, stop: reply.stop, madeCalls: reply.calls.length > 0 };
}

/**
 * What can still run of a reply that was cut off, as when a model repeats its calls until it runs out of room.
 * Its last call may be incomplete, and nothing with an effect runs on half a plan.
 */
function wholeReads(calls: readonly ModelCall[], tools: Toolbox["tools"]): ModelCall[] {
  const reads = calls.slice(0, -1).filter(({ name }) => {
    const tool = tools.get(name);
    return tool && "run" in tool && !tool.unrepeatable;
  });
  return [...new Map(reads.map((call) => [`${call.name} ${call.arguments}`, call])).values()];
}

/** The one layer that retries model calls. */
async function respondWithRetries(run: Run, priced: PricedModel, nextRequest: () => ModelRequest) {
  for (let attempt = 1, silences = 0; ; attempt++) {
    try {
      return await paidAttempt(run, priced, nextRequest());
    } catch (error) {
      run.lease.signal.throwIfAborted();
      if (!(error instanceof BullpenError && error.code.startsWith("model_"))) throw error;
      noteFailure(run, error, attempt);
      if (error.code === "model_timeout") silences++;
      if (attempt >= MAX_ATTEMPTS || silences >= MAX_SILENCES) throw error;
      const mended = error.code === "model_context_full" && halveContext(run);
      if (!mended && !error.retryable) throw error;
      // The retry may take minutes, and whoever watches the task should not have to wait for it to know.
      await run.commit();
      if (!mended)
        await sleep(run.setup.platform.clock, backoffMs(error, run.task.id, attempt), run.lease.signal);
    }
  }
}

function noteFailure(run: Run, { code, message }: BullpenError, attempt: number): void {
  const { agent, failedAttempts } = run.journal.work;
  run.setup.platform.log.warn({ taskId: run.task.id, agent, attempt, code }, "a model call failed");
  const failure = { failedAt: run.now(), code, message: clip(message, MAX_CAUSE_LENGTH) };
  run.journal = withWork(run.journal, {
    failedAttempts: [...failedAttempts, failure].slice(-2 * MAX_ATTEMPTS),
    progress: `${agent} is trying its model again, after attempt ${attempt} failed. ${failure.message}`,
  });
}

async function paidAttempt(run: Run, { model, price }: PricedModel, request: ModelRequest) {
  const reading = {
    inputTokens: tokensToRead(request),
    cachedTokens: 0,
    cacheWriteTokens: 0,
    outputTokens: 0,
  };
  const settle = await setAside(run, {
    name: `model ${model.name}`,
    known: spendOf(usageOf(reading, price)),
    usualExtra: spendOf(
      usageOf({ ...reading, inputTokens: 0, outputTokens: USUAL_MOST_OUTPUT_TOKENS }, price),
    ),
  });
  let usage: Partial<Usage> = {};
  let hasBegun = false;
  const onStart = () => {
    hasBegun = true;
  };
  const isGuarded = run.setup.hooks.some(({ guardAnswer }) => guardAnswer);
  const words = isGuarded ? undefined : run.setup.platform.use(liveWords).begin(run.task, run.lease.epoch);
  try {
    const reply = await run.span.modelCall(model, () =>
      model.respond({ ...request, onStart, onText: words?.add }),
    );
    // A service that reports no usage must not be free of the limits.
    usage = usageOf(reply.tokens ?? { ...reading, outputTokens: tokensIn([reply.text, reply.calls]) }, price);
    return { reply, usage };
  } catch (error) {
    if (hasBegun || mayBeBilled(error))
      usage = usageOf({ ...reading, outputTokens: UNSEEN_OUTPUT_TOKENS }, price);
    countUsage(run, { ...usage, modelCalls: 0 });
    throw error;
  } finally {
    words?.end();
    await settle(usage);
  }
}

/** A call that was cut short, by us or by silence, is billed if the service had begun on it. */
function mayBeBilled(error: unknown): boolean {
  return !(error instanceof BullpenError) || error.code === "model_timeout";
}

function countUsage(run: Run, more: Partial<Usage>): void {
  run.journal = withWork(run.journal, { usage: addUsage(run.journal.work.usage, more) });
}

function backoffMs({ retryAfterSeconds }: BullpenError, taskId: string, failures: number): number {
  // The jitter comes from the task's id, which spreads tasks out and keeps a run repeatable.
  const jitter = 1 + (taskId.charCodeAt(failures) % 16) / 32;
  const delayMs =
    retryAfterSeconds === undefined ? FIRST_BACKOFF_MS * 2 ** (failures - 1) : retryAfterSeconds * 1000;
  return Math.min(delayMs * jitter, MAX_BACKOFF_MS);
}

function shownJournal({ journal, setup }: Run): Journal {
  return trimmed(journal, journal.work.contextRoom ?? setup.limits.contextTokens * CHARACTERS_PER_TOKEN);
}

/** Says whether that made the context any shorter. */
function halveContext(run: Run): boolean {
  const refusedLength = contextLength(shownJournal(run));
  run.journal = withWork(run.journal, { contextRoom: Math.floor(refusedLength / 2) });
  return contextLength(shownJournal(run)) < refusedLength;
}

function usageOf(tokens: TokenCounts, price: Price | undefined): Partial<Usage> {
  const { inputTokens, cachedTokens, outputTokens } = tokens;
  const cost = price ? { dollars: dollarsFor(tokens, price) } : { unpricedCalls: 1 };
  return { modelCalls: 1, inputTokens, cachedTokens, outputTokens, ...cost };
}

/** Errs high. */
const tokensIn = (value: unknown) => Math.ceil(JSON.stringify(value).length / CHARACTERS_PER_TOKEN);

const toolTokens = new WeakMap<ModelRequest["tools"], number>();

function tokensToRead({ instructions, tools, messages }: ModelRequest): number {
  if (!toolTokens.has(tools)) toolTokens.set(tools, tokensIn(tools));
  let length = instructions.length;
  for (const message of messages) {
    length += message.text.length;
    if (message.role === "assistant") for (const call of message.calls) length += call.arguments.length;
  }
  return (toolTokens.get(tools) ?? 0) + Math.ceil(length / CHARACTERS_PER_TOKEN);
}
