import {
  type Fields,
  FormButton,
  Icon,
  Input,
  Notice,
  pathTo,
  plainly,
  price,
  ScopeTag,
  Select,
  TextArea,
  useAllow,
  useScope,
  useSession,
} from "bullpen-agency/dashboard";
import { type Alert, call } from "./client.ts";

const CONDITIONS = [
  ["below", "Falls to a price"],
  ["above", "Rises to a price"],
  ["down", "Falls by a percentage"],
  ["up", "Rises by a percentage"],
  ["either", "Moves by a percentage"],
] as const;

const isLevel = (condition: string) => condition === "below" || condition === "above";

export function NewAlertButton() {
  const scope = useScope();
  const allow = useAllow();
  function save(fields: Fields, request_id: string) {
    const [condition, recipient] = [fields("condition"), fields("recipient")];
    const level = isLevel(condition) ? condition : "change_percent";
    return call("SetAlert", {
      request_id,
      symbol: fields("symbol"),
      [level]: fields(level),
      direction: condition === "up" || condition === "down" ? condition : undefined,
      message: fields("message") || undefined,
      ...(recipient && { recipient, ...scope.field, allow: allow.read(fields) }),
    });
  }
  return (
    <FormButton
      kind="primary"
      label={[<Icon name="plus" />, "New alert"]}
      title="New alert"
      submit="Set the alert"
      draft={`alert ${scope.name}`}
      initial={{ condition: "below", recipient: "", ...allow.values }}
      onSubmit={save}
      result={(alert) => <Outcome alert={alert} />}
    >
      {(fields) => (
        <>
          <Condition condition={fields("condition")} />
          <Purpose recipient={fields("recipient")} />
          {fields("recipient") && allow.controls(fields)}
        </>
      )}
    </FormButton>
  );
}

function Condition({ condition }: { condition: string }) {
  const number = { type: "number", step: "any", min: 0, inputMode: "decimal", required: true } as const;
  return (
    <>
      <Input name="symbol" label="Symbol" placeholder="KO or BTC-USD" maxLength={80} required />
      <div class="fields">
        <Select name="condition" label="When it" options={CONDITIONS} />
        {isLevel(condition) ? (
          <Input name={condition} label="Price ($)" {...number} />
        ) : (
          <Input name="change_percent" label="Move (%)" hint="From the latest price." {...number} />
        )}
      </div>
    </>
  );
}

function Purpose({ recipient }: { recipient: string }) {
  const { recipients } = useSession().agency;
  const scope = useScope();
  const agents = recipients.map((name) => [name, `Give the ${name} a task`] as const);
  return (
    <>
      <Select name="recipient" label="Then" options={[["", "Notify me"], ...agents]} />
      <TextArea
        name="message"
        label={recipient ? "Task" : "Note (optional)"}
        hint={recipient && <ScopeTag name={scope.name} />}
        rows={2}
        required={recipient !== ""}
      />
    </>
  );
}

function Outcome({ alert }: { alert: Alert & { warning?: string | undefined } }) {
  const { symbol, status, when, problem, warning } = alert;
  return (
    <div class="form">
      <p>
        {status === "fired"
          ? `${symbol} is already at ${price(alert.price)}, so the alert fired at once and is over.`
          : `The alert waits for ${when}. It was set at ${price(alert.price)}.`}
      </p>
      {problem && <Notice tone="bad">{plainly(problem)}</Notice>}
      <Unheard warning={warning} />
    </div>
  );
}

/** The warning's advice is for a chat or a script, so a link takes its place. */
export function Unheard({ warning }: { warning: string | undefined }) {
  const link = (
    <a class="button small" href={pathTo("schedules")}>
      Set up
    </a>
  );
  return (
    warning && (
      <Notice tone="warn" action={link}>
        {plainly(warning.replace(/\. .*/, ""))}
      </Notice>
    )
  );
}
