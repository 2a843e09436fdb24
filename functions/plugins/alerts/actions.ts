import { type ActionContext, type Agency, defineAction, firstWords, paging, z } from "../../lib.ts";
import { isRevoked } from "../keys/index.ts";
import { marketService, symbolInput, toSymbol } from "../market/index.ts";
import { KEY_REVOKED, messageField, recipientField } from "../schedules/index.ts";
import { pageWithin, readTaskFields, taskFields } from "../tasks/index.ts";
import { deliver } from "./firing.ts";
import { levelInput, percentInput } from "./inputs.ts";
import { type Alert, alertRecords } from "./records.ts";
import { alertReceipts, deletion, invalid, prepareAlert, refuseGuest, whyUnsent } from "./setting.ts";
import { alertView, viewAlert } from "./view.ts";

const PAGE = 50;
const LISTED_MESSAGE_LENGTH = 300;

const request_id = z
  .string()
  .max(200)
  .optional()
  .describe("Any unique text. A repeat with it changes nothing.");
const direction = z.enum(["up", "down"]).optional();
const warning = z.string().optional().describe("Why the user would not be told. Pass it on.");

/** The hosted first agent pays for every word on every call, so it gets a shorter form. */
const setAlertTool = (agency: Agency) => ({
  description: "Tell the user when a price is reached. Give one of above, below and change_percent.",
  checksAuthority: true,
  input: z.looseObject({
    symbol: z.string().describe("The ticker"),
    above: levelInput.optional().describe("A price to rise to"),
    below: levelInput.optional().describe("A price to fall to"),
    change_percent: percentInput.optional().describe("A move from now; 5 is 5%"),
    direction: direction.describe("Of that move; else either"),
    recipient: recipientField(agency).describe("Only if an agent is to act then"),
    message: z.string().optional().describe("That agent's task"),
    ...(agency.authority && { allow: z.looseObject({}).optional().describe("As in SendMessage") }),
  }),
});

const setAlertInput = (agency: Agency) =>
  z.object(
    taskFields(agency, {
      symbol: symbolInput.describe("A ticker, such as KO or BTC-USD."),
      above: levelInput.optional().describe("Fires when the price is at or above this, in dollars."),
      below: levelInput.optional().describe("Fires when the price is at or below this, in dollars."),
      change_percent: percentInput
        .optional()
        .describe("Fires on a move from the price now. 5 is 5% in either direction, and -5 only a fall."),
      direction: direction.describe("Limits change_percent to a rise or a fall."),
      recipient: recipientField(agency).describe(
        "An agent to act when it fires. Leave it out to only notify.",
      ),
      message: messageField.describe("The recipient's whole task. Without a recipient, a note for the user."),
      request_id,
    }),
  );

/** An alert either gives an agent a task, or adds a note to its notice. */
async function purposeOf(
  agency: Agency,
  given: z.infer<ReturnType<typeof setAlertInput>>,
  context: ActionContext,
) {
  const { recipient, message } = given;
  const fields = await readTaskFields(agency, given, context);
  if (recipient && !message) throw invalid(`message: say what ${recipient} is to do when the alert fires.`);
  if (recipient && message) return { errand: { recipient, message, ...fields } };
  if (Object.keys(fields.allow ?? {}).length > 0)
    throw invalid("allow: give a recipient too, since an alert without one only notifies.");
  return { note: message };
}

function nextStep({ fired, errand, miss }: Alert): string {
  if (errand && miss)
    return `Tell the user that it fired at once, and why ${errand.recipient} did not get its task.`;
  const effect = errand ? `gives ${errand.recipient} its task` : "notifies the user, and no agent acts";
  return fired
    ? `Tell the user that the price has already reached this level, so the alert has fired and is over. It ${effect}.`
    : `Tell the user the condition in when. The alert then fires once: it ${effect}.`;
}

const setAlert = (agency: Agency) =>
  defineAction({
    name: "SetAlert",
    description:
      "Watch a price, even with the chat closed, and notify the user once when it is reached. Give one of above, below and change_percent. With recipient and message, that agent gets a task instead. An alert that is already true fires at once.",
    audience: "chat",
    writes: true,
    consequential: true,
    asTool: setAlertTool(agency),
    hints: { destructive: false, idempotent: true, openWorld: true },
    input: setAlertInput(agency),
    output: alertView(agency).extend({ warning, next: z.string().describe("What to do now.") }),
    async handler(given, context) {
      const { caller, store, engine } = context;
      const { owner, keyId } = caller;
      let alert = await context.once(async (id) => {
        const purpose = await purposeOf(agency, given, context);
        return prepareAlert(context, { ...given, ...purpose, id, owner, keyId });
      }, alertReceipts);
      if (alert.dueAt !== undefined) {
        await deliver({ agency, engine, platform: context }, alert);
        alert = (await store.get(alertRecords, alert.id)) ?? alert;
      }
      const warning = await whyUnsent(store, owner, alert.errand !== undefined);
      const next = [warning && `Warn the user: ${warning}`, nextStep(alert)].filter(Boolean).join(" ");
      return { ...(await viewAlert(agency, alert, store)), warning, next };
    },
  });

/** What stands in the way of waiting alerts, by their ids. */
async function problemsOf(
  alerts: readonly Alert[],
  { store, use }: ActionContext,
): Promise<Map<string, string>> {
  const waiting = alerts.filter(({ fired }) => !fired);
  const problems = new Map<string, string>();
  for (const [keyId, ofKey] of Map.groupBy(
    waiting.filter(({ errand }) => errand),
    ({ keyId }) => keyId,
  )) {
    if (!(await isRevoked(store, keyId))) continue;
    for (const { id } of ofKey)
      problems.set(id, `${KEY_REVOKED.reason} Set it again, or it will give no task.`);
  }
  const { kind } = use(marketService);
  for (const { id, market } of waiting) {
    if (market !== kind)
      problems.set(id, `It was set on the market "${market}", and is not checked on "${kind}".`);
  }
  return problems;
}

const listAlerts = (agency: Agency) =>
  defineAction({
    name: "ListAlerts",
    description:
      "List the user's price alerts, newest first: those that wait, and those that fired in the last 90 days.",
    audience: "chat",
    writes: false,
    asTool: { description: "List the price alerts." },
    input: z.object({
      symbol: symbolInput.optional().describe("Only this ticker's."),
      cursor: paging.cursor,
    }),
    output: z.object({ alerts: z.array(alertView(agency)), warning, next_cursor: paging.next_cursor }),
    async handler({ symbol, cursor }, context) {
      const { caller, store, room } = context;
      refuseGuest(caller.owner);
      const index = symbol ? "ownerSymbol" : "owner";
      const prefix = symbol ? [caller.owner, toSymbol(symbol) ?? symbol] : [caller.owner];
      // A long `allow` can make a full page too long for a chat.
      return pageWithin(room, PAGE, async (limit) => {
        const page = await store.query(alertRecords, index, { prefix, descending: true, limit, cursor });
        const problems = await problemsOf(page.records, context);
        const views = await Promise.all(page.records.map((alert) => viewAlert(agency, alert, store)));
        const alerts = views.map((whole) => {
          const { message, problem = problems.get(whole.alert_id), ...view } = whole;
          return { ...view, message: message && firstWords(message, LISTED_MESSAGE_LENGTH), problem };
        });
        const waiting = page.records.filter(({ fired }) => !fired);
        let warning: string | undefined;
        for (const givesTask of new Set(waiting.map(({ errand }) => errand !== undefined)))
          warning ??= await whyUnsent(store, caller.owner, givesTask);
        return { alerts, warning, next_cursor: page.cursor };
      });
    },
  });

const deleteAlert = defineAction({
  name: "DeleteAlert",
  description: "Delete a price alert. A task that it has already started goes on unless CancelTask stops it.",
  audience: "chat",
  writes: true,
  hints: { idempotent: true },
  asTool: { description: "Delete a price alert." },
  input: z.object({ alert_id: z.string().trim().max(200).describe("From ListAlerts."), request_id }),
  output: z.object({
    alert_id: z.string(),
    deleted: z.boolean(),
    had_fired: z.boolean(),
    task_id: z.string().optional(),
  }),
  async handler({ alert_id }, { caller, once }) {
    refuseGuest(caller.owner);
    const { fired, taskId } = await once(() => deletion(caller.owner, alert_id));
    return { alert_id, deleted: true, had_fired: fired !== undefined, task_id: taskId };
  },
});

export const alertActions = (agency: Agency) => [setAlert(agency), listAlerts(agency), deleteAlert];
