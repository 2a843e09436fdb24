import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { approvals } from "../index.ts";

export const { call, usePages } = clientOf<typeof approvals>();

export type Listed = ReplyOf<typeof approvals, "ListApprovals">["approvals"][number];

/** As a task lists it. */
export type Approval = Omit<Listed, "agent" | "message">;
