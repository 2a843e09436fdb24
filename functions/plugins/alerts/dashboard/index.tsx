import {
  Card,
  defineDashboard,
  Empty,
  JobButton,
  Loaded,
  More,
  Page,
  pathTo,
  plainly,
  price,
  type Route,
  ScopeTag,
  Time,
  useAllow,
} from "bullpen-agency/dashboard";
import { SymbolSearch } from "../../market/dashboard/index.tsx";
import { type Alert, call, usePages } from "./client.ts";
import { NewAlertButton, Unheard } from "./form.tsx";

export default defineDashboard({
  pages: [
    { path: "alerts", title: "Alerts", icon: "bell", position: 32, group: "Investing", View: AlertsPage },
  ],
});

function AlertsPage({ params: { symbol } }: Route) {
  const list = usePages(
    "ListAlerts",
    { symbol: symbol || undefined },
    {
      items: ({ alerts, warning }) => alerts.map((alert) => ({ ...alert, warning })),
      id: ({ alert_id }) => alert_id,
    },
  );
  const warning = list.data?.find((alert) => alert.warning)?.warning;
  return (
    <Page
      title="Alerts"
      about="Each fires once, and notifies you or gives an agent a task."
      actions={[<SymbolSearch label="Only one symbol" />, <NewAlertButton />]}
    >
      <Unheard warning={warning} />
      <Loaded from={list}>
        {(alerts) =>
          alerts.length ? (
            <>
              <Alerts title="Waiting" alerts={alerts.filter(({ status }) => status === "waiting")} />
              <Alerts title="Fired" alerts={alerts.filter(({ status }) => status === "fired")} />
            </>
          ) : (
            <div class="card">
              <Empty icon="bell" title={symbol ? `No alerts on “${symbol}”` : "No alerts yet"}>
                Be told when a stock or a coin reaches a price. Waiting costs no model calls.
              </Empty>
            </div>
          )
        }
      </Loaded>
      <More of={list} label="Show older alerts" />
    </Page>
  );
}

function Alerts({ title, alerts }: { title: string; alerts: readonly Alert[] }) {
  if (alerts.length === 0) return null;
  return (
    <Card title={title}>
      <ul class="rows">
        {alerts.map((alert) => (
          <AlertRow key={alert.alert_id} alert={alert} />
        ))}
      </ul>
    </Card>
  );
}

function AlertRow({ alert }: { alert: Alert }) {
  const { alert_id, symbol, when, recipient, message, fired_at, task_id, problem } = alert;
  const { words } = useAllow(alert);
  const levels = [alert.below, alert.above].flatMap((level) => (level ? price(level) : []));
  return (
    <li class="item">
      <div>
        <p class="row">
          <strong>{when}</strong>
          <ScopeTag of={alert} />
        </p>
        {message && <p class="verbatim">{message}</p>}
        {recipient && (
          <p class="muted fine">
            A task for the {recipient}. {words && `${words}.`}
          </p>
        )}
        {problem && <p class="down">{plainly(problem)}</p>}
        <p class="muted fine facts">
          <span>
            {fired_at ? "Fired" : "Set"} <Time iso={fired_at ?? alert.created_at} />
          </span>
          <span>
            {symbol} was {price(alert.price)} on <Time iso={alert.as_of} ofPrice /> ({alert.source})
          </span>
          {!fired_at && alert.change_percent && <span>Fires at {levels.join(" or ")}</span>}
          {task_id && <a href={pathTo("runs", task_id)}>View run</a>}
        </p>
      </div>
      <JobButton
        kind="small"
        job={(request_id) => call("DeleteAlert", { alert_id, request_id })}
        outcome={({ had_fired, task_id }) =>
          had_fired && !fired_at
            ? `“${when}” had already fired${task_id ? " and started its task, which is under Runs" : ""}. It is now deleted.`
            : `Deleted “${when}”.`
        }
      >
        Delete
      </JobButton>
    </li>
  );
}
