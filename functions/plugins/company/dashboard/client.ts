import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { company } from "../index.ts";

export const { useAction } = clientOf<typeof company>();

export type Company = ReplyOf<typeof company, "GetCompany">;
export type Period = Company["annual"][number];
