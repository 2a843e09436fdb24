// A task as callers see it: the fields that every agency has, and those that its plug-ins add.
import {
  type ActionContext,
  type Agency,
  clip,
  isFinished,
  isoTime,
  isSourceReceipt,
  isUnsettled,
  merged,
  NO_USAGE,
  pendingApprovals,
  type Reader,
  type Receipt,
  type SummaryLine,
  scopeName,
  sourcesIn,
  TASK_STATUSES,
  type Task,
  type TaskViewPart,
  taskErrorSchema,
  taskIdIn,
  taskRecords,
  totalUsage,
  type Usage,
  withCollected,
  withShortTexts,
  z,
} from "../../lib.ts";

/** Ids, times and statuses are shorter than this, so they are never cut. */
const SHORTEST_CUT = 60;

const status = z.enum(TASK_STATUSES);

export const usageView = z.object({
  model_calls: z.number(),
  tool_calls: z.number(),
  input_tokens: z.number(),
  cached_tokens: z.number(),
  output_tokens: z.number(),
  searches: z.number(),
  page_reads: z.number(),
  dollars: z.string().describe("Leaves out the unpriced calls."),
  unpriced_calls: z.number().describe("Calls to a model whose price is not known."),
});

export const approvalView = z.object({
  approval_id: z.string(),
  task_id: z.string(),
  tool: z.string(),
  arguments: z.record(z.string(), z.unknown()),
  expires_at: z.string(),
});

const commonFields = z.object({
  task_id: z.string().nullable(),
  recipient: z.string(),
  conversation_id: z.string(),
  message: z.string().nullable(),
  status: z.enum(["idle", ...TASK_STATUSES]),
  created_at: z.string().nullable(),
  finished_at: z.string().nullable(),
  response: z.string().nullable(),
  output: z.unknown().optional().describe("The response as data, from an agent that has an output schema."),
  progress: z.string().nullable(),
  approvals: z.array(approvalView).describe("Calls that wait for the owner's decision."),
  receipts: z
    .array(z.object({ kind: z.string(), data: z.record(z.string(), z.unknown()) }))
    .describe("What else the task changed, as its tools recorded it."),
  delegated: z.array(z.object({ task_id: z.string(), recipient: z.string(), status })),
  sources: z.array(
    z.object({
      url: z.string(),
      title: z.string(),
      read: z.boolean().optional().describe("The page was opened, and not only found."),
    }),
  ),
  unverified: z.array(z.string()).describe("Figures and links in the response that nothing backs."),
  usage: usageView,
  error: taskErrorSchema.nullable(),
  next: z.string().describe("What to do now."),
});

export type TaskView = z.infer<typeof commonFields>;
type AddedFields = Record<string, unknown>;

const IDLE = {
  task_id: null,
  message: null,
  status: "idle",
  created_at: null,
  finished_at: null,
  response: null,
  progress: null,
  usage: toUsageView(NO_USAGE),
  error: null,
} as const;

export class TaskViews {
  readonly schema: typeof commonFields;
  readonly #parts: readonly TaskViewPart[];
  readonly #scope: Agency["scope"];
  readonly #kindsShownElsewhere: readonly string[];

  constructor({ plugins, scope, chart }: Agency) {
    this.#parts = plugins.flatMap(({ view }) => view ?? []);
    this.#scope = scope;
    this.#kindsShownElsewhere = this.#parts.flatMap(({ receiptKinds = [] }) => receiptKinds);
    const shape = merged("fields of a task", [
      (chart.agents.some(({ output }) => output) ? commonFields : commonFields.omit({ output: true })).shape,
      scope && { [scope.field]: z.string().nullable() },
      ...this.#parts.map(({ fields }) => fields.shape),
    ]);
    this.schema = z.object(shape as typeof commonFields.shape).meta({ title: "Task" });
  }

  /** The task as it stands now, in at most `maxLength` characters of JSON. */
  async show(stored: Task, context: ActionContext, maxLength = context.room): Promise<TaskView> {
    const task = await withCurrentWork(stored, context);
    const { receipts, children, progress } = task.work;
    // Until it has an answer of its own, a task holds what was flagged in its children's.
    const unverified = task.response ? task.work.unverified : [];
    const common: Omit<TaskView, "next"> = {
      task_id: task.id,
      recipient: task.recipient,
      conversation_id: task.conversation,
      message: task.message,
      status: task.status,
      created_at: isoTime(task.createdAt),
      finished_at: task.finishedAt === null ? null : isoTime(task.finishedAt),
      response: task.response,
      output: task.output,
      progress: isFinished(task) ? null : progress,
      approvals: approvalsOf(task),
      receipts: this.#otherReceipts(receipts),
      delegated: children.map(({ id, recipient, collected }) => ({
        task_id: id,
        recipient,
        status: collected ?? "queued",
      })),
      sources: sourcesIn(receipts).map(({ data }) => data as TaskView["sources"][number]),
      unverified,
      usage: toUsageView(totalUsage(task.work)),
      error: task.error,
    };
    const added = this.addedFields(await this.scopeName(task, context.store), receipts);
    const withNext = (shown: typeof common, shownAdded: AddedFields): TaskView => {
      const advice = this.#parts.flatMap((part) => part.next?.(shownAdded, added) || []);
      return { ...shown, ...shownAdded, next: nextStep(task, common.delegated, advice) };
    };
    let view = withNext(common, added);
    for (let room = maxLength / 2; JSON.stringify(view).length > maxLength && room >= 1; room /= 2)
      view = withNext(shortened(common, room), withShortLists(added, Math.ceil(room / 25), room / 100));
    return view;
  }

  /** The reply for an agent that has had no task in this conversation. */
  idle(recipient: string, conversation: string): TaskView {
    const lists = { approvals: [], receipts: [], delegated: [], sources: [], unverified: [] };
    const next = `Nothing has been sent to ${recipient} in this conversation; use SendMessage, or ListTasks for other conversations.`;
    return {
      ...IDLE,
      recipient,
      conversation_id: conversation,
      ...this.addedFields(null, []),
      ...lists,
      next,
    };
  }

  scopeName(task: Task, reader: Reader): Promise<string | null> {
    return scopeName({ scope: this.#scope }, task, reader);
  }

  addedFields(scope: string | null, receipts: readonly Receipt[]): AddedFields {
    const scoped = this.#scope ? { [this.#scope.field]: scope } : {};
    return Object.assign(scoped, ...this.#parts.map((part) => part.read(receipts)));
  }

  /** The task's receipts in words. */
  summary(task: Task): SummaryLine[] {
    const { receipts } = task.work;
    const others = this.#otherReceipts(receipts).map((receipt) => ({ text: inWords(receipt) }));
    return [...this.#parts.flatMap((part) => part.summary?.(part.read(receipts), task) ?? []), ...others];
  }

  #otherReceipts(receipts: readonly Receipt[]): Receipt[] {
    return receipts.filter((one) => !isSourceReceipt(one) && !this.#kindsShownElsewhere.includes(one.kind));
  }
}

/** Such as "Alert: when AMZN at or below $180". A reader has no use for the thing's own id. */
function inWords({ kind, data }: Receipt): string {
  const facts = Object.entries(data)
    .filter(([name, value]) => name !== `${kind}_id` && value !== undefined && value !== null)
    .map(
      ([name, value]) =>
        `${name.replaceAll("_", " ")} ${typeof value === "string" ? value : JSON.stringify(value)}`,
    );
  const title = kind.charAt(0).toUpperCase() + kind.slice(1).replaceAll("_", " ");
  return facts.length ? `${title}: ${clip(facts.join(", "), 300)}` : title;
}

export function toUsageView(usage: Usage): TaskView["usage"] {
  return {
    model_calls: usage.modelCalls,
    tool_calls: usage.toolCalls,
    input_tokens: usage.inputTokens,
    cached_tokens: usage.cachedTokens,
    output_tokens: usage.outputTokens,
    searches: usage.searches,
    page_reads: usage.pageReads,
    dollars: usage.dollars.toFixed(6),
    unpriced_calls: usage.unpricedCalls,
  };
}

/** Adds the current receipts, including those of delegated tasks that it has not collected. */
export async function withCurrentWork(stored: Task, context: ActionContext): Promise<Task> {
  const task = await withLiveChildren(stored, context);
  return { ...task, work: { ...task.work, receipts: await context.engine.currentReceipts(task) } };
}

async function withLiveChildren(task: Task, context: ActionContext): Promise<Task> {
  let { work } = task;
  const approvals = pendingApprovals(task);
  for (const { id } of work.children.filter(isUnsettled)) {
    const stored = await context.store.get(taskRecords, id);
    if (!stored) continue;
    const child = await withLiveChildren(stored, context);
    work = withCollected(work, child);
    approvals.push(...pendingApprovals(child));
    if (task.waitingFor.includes(id) && child.work.progress)
      work = { ...work, progress: child.work.progress };
  }
  return { ...task, work, approvals };
}

/** Takes a task's pending approvals, to which `withCurrentWork` has added those of the tasks under it. */
export function approvalsOf({ approvals = [] }: Task): TaskView["approvals"] {
  return approvals.map(({ id, tool, arguments: json, expiresAt }) => ({
    approval_id: id,
    task_id: taskIdIn(id),
    tool,
    arguments: JSON.parse(json),
    expires_at: isoTime(expiresAt),
  }));
}

export const hasEffects = ({ work }: Task) => !work.receipts.every(isSourceReceipt);

function nextStep(task: Task, delegated: TaskView["delegated"], advice: string[]): string {
  const { id, status, error } = task;
  if (status === "awaiting_approval" || (isFinished(task) && task.approvals?.length))
    return `Tell the user what waits in approvals. Only a person can decide, in the dashboard; after that, call GetResponse with task_id "${id}".`;
  if (status === "queued" || status === "running")
    return `Call GetResponse with task_id "${id}" now, and again until it ends; do not send the message again.`;
  const pending = delegated.find((child) => child.status === "queued" || child.status === "running");
  if (pending)
    return `${pending.recipient} is still working; call GetResponse with task_id "${pending.task_id}".`;
  const outcome = {
    completed: "Give the user the response",
    cancelled: "Tell the user that the task was stopped",
    failed: "Tell the user why it failed",
  }[status];
  const mayRepeat = error?.retryable && !hasEffects(task);
  const doubts = task.work.unverified.length
    ? ["say that what is listed in unverified could not be confirmed"]
    : [];
  return `${[outcome, ...advice, ...doubts].join(", and ")}${mayRepeat ? "; it may be sent again" : ""}.`;
}

/** The least useful parts lose most: the echo of the message, then the lists, and the answer least. */
function shortened<View extends Omit<TaskView, "next">>(view: View, room: number): View {
  const text = (value: string | null, share: number) => value && clip(value, Math.ceil(room * share));
  const first = <Item>(items: Item[], perItem: number) => items.slice(0, Math.ceil(room / perItem));
  return {
    ...view,
    message: text(view.message, 0.1),
    response: text(view.response, 1.5),
    output: JSON.stringify(view.output ?? null).length > room ? undefined : view.output,
    // Arguments are never cut, since an owner approves what is shown. ListApprovals has those that do not fit.
    approvals: view.approvals.filter(
      (_, index, all) => JSON.stringify(all.slice(0, index + 1)).length <= room,
    ),
    receipts: first(view.receipts, 500),
    delegated: first(view.delegated, 100),
    sources: first(view.sources, 1000),
    unverified: first(view.unverified, 500),
  };
}

/** Cuts each list among the fields to its first items, and the texts in those items to a length. */
export function withShortLists(fields: AddedFields, maxItems: number, maxTextLength: number): AddedFields {
  const cut = (list: unknown[]) =>
    withShortTexts(list.slice(0, maxItems), Math.max(SHORTEST_CUT, Math.ceil(maxTextLength)));
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [name, Array.isArray(value) ? cut(value) : value]),
  );
}
