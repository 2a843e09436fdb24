// What an order, a change or an import would do. Each is tried by the real rules, on books that are never saved.
// Each refuses unknown fields as its write does, or a misspelt limit would preview an order at market.
import { defineAction } from "../../../lib.ts";
import { accountsService } from "../accounts/service.ts";
import { changeOf, requestOf } from "../agents/changes.ts";
import { importPositions, importView } from "../import/import.ts";
import { changeOrder, waitingOrder } from "../orders/change.ts";
import { placeOrder } from "../orders/place.ts";
import { estimatedOrderView, viewEstimatedOrder } from "../views/estimates.ts";
import { changeInput, importInput, orderInput } from "./chat.ts";
import { accountOf, ownerRead } from "./shared.ts";

const previewView = estimatedOrderView.omit({ order_id: true, trade: true, exit_order_ids: true });

const previewOrder = defineAction({
  ...ownerRead,
  name: "PreviewOrder",
  description:
    "The status that PlaceOrder would give this order now, and what it would come to. Nothing is placed.",
  input: orderInput.strict(),
  output: previewView,
  async handler(input, context) {
    const request = await requestOf(context, input);
    const needs = { valuation: true, symbols: [request.symbol] };
    const { books, facts } = await context.use(accountsService).trial(accountOf(input, context), needs);
    const order = placeOrder(books, "preview", request, facts);
    return viewEstimatedOrder(order, { account: books.account, facts });
  },
});

const previewChange = defineAction({
  ...ownerRead,
  name: "PreviewChange",
  description: "The order as ChangeOrder would leave it, and what it would come to. Nothing is changed.",
  input: changeInput.strict(),
  output: previewView,
  async handler(input, context) {
    const accounts = context.use(accountsService);
    const known = await accounts.findOrder(context.caller.owner, input.order_id);
    const needs = { valuation: true, symbols: [known.symbol] };
    const { books, facts } = await accounts.trial({ owner: known.owner, id: known.accountId }, needs);
    const order = waitingOrder(books.account, known.id);
    changeOrder(books, order, changeOf(known, input), facts);
    return viewEstimatedOrder(order, { account: books.account, facts });
  },
});

const previewImport = defineAction({
  ...ownerRead,
  name: "PreviewImport",
  description: "What ImportPositions would reply now. No account is opened.",
  input: importInput.strict(),
  output: importView,
  async handler({ csv, account: name }, { use, caller, newId }) {
    const asked = { owner: caller.owner, name, key: newId(), csv };
    return (await importPositions(use(accountsService), asked)).preview();
  },
});

export const previewActions = [previewOrder, previewChange, previewImport];
