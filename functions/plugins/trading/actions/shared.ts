// What several trading actions share.
import { type ActionContext, mapEffect, paging, z } from "../../../lib.ts";
import type { FactsNeeded } from "../accounts/gather-facts.ts";
import type { AccountRef } from "../accounts/names.ts";
import { accountsService } from "../accounts/service.ts";
import type { Entry } from "../ledger/records.ts";
import { viewOrder } from "../views/orders.ts";

export { pageWithin } from "../../tasks/index.ts";

export const account = z
  .string()
  .max(200)
  .optional()
  .describe("The account's name. Leave it out for the default one.");

export const request_id = z
  .string()
  .min(1)
  .max(200)
  .optional()
  .describe("A new unique text for each request. Repeat it only to retry: the first result comes back.");

export const order_id = z.string().trim().max(100);

export const { cursor, next_cursor } = paging;

export const ownerRead = { audience: "owner", writes: false } as const;

type AccountInput = { account?: string | undefined };

export function accountOf(input: AccountInput, context: ActionContext): AccountRef {
  return { owner: context.caller.owner, name: input.account };
}

export function currentAccount(input: AccountInput, context: ActionContext, needs?: FactsNeeded) {
  return context.use(accountsService).current(accountOf(input, context), needs);
}

export function decideOrder(orderId: string, decision: "approve" | "cancel", context: ActionContext) {
  const accounts = context.use(accountsService);
  return context.once(async () =>
    mapEffect(await accounts.decide(context.caller.owner, orderId, decision), viewOrder),
  );
}

/** The titles of sources are untrusted text from the web, so they are left out when a task is the caller. */
export const withoutOutsideText = (entry: Entry, { task }: ActionContext): Entry =>
  task ? { ...entry, sources: undefined } : entry;
