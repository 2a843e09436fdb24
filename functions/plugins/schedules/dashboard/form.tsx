import {
  Check,
  type Fields,
  FormButton,
  Icon,
  Input,
  moment,
  Select,
  sentence,
  TextArea,
  tell,
  useAllow,
  useScope,
  useSession,
} from "bullpen-agency/dashboard";
import { call, isNamed, type Schedule } from "./client.ts";
import { isTimingChanged, Timing, timingOf, timingValues } from "./timing.tsx";

/** What a new schedule's form and a saved one's have in common. */
function useScheduleForm(schedule?: Schedule) {
  const { agency } = useSession();
  const scope = useScope();
  const allow = useAllow(schedule);
  const conditions = Object.keys(agency.conditions);
  const scopeName = schedule ? scope.of(schedule) : scope.name;
  const choosable = scope.isOneOfSeveral && scope.noun;
  const each = (names: string[], read: (name: string) => string | boolean | undefined) =>
    Object.fromEntries(names.map((name) => [name, read(name)]));

  return {
    values: {
      name: schedule && isNamed(schedule) ? schedule.name : "",
      recipient: schedule?.recipient ?? agency.entry,
      message: schedule?.message,
      ...(scope.noun && { [scope.noun]: scopeName }),
      ...timingValues(schedule),
      ...each(conditions, (name) => schedule && Reflect.get(schedule, name)),
      ...allow.values,
    },
    /** All of a new schedule, and only what was changed of a saved one. */
    input: (fields: Fields) => ({
      ...(!schedule && scope.field),
      ...each(
        ["name", "recipient", "message", "time_zone", ...(choosable ? [choosable] : [])],
        schedule ? fields.changed : fields,
      ),
      ...each(conditions, schedule ? fields.toggled : fields.checked),
      ...((!schedule || isTimingChanged(fields)) && timingOf(fields)),
      ...{ allow: allow.read(fields) },
    }),
    dialog: {
      submit: "Save the schedule",
      scope: choosable ? undefined : scopeName,
      children: (fields: Fields) => (
        <>
          <TextArea
            name="message"
            label="Message"
            rows={3}
            maxLength={3000}
            placeholder="What to do at each run"
            required
          />
          <div class="fields narrow">
            <Select name="recipient" label="Agent" options={agency.recipients} />
            {choosable && <Select name={choosable} label={sentence(choosable)} options={scope.all ?? []} />}
            <Input name="name" label="Name" maxLength={60} placeholder="Optional" />
          </div>
          <Timing repeat={fields("repeat")} />
          {Object.entries(agency.conditions).map(([name, words]) => (
            <Check key={name} name={name}>
              {sentence(words)}
            </Check>
          ))}
          {allow.controls(fields)}
        </>
      ),
    },
  };
}

function tellNextRun({ name, next_runs: [next], time_zone }: Schedule): void {
  tell(
    next
      ? `“${name}” runs next on ${moment(next.time, time_zone)}.`
      : `“${name}” is saved, and still paused.`,
  );
}

export function NewSchedule({ others }: { others: Schedule[] }) {
  const { values, input, dialog } = useScheduleForm();
  async function add(fields: Fields, request_id: string) {
    const wanted = input(fields);
    // The action would take this as a change to the other schedule, and replace its name and its limits.
    const twin = others.find((other) => other.status === "active" && doesTheSame(other, wanted));
    if (twin)
      throw new Error(`message: “${twin.name}” already sends this at these times. Edit that one instead.`);
    tellNextRun(await call("SetSchedule", { ...wanted, request_id }));
  }
  return (
    <FormButton
      {...dialog}
      kind="primary"
      label={[<Icon name="plus" />, "New schedule"]}
      title="New schedule"
      draft={`new schedule ${useScope().name}`}
      initial={values}
      onSubmit={add}
    />
  );
}

const doesTheSame = (schedule: Schedule, wanted: object) =>
  Object.entries(wanted).every(
    ([name, value]) => ["name", "allow"].includes(name) || Reflect.get(schedule, name) === value,
  );

export function EditSchedule({ schedule }: { schedule: Schedule }) {
  const { schedule_id } = schedule;
  const { values, input, dialog } = useScheduleForm(schedule);

  async function save(fields: Fields, request_id: string) {
    const saved = await call("SetSchedule", { ...input(fields), schedule_id, request_id });
    if (fields.toggled("allow") === false) await call("ClearScheduleAllow", { schedule_id });
    tellNextRun(saved);
  }

  return (
    <FormButton
      {...dialog}
      kind="small"
      label="Edit"
      title="Edit the schedule"
      draft={`schedule ${schedule_id}`}
      values={values}
      onSubmit={save}
    />
  );
}
