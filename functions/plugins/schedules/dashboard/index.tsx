import {
  Badge,
  defineDashboard,
  Empty,
  FormButton,
  JobButton,
  Loaded,
  Page,
  pathTo,
  Time,
  useSession,
} from "bullpen-agency/dashboard";
import { Notifications } from "../../notify/dashboard.tsx";
import { call, type Schedule, useAction } from "./client.ts";
import { ScheduleButton } from "./form.tsx";

export default defineDashboard({
  pages: [{ path: "schedules", title: "Schedules", icon: "clock", position: 30, View: SchedulesPage }],
});

function SchedulesPage() {
  const list = useAction("ListSchedules", {});
  return (
    <Page title="Schedules" about="Work that goes on with the chat closed." actions={<ScheduleButton />}>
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
  const { schedule_id, status, last_run, last_task_id } = schedule;
  const scope = Reflect.get(schedule, useSession().agency.scopeField ?? "");
  const [next] = schedule.next_runs;
  const active = status === "active";
  return (
    <li class="item">
      <div>
        <p class="row">
          <strong>{schedule.name}</strong>
          <Badge value={status} />
        </p>
        <p class="verbatim">{schedule.message}</p>
        <p class="muted fine facts">
          <span>
            To {schedule.recipient}
            {scope && `, for “${scope}”`}
          </span>
          <span>{schedule.when}</span>
        </p>
        <p class="muted fine facts">
          {next && (
            <span>
              Next <Time iso={next.time} />
            </span>
          )}
          {last_run && (
            <span>
              Last <Time iso={last_run.time} />: {last_run.status}. {last_run.reason}
            </span>
          )}
          {last_task_id && <a href={pathTo("runs", last_task_id)}>View run</a>}
        </p>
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
        <ScheduleButton schedule={schedule} />
        <FormButton
          kind="small"
          label="Delete"
          title={`Delete “${schedule.name}”?`}
          submit="Delete it"
          danger
          onSubmit={() => call("DeleteSchedule", { schedule_id })}
        >
          <p>Its past runs stay.</p>
        </FormButton>
      </div>
    </li>
  );
}
