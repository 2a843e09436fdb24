import {
  type Agency,
  BullpenError,
  defineTool,
  type Hooks,
  inOneForm,
  mapEffect,
  report,
  z,
} from "../../lib.ts";
import { symbolInput } from "../market/index.ts";
import { levelInput, percentInput } from "./inputs.ts";
import { alertReceipts, type Condition, prepareAlert, whyUnsent } from "./setting.ts";
import { summaryOf } from "./view.ts";

const LEVEL = /^(above|below) ([^%]+)$/;
const MOVE = /^(up|down|moves?) (?:by )?(.+%)$/;

/** The condition is one required argument, because a model that is offered three gives none or all. */
const when = z
  .string()
  .trim()
  .toLowerCase()
  .max(100)
  .transform((text, context): Condition => {
    const [[, side, level], [, way, percent]] = [LEVEL.exec(text) ?? [], MOVE.exec(text) ?? []];
    const { data: number } = side ? levelInput.safeParse(level) : percentInput.safeParse(percent);
    if (number === undefined) context.addIssue(`"${text}" is neither a price with its side nor a move in %`);
    if (side) return { [side]: number };
    return { change_percent: number, direction: way === "up" || way === "down" ? way : undefined };
  });

/** SetAlert's fields are understood too, so that a model can use whichever it has seen. */
function fromFields({ above, below, change_percent, direction, ...call }: Record<string, unknown>) {
  const move = change_percent && `${direction ?? "moves"} ${String(change_percent).replace("%", "")}%`;
  const forms = [call.when, above && `above ${above}`, below && `below ${below}`, move].filter(Boolean);
  return { ...call, ...(!move && direction ? { direction } : {}), when: forms.join(" and ") || undefined };
}

const setAlert = defineTool({
  name: "set_alert",
  description: "Tell the user when a price is reached. It never trades.",
  input: inOneForm(
    fromFields,
    z.strictObject({
      symbol: symbolInput.describe("The ticker"),
      when: when.describe('A price as "above 80" or "below 55", or a move from now as "up 4%" or "down 7%"'),
    }),
  ),
  async prepare({ symbol, when }, context) {
    const { key: id, owner, task, store } = context;
    if (!task) throw new BullpenError("not_allowed", "Outside a task, use the action SetAlert.");
    const effect = await prepareAlert(context, { id, owner, keyId: task.keyId, symbol, ...when });
    const warning = await whyUnsent(store, owner, false);
    return mapEffect(effect, (alert) => {
      const { alert_id, created_at, fired_at, ...shown } = summaryOf(alert);
      const note = alert.fired && "The price is already there, so it fired at once.";
      return report({ ...shown, note, warning }, { receipts: alertReceipts(alert) });
    });
  },
});

export const alertTools = [setAlert];

/** What an `allow` does not grant is rejected, and none grants an alert. */
export const refuseUnderAllow = ({ authority }: Agency): Hooks => ({
  beforeTool({ name }, { task }) {
    if (![setAlert.name, "SetAlert"].includes(name) || task.authority === null) return;
    if (authority?.hasAllow?.(task.authority) === false) return;
    throw new BullpenError(
      "not_allowed",
      "This task has an allow, so it may not set an alert. Do not try again. The user can ask for it in a message of its own, or call SetAlert.",
    );
  },
});
