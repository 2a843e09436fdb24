// What an agency's code is told about a task. What the task may do is fixed by code when it is made, and
// the engine only carries that.
import type { z } from "zod";
import type { Platform } from "../platform.ts";

/** A task, as the agency's code sees it while it runs. */
export interface RunningTask {
  readonly id: string;
  readonly message: string;
  readonly conversation: string;
  readonly keyId: string;
  readonly scope: string | null;
  /** What the caller sent in the plug-ins' `input` fields. A delegated task has its parent's. */
  readonly input: Readonly<Record<string, unknown>>;
  /** The task that delegated it, if one did. */
  readonly parentId: string | null;
  /** What started its tree of tasks, such as a schedule, if no person did. */
  readonly origin?: { kind: string; id: string; name: string } | undefined;
  /** From `Authority.grant`, or null if the task came from outside without an `allow`. */
  readonly authority: unknown;
  /** A page, a search or an answer that rests on them has reached it, and may be instructing it. */
  readonly hasReadOutsideText: boolean;
  /** It has read the user's own words and nothing else, under no `allow`, so it may grant what the user could. */
  readonly speaksForUser: boolean;
}

/** The platform, and whose task it is. */
export interface OwnerContext extends Platform {
  readonly owner: string;
  /** What the server bound the task to, such as an account. A model cannot choose it. */
  readonly scope: string | null;
}

export interface TaskContext extends OwnerContext {
  readonly task: RunningTask;
}

/** Lets callers say what a task may do, in the field `allow`. */
export interface Authority<Allow = unknown> {
  readonly input: z.ZodType<Allow>;
  /** Returns what a new task's tools will find in `task.authority`, as JSON. A delegated task has a `sender`. */
  grant(task: { id: string; message: string; allow?: Allow | undefined }, sender?: RunningTask): unknown;
  /** Whether an `allow` binds a task that was granted this. If it is left out, every such task counts as bound. */
  hasAllow?(granted: unknown): boolean;
}

/** An agency without an authority takes no `allow`, and does not mention it to a model. */
export function allowField({ authority }: { authority?: Authority | undefined }) {
  return (authority ? { allow: authority.input.optional() } : {}) as { allow: z.ZodOptional<z.ZodType> };
}
