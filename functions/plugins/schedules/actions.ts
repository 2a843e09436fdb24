import {
  type ActionContext,
  type Agency,
  allOf,
  BullpenError,
  type Condition,
  defineAction,
  isoTime,
  type Receipt,
  z,
} from "../../lib.ts";
import { namedScope, readTaskFields, taskFields } from "../tasks/index.ts";
import { clearAllow, findSchedule, listSchedules, saveSchedule } from "./edits.ts";
import { messageField, recipientField } from "./errands.ts";
import { type Schedule, scheduleRecords } from "./records.ts";
import { scheduleView, viewSchedule } from "./view.ts";

const scheduleId = z.string().max(200);

const timingFields = {
  cron: z
    .string()
    .max(100)
    .overwrite((cron) => cron.trim().toUpperCase().replace(/\s+/g, " "))
    .optional()
    .describe(
      'To repeat: "minute hour day-of-month month day-of-week", on the clock of time_zone; never convert to UTC. Weekdays at 09:45: "45 9 * * MON-FRI". Every half hour: "*/30 * * * *". First Monday of the month: "0 10 * * MON#1". Last day of the month: "0 18 L * *". Runs must be 5 minutes or more apart.',
    ),
  once_at: z
    .string()
    .overwrite((time) => time.trim().replace(/^(.{10})[T ](\d\d:\d\d)(:00)?$/, "$1T$2"))
    .refine(
      (time) => time === "" || z.iso.datetime().safeParse(`${time}:00Z`).success,
      "give a date and time on the clock of time_zone, with no offset, such as 2030-03-05T09:45",
    )
    .optional()
    .describe("In place of cron, to run once: YYYY-MM-DDTHH:MM on the clock of time_zone."),
  time_zone: z
    .string()
    .trim()
    .max(60)
    .optional()
    .describe("Such as America/New_York or Europe/Berlin. If the user's words do not settle it, ask."),
};

/** A shared key's users are strangers to its owner, and a schedule would spend on after they had left. */
function ownerOf({ caller }: ActionContext): string {
  if (caller.role !== "guest") return caller.owner;
  throw new BullpenError("not_allowed", "Schedules need a personal key, and this one is shared.");
}

function scheduleReceipts({ id, name, status }: Schedule): Receipt[] {
  return [{ kind: "schedule", id, data: { schedule_id: id, name, status } }];
}

function conditionFields(agency: Agency, describe: (condition: Condition) => string): object {
  const fields = Object.entries(allOf(agency, "conditions")).map(([name, one]) => [
    name,
    z.boolean().optional().describe(describe(one)),
  ]);
  return Object.fromEntries(fields);
}

/** The hosted first agent pays for every word on every call, so it gets a shorter form. */
const setScheduleTool = (agency: Agency) => ({
  description:
    "Have an agent get a message at set times. To change a schedule, give its schedule_id and what changes.",
  input: z.looseObject({
    recipient: recipientField(agency).describe("The agent"),
    message: z.string().optional().describe("The task for one run, without the timing"),
    cron: z
      .string()
      .optional()
      .describe(
        'To repeat; minute first, then hour. Fridays at 8:00 is "0 8 * * FRI", and daily at 16:30 is "30 16 * * *"',
      ),
    time_zone: z.string().optional().describe("Such as Europe/Berlin. Ask if it is not clear"),
    once_at: z.string().optional().describe("In place of cron: YYYY-MM-DDTHH:MM"),
    ...(agency.authority && { allow: z.looseObject({}).optional().describe("As in SendMessage") }),
    ...conditionFields(agency, ({ words }) => `Runs ${words}`),
    name: z.string().optional().describe("A few words"),
    paused: z.boolean().optional().describe("True holds it back"),
    schedule_id: z.string().optional().describe("Only to change one: its id from ListSchedules"),
  }),
});

function setSchedule(agency: Agency) {
  const conditions = allOf(agency, "conditions");
  return defineAction({
    name: "SetSchedule",
    description:
      "Have an agent get a message at set times, even with the chat closed. A new schedule needs recipient, message, time_zone, and cron or once_at. To change, pause or resume one, give its schedule_id and only what changes. Read next_runs back to the user.",
    audience: "chat",
    writes: true,
    consequential: true,
    asTool: setScheduleTool(agency),
    hints: { idempotent: true, openWorld: true },
    input: z.object(
      taskFields(agency, {
        schedule_id: scheduleId.optional().describe("From ListSchedules. Leave it out for a new schedule."),
        name: z.string().trim().max(60).optional().describe("A few words, for lists and notifications."),
        recipient: recipientField(agency).describe("The agent who gets the message."),
        message: messageField.describe(
          "The whole task for one run, without the timing. The agent cannot see the chat.",
        ),
        ...timingFields,
        ...conditionFields(agency, ({ description }) => description),
        paused: z.boolean().optional().describe("True holds it back until it is set to false."),
        request_id: z
          .string()
          .max(200)
          .optional()
          .describe("Any unique text. A repeat with it changes nothing."),
      }),
    ),
    output: scheduleView(agency).extend({ next: z.string().describe("What to do now.") }),
    async handler(given, context) {
      const owner = ownerOf(context);
      const schedule = await context.once(async (newId) => {
        const fields = await readTaskFields(agency, given, context);
        const scope = given.schedule_id ? await namedScope(agency, given, context) : fields.scope;
        const switches = Object.keys(conditions).map((name) => [name, Reflect.get(given, name)]);
        const edit = { ...given, ...fields, scope, conditions: Object.fromEntries(switches) };
        const editor = { owner, keyId: context.caller.keyId, newId, now: context.clock.now(), conditions };
        return { lock: `schedules ${owner}`, commit: (tx) => saveSchedule(tx, edit, editor) };
      }, scheduleReceipts);
      const view = await viewSchedule(agency, schedule, context.store);
      const next = schedule.next
        ? `It is set. Answer now, with the local times in next_runs (${view.time_zone}). Only if they are wrong, call SetSchedule with this schedule_id.`
        : "Tell the user that it will not run until it is resumed.";
      return { ...view, next };
    },
  });
}

const listSchedulesAction = (agency: Agency) =>
  defineAction({
    name: "ListSchedules",
    description:
      "List the user's schedules, each with its next runs and how its last run went. GetResponse with a last_task_id gives that run's answer.",
    audience: "chat",
    writes: false,
    asTool: { description: "List the schedules." },
    input: z.object({}),
    output: z.object({ schedules: z.array(scheduleView(agency)), now: z.string() }),
    async handler(_, context) {
      const { store, clock } = context;
      const owned = await listSchedules(store, ownerOf(context));
      const views = await Promise.all(owned.map((schedule) => viewSchedule(agency, schedule, store)));
      return { schedules: views, now: isoTime(clock.now()) };
    },
  });

const deleteSchedule = defineAction({
  name: "DeleteSchedule",
  description:
    "Delete a schedule for good. Its past tasks stay, and a run that is under way goes on unless CancelTask stops it. To pause it instead, use SetSchedule.",
  audience: "chat",
  writes: true,
  hints: { idempotent: true },
  asTool: { description: "Delete a schedule." },
  input: z.object({ schedule_id: scheduleId.describe("From ListSchedules.") }),
  output: z.object({
    schedule_id: z.string(),
    name: z.string(),
    last_task_id: z.string().nullable(),
    deleted: z.boolean(),
  }),
  handler({ schedule_id }, context) {
    const owner = ownerOf(context);
    return context.once(() => ({
      async commit(tx) {
        const { name, lastTaskId } = await findSchedule(tx, owner, schedule_id);
        tx.delete(scheduleRecords, schedule_id);
        return { schedule_id, name, last_task_id: lastTaskId, deleted: true };
      },
    }));
  },
});

/** SetSchedule cannot do this, because it takes a null `allow` as no change, and models send such nulls. */
const clearScheduleAllow = (agency: Agency) =>
  defineAction({
    name: "ClearScheduleAllow",
    description: "Remove a schedule's allow, so that its runs have the limits of a task without one.",
    audience: "owner",
    writes: true,
    input: z.object({ schedule_id: scheduleId }),
    output: scheduleView(agency),
    async handler({ schedule_id }, { caller: { owner, keyId }, once, store }) {
      const schedule = await once(() => ({ commit: (tx) => clearAllow(tx, owner, keyId, schedule_id) }));
      return viewSchedule(agency, schedule, store);
    },
  });

export const scheduleActions = (agency: Agency) => [
  setSchedule(agency),
  listSchedulesAction(agency),
  deleteSchedule,
  ...(agency.authority ? [clearScheduleAllow(agency)] : []),
];
