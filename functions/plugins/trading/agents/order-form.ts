// An order as a model writes it. The size and the price are each one required argument, because a model
// that may leave one out does so: it then orders no size, or turns a stop loss into a sale at market. The rarer terms
// are words within the price, because a model that is shown an optional argument fills it in unasked.

import { inOneForm, z } from "../../../lib.ts";
import { decimal } from "../../market/index.ts";
import {
  dollarsInput,
  expiresInput,
  percentInput,
  priceInput,
  quantityInput,
  rationaleInput,
  sideInput,
  symbolInput,
} from "../inputs.ts";

const NUMBER = String.raw`-?(?:\d{1,3}(?:,\d{3})+|\d*)(?:\.\d+)?(?<=\d)`;
const DOLLARS = new RegExp(
  String.raw`^(?:\$ ?(${NUMBER})(?: dollars| usd)?|(${NUMBER}) ?(?:\$|dollars?|usd))(?: worth)?$`,
);
const SHARES = new RegExp(`^(${NUMBER}|all)(?: (?:shares?|coins?|units?))?$`);
const TRIGGER = new RegExp(String.raw`^(limit|stop)(?:[ _-]?(?:loss|price))?(?: at|:)? ?\$?(${NUMBER})$`);

const TRAIL = new RegExp(`^trail(?:ing)?(?:[ _-]?(?:stop|percent))? ?(${NUMBER}) ?%?$`);
const BARE_PRICE = new RegExp(String.raw`^\$?(${NUMBER})$`);

const BETWEEN_TERMS = /(?:[,;] ?| and | with )+(?=[a-z])/;
const EXIT = new RegExp(String.raw`^(take|stop)[ _-]?(?:profit|loss)(?: at|:)? ?\$?(${NUMBER})$`);
const EXPIRY = /^(?:until|expires):? (.+)$/;
/** How models leave an argument empty. */
const NOTHING = /^(?:none|null|n\/a|)$/i;

const words = z.string().trim().toLowerCase().max(200);
/** A small number would otherwise be written with an exponent. */
const digits = (value: unknown) => String(typeof value === "number" ? decimal(value) : value).trim();
const plain = (number = "") => number.replaceAll(",", "");

const size = words
  .transform((text, context): object => {
    const [shares, dollars] = [SHARES.exec(text), DOLLARS.exec(text)];
    if (shares) return { quantity: plain(shares[1]) };
    if (dollars) return { amount: plain(dollars[1] ?? dollars[2]) };
    context.addIssue(`"${text}" is neither a number of shares nor of dollars`);
    return z.NEVER;
  })
  .pipe(z.object({ quantity: quantityInput.optional(), amount: dollarsInput.optional() }));

function firstTerm(text: string): object | undefined {
  const [, kind, level] = TRIGGER.exec(text) ?? [];
  if (kind) return { [`${kind}_price`]: plain(level) };
  const [, percent] = TRAIL.exec(text) ?? [];
  if (percent) return { trail_percent: percent };
  const [, bare] = BARE_PRICE.exec(text) ?? [];
  if (bare) return { at_price: plain(bare) };
  return text === "market" ? {} : undefined;
}

function laterTerm(text: string): object | undefined {
  const [, exit, level] = EXIT.exec(text) ?? [];
  if (exit) return { [exit === "take" ? "take_profit" : "stop_loss"]: plain(level) };
  const [, percent] = TRAIL.exec(text) ?? [];
  if (percent) return { trail_percent: percent };
  const [, time] = EXPIRY.exec(text) ?? [];
  // A time's "T" and "Z" are capitals.
  return time ? { expires: /\d/.test(time) ? time.toUpperCase() : time } : undefined;
}

const price = words
  .transform((text, context): object => {
    const [first = "", ...later] = text.split(BETWEEN_TERMS);
    const terms = [firstTerm(first), ...later.map(laterTerm)];
    const fields = terms.flatMap((term) => Object.entries(term ?? {}));
    if (!terms[0]) context.addIssue(`"${first}" is neither "market" nor a price to wait for`);
    else if (terms.includes(undefined) || new Map(fields).size < fields.length)
      context.addIssue('add only ", take profit 60", ", stop loss 38" and ", until YYYY-MM-DD", each once');
    return Object.fromEntries(fields);
  })
  .pipe(
    z.object({
      limit_price: priceInput.optional(),
      stop_price: priceInput.optional(),
      at_price: priceInput.optional(),
      trail_percent: percentInput.optional(),
      take_profit: priceInput.optional(),
      stop_loss: priceInput.optional(),
      expires: expiresInput.optional(),
    }),
  );

const isGiven = (value: unknown) => !NOTHING.test(String(value ?? ""));

/** PlaceOrder's fields are understood too, so that a model can use whichever it has seen. */
function fromFields(given: Record<string, unknown>, context: z.RefinementCtx) {
  const { quantity, amount, limit_price, stop_price, ...order } = given;
  const sizes = [order.size, quantity, amount].filter(isGiven);
  if (sizes.length > 1)
    context.addIssue({ code: "custom", path: ["size"], message: "give shares or dollars, not both" });
  const names = (kind: string, field: unknown) =>
    isGiven(field) || String(order.price).toLowerCase().split(BETWEEN_TERMS)[0]?.includes(kind);
  if (names("limit", limit_price) && (names("stop", stop_price) || names("trail", order.trail_percent)))
    context.addIssue({ code: "custom", path: ["price"], message: "the call has both a limit and a stop" });
  if (isGiven(quantity) || isGiven(amount) || isGiven(order.trail_percent)) order.price ??= "market";
  if (typeof order.size === "number") order.size = digits(order.size);
  if (isGiven(quantity)) order.size = `${digits(quantity)} shares`;
  if (isGiven(amount)) order.size = `$${digits(amount).replace("$", "")}`;
  if (isGiven(limit_price)) order.price = `limit ${digits(limit_price)}`;
  if (isGiven(stop_price)) order.price = `stop ${digits(stop_price)}`;
  return order;
}

function fromOrderFields(given: Record<string, unknown>, context: z.RefinementCtx) {
  const { trail_percent, take_profit, stop_loss, expires, ...order } = fromFields(given, context);
  const terms = Object.entries({
    trail: trail_percent,
    "take profit": take_profit,
    "stop loss": stop_loss,
    until: expires,
  })
    .filter(([, value]) => isGiven(value))
    .map(([term, value]) => `${term} ${digits(value)}`);
  return terms.length && isGiven(order.price)
    ? { ...order, price: [order.price, ...terms].join(", ") }
    : order;
}

const PRICE = '"market" to trade now. For a limit order "limit 45", and for a stop loss "stop 38"';
const EXITS = '", take profit 60", ", stop loss 38"';
const UNTIL = '", until YYYY-MM-DD"';

/** It is strict, because a misspelt limit must not become an order at market. */
const form = z.strictObject({
  symbol: symbolInput.describe("The ticker"),
  size: size.describe(
    'How much to trade, as the message gives it: shares as "12 shares", or dollars as "$90". "all" sells a whole holding',
  ),
  price,
  rationale: rationaleInput.describe('The reason that you were given or found, or else "Asked for"'),
});

const withPrice = (more: string) =>
  form.extend({ price: price.describe(`${PRICE}. Only if asked: ${more}`) });

const toFields = <Form extends { size?: object | undefined; price?: object | undefined }>({
  size,
  price,
  ...order
}: Form) => ({
  ...order,
  ...size,
  ...price,
});

/** These give PlaceOrder's fields. */
export const buyForm = inOneForm(fromOrderFields, withPrice(`add ${EXITS} or ${UNTIL}`)).transform(toFields);

export const sellForm = inOneForm(
  fromOrderFields,
  withPrice(`"trail 10%", or add ${UNTIL}`).refine(
    ({ price }) => !("stop_loss" in price || "take_profit" in price),
    {
      path: ["price"],
      message:
        'take_profit and stop_loss belong to a buy. A sale has one price, such as "limit 60" or "stop 38"',
    },
  ),
).transform(toFields);

export const orderFormWithSide = inOneForm(
  fromOrderFields,
  z.strictObject({ side: sideInput, ...withPrice(`"trail 10%", or add ${EXITS} or ${UNTIL}`).shape }),
).transform(toFields);

/** In a change, "market" is refused, since it would sell at once what a stop loss was to protect. */
const newPrice = words.refine((text) => text !== "market", "to keep the price, leave this out").pipe(price);

/** ChangeOrder's fields are understood too. */
function fromChangeFields(given: Record<string, unknown>, context: z.RefinementCtx) {
  const { trail_percent, ...rest } = given;
  const change = fromFields(
    Object.fromEntries(Object.entries(rest).filter(([, value]) => isGiven(value))),
    context,
  );
  if (change.price === "market" && !isGiven(given.price)) change.price = undefined;
  if (typeof change.price === "number") change.price = digits(change.price);
  if (!isGiven(trail_percent)) return change;
  if (isGiven(change.price))
    context.addIssue({ code: "custom", path: ["price"], message: "the call has both a price and a trail" });
  return { ...change, price: `trail ${digits(trail_percent)}` };
}

export const changeForm = inOneForm(
  fromChangeFields,
  z.strictObject({
    order_id: z.string().trim().max(100).describe("The open order's id"),
    size: size.optional().describe('New size: "12 shares" or "$90"'),
    price: newPrice.optional().describe('New price: "limit 45", "stop 38" or "trail 10%"'),
    take_profit: priceInput.optional().describe("On a buy"),
    stop_loss: priceInput.optional().describe("On a buy"),
    expires: expiresInput.optional().describe('"day", "never" or YYYY-MM-DD'),
  }),
).transform(toFields);

type Term =
  | "quantity"
  | "amount"
  | "limit_price"
  | "stop_price"
  | "trail_percent"
  | "take_profit"
  | "stop_loss"
  | "expires";
export type TermFields = { [Field in Term]?: string | undefined };

export interface OrderFields extends TermFields {
  symbol: string;
  rationale: string;
  at_price?: string | undefined;
}
