import {
  Badge,
  defineDashboard,
  Empty,
  FormButton,
  JobButton,
  Loaded,
  Page,
  pathTo,
  plainly,
  ScopeTag,
  sentence,
  Time,
  tell,
  useAllow,
  useScope,
  useSession,
} from "bullpen-agency/dashboard";
import { Notifications } from "../../notify/dashboard.tsx";
import { call, isNamed, type Schedule, useAction } from "./client.ts";
import { EditSchedule, NewSchedule } from "./form.tsx";

export default defineDashboard({
  pages: [{ path: "schedules", title: "Schedules", icon: "clock", position: 7, View: SchedulesPage }],
});

function SchedulesPage() {
  const list = useAction("ListSchedules", {});
  return (
    <Page
      title="Schedules"
      about="Work that goes on with the chat closed."
      actions={list.data && <NewSchedule others={list.data.schedules} />}
    >
      <div class="card">
        <Loaded from={list}>
          {({ schedules }) =>
            schedules.length ? (
              <ul class="rows">
                {schedules.map((schedule) => (
                  <ScheduleRow key={schedule.schedule_id} schedule={schedule} />
                ))}
              </ul>
            ) : (
              <Empty icon="clock" title="No schedules yet">
                Have an agent get a message at set times, such as a review every weekday morning.
              </Empty>
            )
          }
        </Loaded>
      </div>
      <Notifications />
    </Page>
  );
}

function ScheduleRow({ schedule }: { schedule: Schedule }) {
  const { schedule_id, name, status, message } = schedule;
  const scope = useScope().of(schedule);
  const allowed = useAllow(schedule).words;
  const active = status === "active";
  return (
    <li class="item">
      <div>
        <p class="row">
          <strong>{name}</strong>
          <Badge value={status} />
          <ScopeTag name={scope} />
        </p>
        {(isNamed(schedule) || name.endsWith("…")) && <p class="verbatim">{message}</p>}
        <p class="muted fine facts">
          <span>To {schedule.recipient}</span>
          <span>{schedule.when}</span>
          {allowed && <span>{allowed}</span>}
        </p>
        <Runs schedule={schedule} />
      </div>
      <div class="row">
        {status !== "finished" && (
          <JobButton
            kind="small"
            job={(request_id) => call("SetSchedule", { schedule_id, paused: active, request_id })}
          >
            {active ? "Pause" : "Resume"}
          </JobButton>
        )}
        <EditSchedule schedule={schedule} />
        <FormButton
          kind="small"
          label="Delete"
          title={`Delete “${schedule.name}”?`}
          scope={scope}
          submit="Delete it"
          danger
          onSubmit={() => call("DeleteSchedule", { schedule_id }).then(() => tell(`“${name}” is deleted.`))}
        >
          <p>Its past runs stay.</p>
        </FormButton>
      </div>
    </li>
  );
}

/** Times are on the schedule's own clock, as its timing is. */
function Runs({ schedule }: { schedule: Schedule }) {
  const {
    next_runs: [next],
    last_run,
    last_task_id,
    time_zone,
    conversation_id,
  } = schedule;
  const scope = useScope();
  const hasChat = schedule.recipient === useSession().agency.entry;
  const itsScope = scope.noun ? { [scope.noun]: scope.of(schedule) } : {};
  return (
    <p class="muted fine facts">
      {next && (
        <span>
          Next <Time iso={next.time} zone={time_zone} />
        </span>
      )}
      {last_run && (
        <span class={last_run.reason ? "down" : undefined}>
          {sentence(last_run.status)} <Time iso={last_run.time} zone={time_zone} />
          {last_run.reason && `. ${plainly(last_run.reason)}`}
        </span>
      )}
      {last_task_id && <a href={pathTo("runs", { id: last_task_id, ...itsScope })}>View run</a>}
      {last_task_id && hasChat && (
        <a href={pathTo("chat", { conversation: conversation_id, ...itsScope })}>Open its chat</a>
      )}
    </p>
  );
}
