// After a deploy: try each of the three functions, and say what to do about one that does not work.
import { setTimeout as pause } from "node:timers/promises";
import { BullpenError } from "../../core/errors.ts";
import type { CheckAnswers } from "../../runtime/cloud-check.ts";
import type { QueueRefusal } from "../../runtime/cloud-queue.ts";
import { type ActionClient, httpClient, patient } from "../client.ts";
import { actAsItself, enableApis, FIREBASE_TOOLS, pasteInstructions, projectRole } from "./google-tools.ts";
import type { Plan } from "./plan.ts";
import type { Release } from "./release.ts";

/** Google takes minutes to put a new account's roles into effect. */
const READY_WITHIN_MS = 300_000;
const POLL_MS = 2000;

/** Yields a line for each finding, and throws at a fault that would keep tasks from running. */
export async function* tryDeployment(
  { catalog }: Pick<Plan, "catalog">,
  release: Release,
  withinMs = READY_WITHIN_MS,
) {
  const call = httpClient(release.url, release.token);
  await patient(call, withinMs, { isKnown: true })("ListTasks");
  yield `${release.url} answers, and reads its database.`;
  if (catalog.actions.some(({ name }) => name === "GetQuote")) yield await tryQuote(call);
  yield* tryWorkerAndTick(call, release, Date.now() + withinMs);
  const link = await call<{ url: string }>("GetDashboardLink");
  yield `Sign in to the dashboard: ${link.url}`;
}

function tryQuote(call: ActionClient): Promise<string> {
  return call<{ price: string; source: string }>("GetQuote", { symbol: "SPY" }).then(
    ({ price, source }) => `It quotes SPY at ${price} (${source}).`,
    (error) => {
      if (!(error instanceof BullpenError)) throw error;
      process.exitCode = 1;
      return `It gets no quote, so no order will fill: ${error.message}`;
    },
  );
}

async function* tryWorkerAndTick(call: ActionClient, release: Release, giveUpAt: number) {
  let answers: CheckAnswers | undefined;
  let lastObstacle = "";
  for (;;) {
    let obstacle: BullpenError;
    try {
      answers = await call<CheckAnswers>("CheckFunctions", { restart: !answers });
      if (answers.worker && answers.tick) break;
      obstacle = answers.worker
        ? new BullpenError("tick_silent", "The tick has not run yet. It is due each minute.")
        : new BullpenError("worker_silent", "The queue took a test task, and the worker has not run it yet.");
    } catch (error) {
      if (!(error instanceof BullpenError && (error.retryable || error.code === "unavailable"))) throw error;
      obstacle = error;
    }
    // If this deploy could not grant the role, waiting for it to take effect is pointless.
    const isHopeless = obstacle.code === "queue_needs_act_as" && !release.grantedActAs;
    if (isHopeless || Date.now() > giveUpAt) {
      throw new BullpenError(
        obstacle.code,
        `${obstacle.message} ${remedies(release)[obstacle.code] ?? logHint(release)}`,
      );
    }
    if (obstacle.message !== lastObstacle) yield `Waiting. ${obstacle.message}`;
    lastObstacle = obstacle.message;
    await pause(POLL_MS);
  }
  yield "A test task went through the queue to the worker, and the tick has run.";
}

const logHint = ({ projectId }: Release) =>
  `The functions' log may say more: npx ${FIREBASE_TOOLS} functions:log --project ${projectId}`;

function remedies(release: Release): Partial<Record<string, string>> {
  const enqueuer = projectRole(release, "roles/cloudtasks.enqueuer");
  const invoker = projectRole(release, "roles/run.invoker");
  const uncalled = (caller: string, page: string) =>
    `${logHint(release)}\nIf that shows no call, see whether ${caller} is paused, at ` +
    `https://console.cloud.google.com/${page}?project=${release.projectId}\n` +
    `If it shows a 403, the functions may not call each other. ${pasteInstructions(invoker)}`;
  return {
    queue_needs_act_as: pasteInstructions(actAsItself(release)),
    queue_needs_enqueuer: pasteInstructions(enqueuer),
    queue_api_off: pasteInstructions(enableApis(release.projectId, "cloudtasks.googleapis.com")),
    queue_refused: pasteInstructions(enqueuer, actAsItself(release)),
    worker_silent: uncalled("the queue", "cloudtasks"),
    tick_silent: `Without it, no schedule or open order runs. ${uncalled("its job", "cloudscheduler")}`,
  } satisfies Partial<Record<QueueRefusal | "worker_silent" | "tick_silent", string>>;
}
