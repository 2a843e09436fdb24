import { clientOf, type ReplyOf } from "bullpen-agency/dashboard";
import type { trading } from "../index.ts";

export const { call, useAction, usePages } = clientOf<typeof trading>();

export type Reply<Name extends (typeof trading.actions)[number]["name"]> = ReplyOf<typeof trading, Name>;
export type Account = Reply<"GetWholeAccount">;
export type WaitingOrder = Account["open_orders"][number];
export type Order = Reply<"PlaceOrder">;
