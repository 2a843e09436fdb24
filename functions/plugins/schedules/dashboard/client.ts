import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { schedules } from "../index.ts";

export const { call, useAction } = clientOf<typeof schedules>();

export type Schedule = ReplyOf<typeof schedules, "ListSchedules">["schedules"][number];

/** A schedule that was given no name is listed under the first words of its message. */
export function isNamed({ name, message }: Schedule): boolean {
  const words = message.trim().replace(/\s+/g, " ");
  return name.endsWith("…") ? !words.startsWith(name.slice(0, -1)) : name !== words;
}
