import {
  dollars,
  type Fields,
  FormButton,
  Icon,
  Input,
  percent,
  plainly,
  price,
  useField,
} from "bullpen-agency/dashboard";
import { useMemo } from "preact/hooks";
import { useDraftName } from "./account.tsx";
import { type Account, call, type Order, type Reply } from "./client.ts";
import { FigureTable } from "./figure-table.tsx";
import { ANY_NUMBER, MAX_TARGETS, scaled } from "./numbers.ts";
import { Rationale, rationaleOf } from "./order-fields.tsx";
import { reasonOf, roughCount } from "./order-words.ts";
import { byPlan, OrderReceipt, PlanReceipt } from "./receipts.tsx";

const rowsOf = (fields: Fields) => Array.from({ length: Number(fields("rows")) }, (_, index) => index);

function inputOf(fields: Fields) {
  const targets = rowsOf(fields)
    .filter((row) => fields(`symbol${row}`))
    .map((row) => ({ symbol: fields(`symbol${row}`), weight: scaled(Number(fields(`weight${row}`)), -2) }));
  return { targets, rationale: rationaleOf(fields) };
}

export function Rebalance({
  account: { account, holdings },
  kind = "small",
}: {
  account: Account;
  kind?: string;
}) {
  async function preview(fields: Fields) {
    const input = inputOf(fields);
    const total = totalOf(fields);
    if (total > 1.0005) throw new Error(`The weights add up to ${percent(total)}, and the most is 100%.`);
    return <Preview plan={await call("Rebalance", { account, ...input, preview: true })} />;
  }
  return (
    <FormButton
      label="Rebalance"
      kind={kind}
      title="Rebalance"
      submit="Place the orders"
      scope={account}
      draft={useDraftName("rebalance")}
      initial={useStartingWeights(holdings)}
      preview={preview}
      onSubmit={(fields, request_id) => call("Rebalance", { account, ...inputOf(fields), request_id })}
      result={(plan) => <Outcome plan={plan} />}
    >
      {(fields) => (
        <>
          <p class="muted">
            Give each holding its share of the account. One that has 0, or is not listed, is sold.
          </p>
          <Targets fields={fields} />
          <Rationale />
        </>
      )}
    </FormButton>
  );
}

/** The present weights. They stand still until the holdings change, or each new price would undo the preview. */
function useStartingWeights(holdings: Account["holdings"]) {
  const held = holdings.map(({ symbol, quantity }) => `${symbol} ${quantity}`).join();
  return useMemo(() => {
    const rows = holdings.toSorted((a, b) => b.weight - a.weight).slice(0, MAX_TARGETS);
    const cells = rows.flatMap(({ symbol, weight }, row) => [
      [`symbol${row}`, symbol],
      [`weight${row}`, Math.floor(scaled(weight, 4)) / 100],
    ]);
    return { rows: Math.max(2, rows.length), ...Object.fromEntries(cells) };
  }, [held]);
}

const totalOf = (fields: Fields) => inputOf(fields).targets.reduce((sum, { weight }) => sum + weight, 0);

function Targets({ fields }: { fields: Fields }) {
  const [rows, setRows] = useField("rows");
  const cash = 1 - totalOf(fields);
  return (
    <div class="targets">
      <input type="hidden" name="rows" value={rows} />
      {rowsOf(fields).map((row) => (
        <div key={row} class="fields pairs">
          <Input
            name={`symbol${row}`}
            label={`Symbol ${row + 1}`}
            maxLength={80}
            required={Number(fields(`weight${row}`)) > 0}
          />
          <Input
            name={`weight${row}`}
            label={`Weight ${row + 1} (%)`}
            max="100"
            required={fields(`symbol${row}`) !== ""}
            {...ANY_NUMBER}
          />
        </div>
      ))}
      <div class="heading">
        <button
          type="button"
          class="small"
          disabled={Number(rows) >= MAX_TARGETS}
          onClick={() => setRows(String(Number(rows) + 1))}
        >
          <Icon name="plus" />
          Add a symbol
        </button>
        <span class={cash < -0.0005 ? "down" : "muted"}>
          {cash < -0.0005 ? `${percent(-cash)} too much` : `${percent(Math.max(0, cash))} stays in cash`}
        </span>
      </div>
    </div>
  );
}

type Plan = { plan: Reply<"Rebalance"> };

function Preview({ plan: { orders, reason = "" } }: Plan) {
  const rows = orders.map(({ side, symbol, estimate }) => [
    `${side === "buy" ? "Buy" : "Sell"} ${symbol}`,
    ...(estimate ? [roughCount(estimate.quantity), price(estimate.price), dollars(estimate.total)] : []),
  ]);
  return (
    <div class="preview">
      <p>{plainly(reason)}</p>
      <FigureTable label="Orders to place" headings={["Order", "Quantity", "Price", "Total"]} rows={rows} />
    </div>
  );
}

function Outcome({ plan }: Plan) {
  if (plan.orders.length === 0) return <p>{reasonOf(plan)}</p>;
  return (
    <ul class="receipts">
      {byPlan(plan.orders as Order[]).map((orders) =>
        orders[0].trade ? (
          orders.map((order) => <OrderReceipt key={order.order_id} order={order} />)
        ) : (
          <PlanReceipt key={orders[0].order_id} orders={orders} />
        ),
      )}
    </ul>
  );
}
