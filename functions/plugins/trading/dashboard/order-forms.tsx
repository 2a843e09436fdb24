import {
  announceChange,
  Dialog,
  type Fields,
  Form,
  FormButton,
  Icon,
  Loaded,
  tell,
  useDraft,
} from "bullpen-agency/dashboard";
import { useAccount, useDraftName } from "./account.tsx";
import { type Account, call, type Order, type Reply, useAction } from "./client.ts";
import { ChangeFields, changeOf, NEW_ORDER, NewOrderFields, newOrderOf, valuesOf } from "./order-fields.tsx";
import { costOf, isWaiting, latestOf, reasonOf, termsOf, tradeWords } from "./order-words.ts";
import { OrderReceipt, Times } from "./receipts.tsx";

export function NewOrder() {
  const account = useAccount();
  async function preview(fields: Fields) {
    const order = await call("PreviewOrder", { account, ...newOrderOf(fields) });
    if (order.status === "rejected") throw new Error(order.reason);
    return <Preview order={order} />;
  }
  return (
    <FormButton
      label={[<Icon name="plus" />, "New order"]}
      kind="primary"
      title="New order"
      submit="Place the order"
      scope={account}
      draft={useDraftName("order")}
      initial={NEW_ORDER}
      preview={preview}
      onSubmit={(fields, request_id) => call("PlaceOrder", { account, ...newOrderOf(fields), request_id })}
      result={(order) => <Outcome order={order} />}
    >
      {(fields) => <NewOrderFields fields={fields} />}
    </FormButton>
  );
}

const FORECASTS: Partial<Record<Order["status"], string>> = {
  filled: "It would fill now.",
  open: "It would wait to fill.",
  awaiting_approval: "Your rules would hold it until you approve it.",
};

function Preview({ order }: { order: Reply<"PreviewOrder"> }) {
  const { status, name, symbol } = order;
  return (
    <div class="preview">
      <p>
        <strong>{termsOf(order)}</strong> {name !== symbol && <span class="muted">{name}</span>}
      </p>
      <p>
        {FORECASTS[status]} {costOf(order)}
      </p>
      <p class="muted fine facts">
        <span>{latestOf(order) ?? reasonOf(order)?.replace("The order is accepted and open. ", "")}</span>
        <Times order={order} />
      </p>
    </div>
  );
}

const Outcome = ({ order }: { order: Order }) => (
  <ul class="receipts">
    <OrderReceipt order={order} facts={isWaiting(order) && <span>{reasonOf(order)}</span>} />
  </ul>
);

/** The id of the order whose dialog is open. */
const useChanging = () => useDraft<string>(useDraftName("changing"));

export function ChangeButton({ order }: { order: Order }) {
  const [, open] = useChanging();
  return (
    <button type="button" onClick={() => open(order.order_id)}>
      Change
    </button>
  );
}

/** The dialog belongs to the page and not to the order's row, so that it can say so if the order fills meanwhile. */
export function ChangeOrder({ account: { account, open_orders } }: { account: Account }) {
  const [id, open] = useChanging();
  if (!id) return null;
  const close = () => open(undefined);
  const order = open_orders.find(({ order_id }) => order_id === id);
  return (
    <Dialog title="Change the order" scope={account} onClose={close}>
      {order ? <ChangeForm order={order} onClose={close} /> : <Ended id={id} onClose={close} />}
    </Dialog>
  );
}

function ChangeForm({ order, onClose }: { order: Order; onClose(): void }) {
  async function change(fields: Fields, request_id: string) {
    const after = await call("ChangeOrder", { ...changeOf(order, fields), request_id });
    const now = after.trade ? `has filled. ${tradeWords(after.trade)}.` : `is now “${termsOf(after)}”.`;
    tell(`The order in “${after.account}” was changed, and ${now}`);
    onClose();
  }
  async function preview(fields: Fields) {
    try {
      return <Preview order={await call("PreviewChange", changeOf(order, fields))} />;
    } catch (error) {
      // If the order has just filled, its fill then takes the form's place.
      announceChange();
      throw error;
    }
  }
  return (
    <Form
      submit="Change the order"
      draft={`change ${order.order_id}`}
      values={valuesOf(order)}
      preview={preview}
      onSubmit={change}
      onClose={onClose}
    >
      {(fields) => (
        <>
          <p>
            <strong>{termsOf(order)}</strong>
          </p>
          <ChangeFields order={order} fields={fields} />
        </>
      )}
    </Form>
  );
}

function Ended({ id, onClose }: { id: string; onClose(): void }) {
  return (
    <div class="form">
      <p role="status">This order is no longer open.</p>
      <Loaded from={useAction("GetOrder", { order_id: id })}>{(order) => <Outcome order={order} />}</Loaded>
      <div class="row end">
        <button type="button" onClick={onClose}>
          Close
        </button>
      </div>
    </div>
  );
}
