// Lets an owner decide on the tool calls that wait for approval, and tells them of each.
import {
  type Agency,
  BullpenError,
  clip,
  defineAction,
  definePlugin,
  firstWords,
  isFinished,
  OPERATOR,
  paging,
  pendingApprovals,
  taskRecords,
  z,
} from "../../lib.ts";
import { isGuest } from "../keys/index.ts";
import { outboxService } from "../notify/index.ts";
import { approvalsOf, approvalView, scopeView } from "../tasks/index.ts";

const TASKS_A_PAGE = 20;
const QUOTE_LENGTH = 200;

const decide = defineAction({
  name: "Decide",
  description:
    "Approve or refuse a tool call that waits. The task goes on, with the tool's result or the refusal.",
  audience: "owner",
  writes: true,
  input: z.object({
    approval_id: z.string().max(300),
    approve: z.boolean(),
    reason: z.string().trim().max(1000).optional().describe("The agent reads this with a refusal."),
    request_id: z
      .string()
      .max(200)
      .optional()
      .describe("Not needed: the same decision can safely be sent again."),
  }),
  output: z.object({
    approval_id: z.string(),
    task_id: z.string(),
    tool: z.string(),
    status: z.enum(["approved", "refused"]),
  }),
  async handler({ approval_id, approve, reason }, { engine, caller }) {
    const status = approve ? "approved" : "refused";
    const { task, approval } = await engine.decide(caller.owner, approval_id, { status, reason });
    if (approval.status === status)
      return { approval_id, task_id: task.id, tool: approval.tool, status } as const;
    const outcome =
      approval.status === "pending" && isFinished(task)
        ? `its task is ${task.status}`
        : `it is already ${approval.status}`;
    throw new BullpenError("conflict", `The call can no longer be ${status}, because ${outcome}.`);
  },
});

const listApprovals = (agency: Agency) =>
  defineAction({
    name: "ListApprovals",
    description: "The tool calls that wait for your decision, oldest first.",
    audience: "owner",
    writes: false,
    input: z.object({ cursor: paging.cursor }),
    output: z.object({
      approvals: z.array(
        approvalView.extend({
          agent: z.string(),
          owner: z.string().optional().describe("Whose task it is, if it is not yours."),
          message: z.string().describe("The start of the task's message."),
          ...scopeView(agency).shape,
        }),
      ),
      next_cursor: paging.next_cursor,
    }),
    async handler({ cursor }, { store, caller }) {
      const page = await store.query(taskRecords, "approvals", {
        prefix: [caller.owner],
        limit: TASKS_A_PAGE,
        cursor,
      });
      const approvals = page.records.map(async (task) => {
        const scope = await scopeView(agency).of(task, store);
        return approvalsOf({ ...task, approvals: pendingApprovals(task) }).map((one) => ({
          ...one,
          agent: task.work.agent,
          owner: task.owner === caller.owner ? undefined : task.owner,
          message: firstWords(task.message, QUOTE_LENGTH),
          ...scope,
        }));
      });
      return { approvals: (await Promise.all(approvals)).flat(), next_cursor: page.cursor };
    },
  });

export const approvals = definePlugin({
  name: "approvals",
  actions: (agency) => [decide, listApprovals(agency)],
  events: { "tool.awaiting_approval": "A step of a task needs my approval" },
  hooks: {
    // A guest has no dashboard, and no key that may decide.
    approver: ({ owner }) => (isGuest(owner) ? OPERATOR : undefined),
    approvalAsked(task, approval, { tx, use }) {
      const notice = () => ({
        title: `Approval needed: ${approval.tool}`,
        text: `${task.work.agent} wants to call ${approval.tool} with ${clip(approval.arguments, 1000)}`,
        data: { ...approvalsOf({ ...task, approvals: [approval] })[0] },
        urgent: true,
      });
      return use(outboxService).announce(tx, approval.approver ?? task.owner, [
        { event: "tool.awaiting_approval", key: approval.id, notice },
      ]);
    },
  },
  dashboard: new URL("./dashboard/index.tsx", import.meta.url),
});
