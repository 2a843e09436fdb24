// What several trading actions share.
import { type ActionContext, type Effect, mapEffect, paging, z } from "../../../lib.ts";
import type { Needs } from "../accounts/gather-facts.ts";
import { type AccountRef, accountsService } from "../accounts/service.ts";
import type { Books } from "../ledger/books.ts";
import type { Facts } from "../ledger/market-facts.ts";
import type { Entry } from "../ledger/records.ts";
import { type AccountView, viewAccount } from "../views/account.ts";
import { type OrderView, viewOrder } from "../views/orders.ts";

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

export function accountOf(input: { account?: string | undefined }, context: ActionContext): AccountRef {
  return { owner: context.caller.owner, name: input.account };
}

/** Halves a page until it fits, so that long rationales make it shorter and never too long for a chat. */
export async function pageWithin<Page>(
  maxLength: number,
  limit: number,
  read: (limit: number) => Promise<Page>,
): Promise<Page> {
  const page = await read(limit);
  const fits = limit === 1 || JSON.stringify(page).length <= maxLength;
  return fits ? page : pageWithin(maxLength, Math.ceil(limit / 2), read);
}

/** Prepares a change to the caught-up account, whose result is the account as it then is. */
export function accountChange(
  input: { account?: string | undefined },
  context: ActionContext,
  apply: (books: Books, facts: Facts) => void,
  needs: Partial<Needs> = {},
): (key: string) => Promise<Effect<AccountView>> {
  const accounts = context.use(accountsService);
  const allNeeds = { valuation: true, ...needs };
  return async (key) =>
    mapEffect(await accounts.change(accountOf(input, context), key, allNeeds, apply), viewAccount);
}

/** Commits such a change, once. */
export function changeAccount(
  ...[input, context, apply, needs]: Parameters<typeof accountChange>
): Promise<AccountView> {
  return context.once(accountChange(input, context, apply, needs));
}

export function decideOrder(
  orderId: string,
  decision: "approve" | "cancel",
  context: ActionContext,
): Promise<OrderView> {
  const accounts = context.use(accountsService);
  return context.once(async () =>
    mapEffect(await accounts.decide(context.caller.owner, orderId, decision), viewOrder),
  );
}

/** The titles of pages are outside text, which a task should not meet unmarked. */
export const withoutOutsideText = (entry: Entry, { task }: ActionContext): Entry =>
  task ? { ...entry, sources: undefined } : entry;
