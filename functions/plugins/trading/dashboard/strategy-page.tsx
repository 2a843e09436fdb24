import {
  Card,
  Check,
  Dollars,
  Empty,
  type Fields,
  Form,
  FormButton,
  Input,
  Loaded,
  More,
  Page,
  pathTo,
  TextArea,
  Time,
} from "bullpen-agency/dashboard";
import { useChosenAccount, useDraftName } from "./account.tsx";
import { type Account, call, useAction, usePages } from "./client.ts";
import { scaled, typed } from "./numbers.ts";

export function StrategyPage() {
  const { account, account_id } = useChosenAccount();
  const report = useAction("GetAccount", { account });
  return (
    <Page title="Strategy and rules" about={`For the account “${account}”.`}>
      <Loaded from={report}>
        {(current) => (
          <div class="columns" key={account_id}>
            <div class="stack">
              <Strategy account={current} />
              <History account={current.account} />
            </div>
            <div class="stack">
              <Rules account={current} />
              <Reset account={current.account} />
            </div>
          </div>
        )}
      </Loaded>
    </Page>
  );
}

function Strategy({ account: { account, strategy } }: { account: Account }) {
  return (
    <Card title="Strategy" about="Guidance that the agents read with every task. They may revise it.">
      <Form
        submit="Save the strategy"
        draft={useDraftName("strategy")}
        values={{ strategy }}
        onSubmit={async (fields, request_id) => {
          const changed = fields.changed("strategy");
          if (changed !== undefined) await call("SetStrategy", { account, strategy: changed, request_id });
        }}
      >
        <TextArea
          name="strategy"
          label="Strategy"
          rows={7}
          maxLength={4000}
          placeholder="Such as: hold a few large, profitable companies for years, and keep a tenth in cash."
          required
        />
      </Form>
    </Card>
  );
}

function History({ account }: { account: string }) {
  const history = usePages(
    "ListStrategies",
    { account },
    { items: (reply) => reply.strategies, id: ({ version }) => version },
  );
  return (
    <Card title="History">
      <Loaded from={history}>
        {(versions) =>
          versions.length ? (
            <ul class="rows">
              {versions.map(({ version, strategy, time, task_id }) => (
                <li key={version} class="item">
                  <div>
                    <p class="verbatim">{strategy}</p>
                    <p class="muted fine facts">
                      <Time iso={time} />
                      {task_id ? (
                        <a href={pathTo("runs", task_id)}>Set by an agent</a>
                      ) : (
                        <span>Set by you</span>
                      )}
                    </p>
                  </div>
                </li>
              ))}
            </ul>
          ) : (
            <Empty icon="book" title="No changes yet">
              Every version is kept, with who wrote it.
            </Empty>
          )
        }
      </Loaded>
      <More of={history} />
    </Card>
  );
}

const PERCENT = { type: "number", max: "100", step: "any" } as const;

const LIMITS = ["max_position", "max_order", "max_orders_per_day", "approval_above", "task_limit"] as const;

function Rules({ account: { account, rules } }: { account: Account }) {
  function save(fields: Fields, request_id: string) {
    const number = (name: string, exponent = 0) =>
      fields.changed(name) ? scaled(Number(fields(name)), exponent) : undefined;
    return call("SetRules", {
      account,
      request_id,
      max_position: number("max_position", -2),
      max_order: number("max_order"),
      max_orders_per_day: number("max_orders_per_day"),
      approval_above: number("approval_above"),
      task_limit: number("task_limit", -2),
      paused: fields.toggled("paused"),
      remove: LIMITS.filter((name) => fields.changed(name) === ""),
    });
  }
  return (
    <Card title="Rules" about="Limits on every order, which no agent can change. Leave one empty to lift it.">
      <Form
        submit="Save the rules"
        draft={useDraftName("rules")}
        values={{
          ...rules,
          max_order: typed(rules.max_order),
          approval_above: typed(rules.approval_above),
          max_position: rules.max_position && scaled(rules.max_position, 2),
          task_limit: rules.task_limit && scaled(rules.task_limit, 2),
        }}
        onSubmit={save}
      >
        <div class="fields">
          <Dollars
            name="approval_above"
            label="Ask me above ($)"
            hint="Larger orders wait for your approval."
          />
          <Dollars name="max_order" label="Largest order ($)" hint="Larger orders are refused." />
          <Input
            name="max_position"
            min="0.01"
            label="Largest position (%)"
            hint="Of the account’s value."
            {...PERCENT}
          />
          <Input
            name="task_limit"
            min="0"
            label="Agent’s own judgement (%)"
            hint="What a task may trade unasked. Empty means 10."
            {...PERCENT}
          />
          <Input
            name="max_orders_per_day"
            type="number"
            min="0"
            label="Orders a day"
            hint="The day ends at midnight UTC."
          />
        </div>
        <Check name="paused">Pause trading. Open orders wait too, except stop losses.</Check>
      </Form>
    </Card>
  );
}

function Reset({ account }: { account: string }) {
  const button = (
    <FormButton
      label="Reset"
      title={`Reset “${account}”?`}
      submit="Reset the account"
      scope={account}
      draft={useDraftName("reset")}
      initial={{ cash: "10000" }}
      danger
      onSubmit={(fields, request_id) => call("ResetAccount", { account, cash: fields("cash"), request_id })}
    >
      <p>
        Its holdings and orders go, and its performance starts again. Its transactions, rules and strategy
        stay.
      </p>
      <Dollars name="cash" label="Starting cash ($)" required />
    </FormButton>
  );
  return <Card title="Start again" about="Go back to cash alone." actions={button} />;
}
