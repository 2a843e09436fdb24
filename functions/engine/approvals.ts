// A call that needs approval parks its task. The request is kept in the task's own record, so the decision and
// a cancel cannot cross, and the call then runs with exactly the arguments that the owner saw.
import { BullpenError } from "../core/errors.ts";
import { withResult, withWork } from "./journal.ts";
import { type Approval, pendingApprovals } from "./records.ts";
import type { Run } from "./run.ts";
import type { Tool } from "./tool.ts";
import type { ReadyCall } from "./toolbox.ts";

/** An owner cannot judge more than this, and a task's record has to hold all of its requests. */
const MAX_ARGUMENTS_LENGTH = 20_000;
const MAX_LENGTH_IN_TASK = 200_000;

/** An approval's id starts with its task's, which is how a decision finds it. */
const approvalIdOf = (run: Run, { position }: ReadyCall<Tool>) =>
  `${run.task.id}-${run.journal.steps.length}-${position}`;

export const taskIdIn = (approvalId: string) => approvalId.replace(/-\d+-\d+$/, "");

/** A call that has been put to the owner needs the answer, even if the tool's test would now let it through. */
export async function needsApproval(run: Run, call: ReadyCall<Tool>): Promise<boolean> {
  const { approval } = call.tool;
  if (run.task.approvals?.some(({ id }) => id === approvalIdOf(run, call))) return true;
  if (typeof approval !== "function") return approval === true;
  return Boolean(await run.withinTime(() => approval(call.input, run.context)));
}

/**
 * Says whether the call may run now. If not, it has been answered with the refusal, or the task is parked.
 * The step's later calls that need approval are put to the owner at the same time.
 */
export async function isApproved(
  run: Run,
  call: ReadyCall<Tool>,
  later: readonly ReadyCall<Tool>[],
): Promise<boolean> {
  const { hooks, limits, team } = run.setup;
  let mayRun = false;
  await run.commit(
    async (changes, task) => {
      const known = task.approvals ?? [];
      const requestFor = (one: ReadyCall<Tool>): Approval => ({
        id: approvalIdOf(run, one),
        approver: hooks.flatMap(({ approver }) => approver?.(task) ?? []).at(-1),
        tool: one.tool.name,
        arguments: JSON.stringify(one.input),
        expiresAt: changes.now + limits.approvalMs,
        status: "pending",
      });
      const request = requestFor(call);
      const approval = known.find(({ id }) => id === request.id);
      for (const one of pendingApprovals(task)) if (one.expiresAt <= changes.now) one.status = "lapsed";
      mayRun = approval?.status === "approved" && approval.arguments === request.arguments;
      if (mayRun) return run.journal;

      const room = MAX_LENGTH_IN_TASK - known.reduce((sum, one) => sum + one.arguments.length, 0);
      const fits = (one: Approval) =>
        one.arguments.length <= Math.min(MAX_ARGUMENTS_LENGTH, room / (later.length + 1));
      if (approval ? approval.status !== "pending" : !fits(request)) {
        const refusal = team.notices.notApproved(approval?.status ?? "too long", approval?.reason);
        return withResult(run.journal, call.position, run.failure(new BullpenError("not_approved", refusal)));
      }
      const requests = [request, ...later.map(requestFor)].filter(
        (one) => fits(one) && !known.some(({ id }) => id === one.id),
      );
      await changes.parkForApproval(task, requests);
      return withWork(run.journal, { progress: `Waiting for approval of ${call.tool.name}` });
    },
    { durable: true },
  );
  return mayRun;
}
