// What the owner alone may change. None of these is offered to a chat or to an agent.
import { type ActionContext, BullpenError, defineAction, mapEffect, z } from "../../../lib.ts";
import { toSymbol } from "../../market/index.ts";
import type { FactsNeeded } from "../accounts/gather-facts.ts";
import type { AccountRef } from "../accounts/names.ts";
import { moveFunds, resetAccount, setRules } from "../accounts/owner-changes.ts";
import { accountsService, type Change } from "../accounts/service.ts";
import { adjustHolding } from "../corporate-actions/adjustments.ts";
import { accountNameInput, dollarsInput, priceInput, strategyInput, symbolInput } from "../inputs.ts";
import { STARTING_CASH } from "../ledger/balance.ts";
import type { Rules } from "../ledger/records.ts";
import { accountView, rulesView, viewAccount } from "../views/account.ts";
import { orderView } from "../views/orders.ts";
import { accountActions } from "./accounts.ts";
import { onceTasksHaveEnded } from "./running-tasks.ts";
import { account, accountOf, decideOrder, order_id, request_id } from "./shared.ts";

const MAX_DOLLARS = 1e9;
const dollars = dollarsInput.refine(
  (text) => Number(text) >= 0 && Number(text) <= MAX_DOLLARS,
  "use 0 to 1,000,000,000",
);
const startingCash = dollars.optional().describe("10000 by default.");
const ownerWrite = { audience: "owner", writes: true, output: accountView } as const;

/** Prepares a change to the account for `context.once`. Its result is the account's view afterwards. */
function accountChange(ref: AccountRef, context: ActionContext, needs: Partial<FactsNeeded>, apply: Change) {
  const accounts = context.use(accountsService);
  return async (key: string) =>
    mapEffect(await accounts.change(ref, key, { valuation: true, ...needs }, apply), viewAccount);
}

const openAccount = defineAction({
  ...ownerWrite,
  name: "OpenAccount",
  description: "Open another paper account.",
  input: z.object({
    account: accountNameInput,
    cash: startingCash,
    strategy: strategyInput.optional(),
    request_id,
  }),
  async handler({ account: name, cash = STARTING_CASH, strategy }, context) {
    const accounts = context.use(accountsService);
    const { owner } = context.caller;
    const id = await context.once((key) => {
      const opening = accounts.open(owner, name, key, cash, (books) => {
        if (strategy) books.setStrategy(strategy, accounts.market.now());
      });
      return mapEffect(opening, (opened) => opened.id);
    });
    return viewAccount(await accounts.current({ owner, id }, { valuation: true, symbols: [] }));
  },
});

const transferFunds = defineAction({
  ...ownerWrite,
  name: "MoveFunds",
  description: "Deposit a positive amount or withdraw a negative one. Neither counts as a gain or a loss.",
  input: z.object({
    amount: dollarsInput.refine(
      (text) => Number(text) !== 0 && Math.abs(Number(text)) <= MAX_DOLLARS,
      "use 0.01 to 1,000,000,000 dollars for a deposit or a withdrawal",
    ),
    note: z.string().max(200).optional(),
    account,
    request_id,
  }),
  handler(input, context) {
    const move: Change = (books, facts) => moveFunds(books, input.amount, input.note, facts);
    return context.once(accountChange(accountOf(input, context), context, { benchmark: true }, move));
  },
});

const reset = defineAction({
  ...ownerWrite,
  name: "ResetAccount",
  description:
    "Start an account again with cash alone, and cancel its running tasks. Its transactions stay readable, and its rules and strategy stay.",
  input: z.object({ cash: startingCash, account, request_id }),
  handler({ cash = STARTING_CASH, ...input }, context) {
    const find = () => context.use(accountsService).load(accountOf(input, context));
    const startAgain: Change = (books, facts) => resetAccount(books, cash, facts);
    return onceTasksHaveEnded(context, find, (found, key) =>
      accountChange(found, context, { benchmark: true }, startAgain)(key),
    );
  },
});

const RULE_FIELDS = {
  max_position: "maxPosition",
  max_order: "maxOrder",
  max_orders_per_day: "maxOrdersPerDay",
  approval_above: "approvalAbove",
  task_limit: "taskLimit",
  paused: "paused",
} as const satisfies Record<string, keyof Rules>;
const ruleName = rulesView.keyof();
const fraction = (least: z.ZodNumber) =>
  z.preprocess(
    (given) => (typeof given === "string" && given.trim() ? Number(given) : given),
    least.max(1, "use a fraction, such as 0.25 for 25%"),
  );

const changeRules = defineAction({
  ...ownerWrite,
  name: "SetRules",
  description:
    "Set limits that every order must pass, whoever places it. A rule that is left out stays as it is.",
  input: z.object({
    max_position: fraction(z.number().positive())
      .optional()
      .describe("The largest position as a fraction of the account, such as 0.25."),
    max_order: dollars.optional().describe("The most dollars in one order."),
    max_orders_per_day: z.int().min(0).optional(),
    approval_above: dollars
      .optional()
      .describe("Orders over this many dollars wait for ApproveOrder; 0 means all."),
    task_limit: fraction(z.number().min(0))
      .optional()
      .describe(rulesView.shape.task_limit.description ?? ""),
    paused: z.boolean().optional().describe("Refuses new orders and holds open ones, except stop losses."),
    remove: z.array(ruleName).max(20).optional().describe("Rules to lift."),
    account,
    request_id,
  }),
  handler(input, context) {
    const change = accountChange(accountOf(input, context), context, {}, (books, facts) => {
      const rules = { ...books.account.rules };
      for (const name of ruleName.options) {
        if (input.remove?.includes(name)) delete rules[RULE_FIELDS[name]];
        if (input[name] !== undefined) Object.assign(rules, { [RULE_FIELDS[name]]: input[name] });
      }
      setRules(books, rules, facts);
    });
    return context.once(change);
  },
});

const approve = defineAction({
  ...ownerWrite,
  name: "ApproveOrder",
  description:
    "Let an order that awaits approval go ahead, at the current price and under the other rules. CancelOrder declines it.",
  input: z.object({ order_id, request_id }),
  output: orderView,
  handler: (input, context) => decideOrder(input.order_id, "approve", context),
});

const adjust = defineAction({
  ...ownerWrite,
  name: "AdjustHolding",
  description:
    "After a new ticker, a merger or a delisting: turn a holding into shares of new_symbol, into cash, or both. " +
    "With spin_off the holding stays, and new_symbol is added to it.",
  input: z.object({
    symbol: symbolInput,
    new_symbol: symbolInput.optional(),
    ratio: priceInput
      .refine((text) => Number(text) > 0 && Number(text) <= 1e6, "use a number above zero")
      .optional()
      .describe("New shares for each old one; 1 by default."),
    cash_per_share: priceInput
      .refine((text) => Number(text) >= 0 && Number(text) <= 1e7, "use 0 to 10,000,000")
      .optional(),
    spin_off: z
      .boolean()
      .optional()
      .describe("Keep the holding. If the provider listed the spin-off as a split, that is taken back."),
    account,
    request_id,
  }),
  handler({ new_symbol, ratio = "1", cash_per_share, spin_off: isSpinOff, ...input }, context) {
    if (new_symbol === undefined && cash_per_share === undefined) {
      throw new BullpenError(
        "invalid_request",
        "new_symbol: give it, or cash_per_share (0 writes the holding off).",
      );
    }
    const symbol = toSymbol(input.symbol) ?? input.symbol;
    const newSymbol = new_symbol && (toSymbol(new_symbol) ?? new_symbol);
    if (isSpinOff && (newSymbol === undefined || newSymbol === symbol)) {
      throw new BullpenError("invalid_request", "new_symbol: give the company that was spun off.");
    }
    const adjustment = { symbol, newSymbol, ratio, cashPerShare: cash_per_share ?? "0", isSpinOff };
    const apply: Change = (books, facts) => adjustHolding(books, adjustment, facts);
    return context.once(
      accountChange(accountOf(input, context), context, { symbols: newSymbol ? [newSymbol] : [] }, apply),
    );
  },
});

export const ownerActions = [
  openAccount,
  ...accountActions,
  transferFunds,
  reset,
  changeRules,
  approve,
  adjust,
];
