import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { alerts } from "../index.ts";

export const { call, usePages } = clientOf<typeof alerts>();

export type Alert = ReplyOf<typeof alerts, "ListAlerts">["alerts"][number];
