import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { tasks } from "../index.ts";

export const { call, stream, useAction, usePages } = clientOf<typeof tasks>();

export type Run = ReplyOf<typeof tasks, "GetRun">;
export type Chat = ReplyOf<typeof tasks, "ListChats">["chats"][number];
export type TracedTask = ReplyOf<typeof tasks, "GetTrace">["tasks"][number];
