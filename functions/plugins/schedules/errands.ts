// An errand is a task that its owner sets now and that starts later, with nobody watching: a schedule's run, or
// an alert's.
import {
  type Agency,
  agentName,
  BullpenError,
  clip,
  isUnavailable,
  MINUTE_MS,
  type RunningAgency,
  type Task,
  type Transaction,
  z,
} from "../../lib.ts";

/** Lets a full list of schedules fit in one chat reply, with room for the characters that JSON escapes. */
const MAX_MESSAGE_LENGTH = 3000;
const MAX_MESSAGE_JSON_LENGTH = 3400;
/** How long after its time an errand waits for a limit that is about to lift. */
const PATIENCE_MS = 15 * MINUTE_MS;
export const MAX_REASON_LENGTH = 300;

export const errandSchema = z.object({
  recipient: z.string(),
  message: z.string(),
  scope: z.string().nullable(),
  /** What its task may do. */
  allow: z.unknown().optional(),
  /** What its task gets in the plug-ins' `input` fields. */
  input: z.record(z.string(), z.unknown()).optional(),
});
export type Errand = z.infer<typeof errandSchema>;

export const missSchema = z.object({ code: z.string(), reason: z.string() });
/** Why an errand made no task. */
export type Miss = z.infer<typeof missSchema>;

export const KEY_REVOKED: Miss = { code: "key_revoked", reason: "The key that set it is no longer valid." };

export const recipientField = ({ host }: Agency) => agentName(host.reachable).optional();

export const messageField = z
  .string()
  .max(MAX_MESSAGE_LENGTH)
  .regex(/\S/, "write a message")
  .refine((text) => JSON.stringify(text).length <= MAX_MESSAGE_JSON_LENGTH, "write a shorter message")
  .optional();

/** Each schedule and each alert has a conversation of its own, so its agent sees none of the owner's chats. */
export const conversationOf = ({ kind, id }: { kind: string; id: string }) => `${kind}-${id}`;

export interface DueErrand extends Pick<Task, "owner" | "keyId" | "additionalInstructions"> {
  errand: Errand;
  origin: NonNullable<Task["origin"]>;
  /** The same for every attempt, so that the errand has one task. */
  taskId: string;
  dueAt: number;
}

export type Start =
  | { outcome: "started"; taskId: string }
  | { outcome: "postponed"; tryAt: number }
  /** A `barred` errand could not start at any later time either. */
  | { outcome: "missed" | "barred"; miss: Miss };

/** Stores the errand's task, for the caller to dispatch after the commit. It reads and writes, so give it a draft. */
export async function startErrand(
  running: RunningAgency,
  draft: Transaction,
  due: DueErrand,
): Promise<Start> {
  const { agency, engine, platform } = running;
  const { errand, taskId, dueAt, ...fields } = due;
  const { recipient, message, scope, allow, input } = errand;
  // The agency may have changed since the errand was set.
  if (!agency.host.reachable.some(({ name }) => name === recipient)) {
    const reason = `${recipient} no longer takes messages in this agency. Choose another recipient.`;
    return { outcome: "barred", miss: { code: "no_recipient", reason } };
  }
  const caller = agency.host.callerOf(recipient);
  const address = { conversation: conversationOf(due.origin), caller, recipient };
  const task = { id: taskId, ...fields, ...address, message, scope, allow, input };
  try {
    return { outcome: "started", taskId: await engine.submission(task, false).commit(draft) };
  } catch (error) {
    // A refusal has written nothing, so it can be recorded. If the store failed, the errand stays due.
    if (!(error instanceof BullpenError) || isUnavailable(error)) throw error;
    return refused(error, dueAt, platform.clock.now());
  }
}

function refused({ code, message, retryAfterSeconds }: BullpenError, dueAt: number, now: number): Start {
  if (code === "unauthorized") return { outcome: "barred", miss: KEY_REVOKED };
  const miss = { code, reason: clip(message, MAX_REASON_LENGTH) };
  // What it was bound to, such as an account, is gone.
  if (code === "not_found") return { outcome: "barred", miss };
  const tryAt = now + Math.max(MINUTE_MS, Math.ceil((retryAfterSeconds ?? Infinity) * 1000));
  if (tryAt <= dueAt + PATIENCE_MS) return { outcome: "postponed", tryAt };
  return { outcome: "missed", miss };
}
