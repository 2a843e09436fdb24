import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { tasks } from "../index.ts";

export const { call, useAction, usePages } = clientOf<typeof tasks>();

export type Task = ReplyOf<typeof tasks, "GetResponse">;
export type TracedTask = ReplyOf<typeof tasks, "GetTrace">["tasks"][number];
