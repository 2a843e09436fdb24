import {
  Check,
  Field,
  type Fields,
  FormButton,
  Icon,
  sentence,
  useScope,
  useSession,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import { call, type Schedule } from "./client.ts";

/** The last field of a cron expression, for each choice that needs only a time of day. */
const DAYS: Record<string, string> = { "Every weekday": "MON-FRI", "Every day": "*", "Every Monday": "MON" };
const ONCE = "Once";
const CUSTOM = "Cron expression";

/** Makes a schedule, or edits the one given. */
export function ScheduleButton({ schedule }: { schedule?: Schedule }) {
  const { agency } = useSession();
  const scope = useScope();
  const save = (fields: Fields, request_id: string) =>
    call("SetSchedule", {
      request_id,
      ...(schedule ? { schedule_id: schedule.schedule_id } : scope.field),
      name: fields("name") || undefined,
      recipient: fields("recipient"),
      message: fields("message"),
      time_zone: fields("time_zone"),
      ...Object.fromEntries(Object.keys(agency.conditions).map((name) => [name, fields(name) !== ""])),
      ...timingOf(fields),
    });
  return (
    <FormButton
      kind={schedule ? "small" : "primary"}
      label={schedule ? "Edit" : [<Icon name="plus" />, "New schedule"]}
      title={schedule ? "Edit the schedule" : "New schedule"}
      submit="Save the schedule"
      initial={Object.fromEntries(
        Object.keys(agency.conditions).map((name) => [name, schedule && Reflect.get(schedule, name)]),
      )}
      onSubmit={save}
    >
      <div class="fields">
        <Field label="Name">
          <input
            name="name"
            maxLength={60}
            defaultValue={schedule?.name}
            placeholder="Morning review"
            autocomplete="off"
          />
        </Field>
        <Recipient first={schedule?.recipient ?? agency.entry} />
      </div>
      <Field label="Message">
        <textarea name="message" rows={3} maxLength={3000} defaultValue={schedule?.message} required />
      </Field>
      <Timing schedule={schedule} />
      {Object.entries(agency.conditions).map(([name, words]) => (
        <Check key={name} name={name}>
          {sentence(words)}
        </Check>
      ))}
    </FormButton>
  );
}

function Recipient({ first }: { first: string }) {
  const [recipient, setRecipient] = useState(first);
  return (
    <Field label="Agent">
      <select
        name="recipient"
        value={recipient}
        onChange={(event) => setRecipient(event.currentTarget.value)}
      >
        {useSession().agency.recipients.map((name) => (
          <option key={name}>{name}</option>
        ))}
      </select>
    </Field>
  );
}

function timingOf(fields: Fields): { cron: string } | { once_at: string } {
  if (fields("repeat") === ONCE) return { once_at: fields("once_at") };
  if (fields("repeat") === CUSTOM) return { cron: fields("cron") };
  const [hour, minute] = fields("time").split(":").map(Number);
  return { cron: `${minute} ${hour} * * ${DAYS[fields("repeat")]}` };
}

function Timing({ schedule }: { schedule: Schedule | undefined }) {
  const cron = schedule?.cron ?? "45 9 * * MON-FRI";
  const [, minute = "45", hour = "9", days] = /^(\d+) (\d+) \* \* (\S+)$/.exec(cron) ?? [];
  const [repeat, setRepeat] = useState(
    schedule?.once_at ? ONCE : (Object.keys(DAYS).find((name) => DAYS[name] === days) ?? CUSTOM),
  );
  return (
    <div class="fields">
      <Field label="Repeat">
        <select name="repeat" value={repeat} onChange={(event) => setRepeat(event.currentTarget.value)}>
          {[...Object.keys(DAYS), ONCE, CUSTOM].map((choice) => (
            <option key={choice}>{choice}</option>
          ))}
        </select>
      </Field>
      {repeat === ONCE && (
        <Field label="On">
          <input name="once_at" type="datetime-local" defaultValue={schedule?.once_at ?? ""} required />
        </Field>
      )}
      {repeat === CUSTOM && (
        <Field label="Expression" hint="Minute, hour, day, month, weekday.">
          <input name="cron" defaultValue={cron} required />
        </Field>
      )}
      {repeat in DAYS && (
        <Field label="At">
          <input
            name="time"
            type="time"
            defaultValue={`${hour.padStart(2, "0")}:${minute.padStart(2, "0")}`}
            required
          />
        </Field>
      )}
      <Field label="Time zone">
        <input
          name="time_zone"
          list="zones"
          defaultValue={schedule?.time_zone ?? Intl.DateTimeFormat().resolvedOptions().timeZone}
          required
        />
        <datalist id="zones">
          {Intl.supportedValuesOf("timeZone").map((zone) => (
            <option key={zone} value={zone} />
          ))}
        </datalist>
      </Field>
    </div>
  );
}
