import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { schedules } from "../index.ts";

export const { call, useAction } = clientOf<typeof schedules>();

export type Schedule = ReplyOf<typeof schedules, "ListSchedules">["schedules"][number];
