// An order's terms as fields, and those fields as an action's input.
import { Check, Dollars, type Fields, Input, Select, TextArea, useField } from "bullpen-agency/dashboard";
import { useLayoutEffect } from "preact/hooks";
import type { Order } from "./client.ts";
import { ANY_NUMBER, typed } from "./numbers.ts";

const PRICES = {
  limit_price: ["Limit price ($)", "The worst price to accept, with the spread."],
  stop_price: ["Stop price ($)", "It trades once the market reaches this."],
  trail_percent: ["Trail by (%)", "It sells once the price falls this far from its highest."],
  take_profit: ["Take profit at ($)", "Sell if the price rises to this."],
  stop_loss: ["Stop loss at ($)", "Sell if the price falls to this."],
} as const;
type PriceName = keyof typeof PRICES;
const EXITS = ["take_profit", "stop_loss"] as const;

const Price = ({ name, required }: { name: PriceName; required?: boolean }) => (
  <Input name={name} label={PRICES[name][0]} hint={PRICES[name][1]} required={required} {...ANY_NUMBER} />
);

const Size = ({ unit }: { unit: string }) =>
  unit === "amount" ? (
    <Dollars name="amount" label="Amount ($)" required />
  ) : (
    <Input name="quantity" label="Quantity" required {...ANY_NUMBER} />
  );

function Expiry({ fields, keeps }: { fields: Fields; keeps?: boolean }) {
  const options = [
    ["never", "Until I cancel it"],
    ["day", "For one trading day"],
    ["date", "Through a date"],
  ] as const;
  return (
    <>
      <Select name="lasts" label="It stays open" options={keeps ? [["", "As it is"], ...options] : options} />
      {fields("lasts") === "date" && <Input name="expires" type="date" label="Last day" required />}
    </>
  );
}

const expiryOf = (fields: Fields) =>
  fields("lasts") === "date" ? fields("expires") : fields("lasts") || undefined;

export const Rationale = () => <TextArea name="rationale" label="Why (optional)" rows={2} maxLength={2000} />;

export const rationaleOf = (fields: Fields) => fields("rationale") || "Placed in the dashboard.";

export const NEW_ORDER = { side: "buy", unit: "quantity", kind: "", lasts: "never" };

/** A buy has no "all" and no trailing stop, so those choices fall back when the side changes. */
function choicesOf(fields: Fields) {
  const sells = fields("side") === "sell";
  const unit = fields("unit") === "all" && !sells ? "quantity" : fields("unit");
  const kind = fields("kind") === "trail_percent" && !sells ? "" : (fields("kind") as PriceName | "");
  return { sells, unit, kind, exits: !sells && fields.checked("has_exits") ? EXITS : [] };
}

export function NewOrderFields({ fields }: { fields: Fields }) {
  const { sells, unit, kind, exits } = choicesOf(fields);
  const [, setUnit] = useField("unit");
  const [, setKind] = useField("kind");
  useLayoutEffect(() => {
    setUnit(unit);
    setKind(kind);
  }, [sells]);
  const forSale = (option: [string, string]) => (sells ? [option] : []);
  return (
    <>
      <div class="fields pairs">
        <Select
          name="side"
          label="Side"
          options={[
            ["buy", "Buy"],
            ["sell", "Sell"],
          ]}
        />
        <Input name="symbol" label="Symbol" placeholder="AAPL or BTC-USD" maxLength={80} required />
        <Select
          name="unit"
          label="Size in"
          options={[["quantity", "Shares"], ["amount", "Dollars"], ...forSale(["all", "All that I hold"])]}
        />
        {unit === "all" ? <div /> : <Size unit={unit} />}
        <Select
          name="kind"
          label="Kind"
          options={[
            ["", "Market"],
            ["limit_price", "Limit"],
            ["stop_price", "Stop"],
            ...forSale(["trail_percent", "Trailing stop"]),
          ]}
        />
        {kind && <Price name={kind} required />}
        <Expiry fields={fields} />
      </div>
      {!sells && <Check name="has_exits">Add a take-profit or a stop loss (a bracket)</Check>}
      {exits.length > 0 && (
        <div class="fields pairs">
          {exits.map((name) => (
            <Price key={name} name={name} />
          ))}
        </div>
      )}
      <Rationale />
    </>
  );
}

/** Only the fields on show count, since a hidden one keeps what was typed into it. */
export function newOrderOf(fields: Fields) {
  const { sells, unit, kind, exits } = choicesOf(fields);
  const named = [unit, kind, ...exits].filter((name) => name && fields(name));
  return {
    side: sells ? "sell" : "buy",
    symbol: fields("symbol"),
    ...(unit === "all" && { quantity: "all" }),
    ...Object.fromEntries(named.map((name) => [name, fields(name)])),
    expires: expiryOf(fields),
    rationale: rationaleOf(fields),
  };
}

/** The terms of an open order that can change. A trailing stop's price moves by itself. */
function termsToChange(order: Order) {
  const kind = (["trail_percent", "limit_price", "stop_price"] as const)
    .filter((name) => order[name])
    .slice(0, 1);
  return {
    unit: order.amount ? "amount" : "quantity",
    prices: [...kind, ...(order.side === "buy" ? EXITS : [])],
  } as const;
}

export function valuesOf(order: Order) {
  const { unit, prices } = termsToChange(order);
  return Object.fromEntries([unit, ...prices].map((name) => [name, typed(order[name])]));
}

export function ChangeFields({ order, fields }: { order: Order; fields: Fields }) {
  const { unit, prices } = termsToChange(order);
  return (
    <div class="fields pairs">
      <Size unit={unit} />
      {prices.map((name) => (
        <Price key={name} name={name} required={order[name] !== undefined} />
      ))}
      <Expiry fields={fields} keeps />
    </div>
  );
}

export function changeOf(order: Order, fields: Fields) {
  const changed = Object.keys(valuesOf(order)).map(
    (name) => [name, fields.changed(name) || undefined] as const,
  );
  return { order_id: order.order_id, ...Object.fromEntries(changed), expires: expiryOf(fields) };
}
