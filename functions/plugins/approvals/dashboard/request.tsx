import { FormButton, JobButton, ScopeTag, TextArea, Time, tell } from "bullpen-agency/dashboard";
import type { ComponentChildren } from "preact";
import { type Approval, call } from "./client.ts";

/** A call that waits, with every argument in full, since it runs with exactly these. */
export function Request(props: {
  approval: Approval;
  scope: string | undefined;
  children?: ComponentChildren;
}) {
  const { approval_id, tool, arguments: given, expires_at } = props.approval;
  async function refuse(reason: string) {
    await call("Decide", { approval_id, approve: false, reason: reason || undefined });
    tell(`You refused ${tool}.`);
  }
  return (
    <li class="receipt request">
      <div>
        <p class="row">
          <strong>
            <code>{tool}</code> needs your approval
          </strong>
          <ScopeTag name={props.scope} />
        </p>
        {props.children}
        <dl>
          {Object.entries(given).map(([name, value]) => (
            <div key={name}>
              <dt>{name}</dt>
              <dd>
                <pre>
                  {typeof value === "string" && value.trim() ? value : JSON.stringify(value, null, 2)}
                </pre>
              </dd>
            </div>
          ))}
        </dl>
      </div>
      <p class="muted fine">
        Lapses <Time iso={expires_at} />
      </p>
      <div class="row">
        <FormButton
          label="Refuse"
          title={`Refuse ${tool}?`}
          scope={props.scope}
          submit="Refuse it"
          danger
          onSubmit={(fields) => refuse(fields("reason"))}
        >
          <TextArea
            name="reason"
            label="Reason"
            hint="Optional. The agent reads this."
            rows={3}
            maxLength={1000}
          />
        </FormButton>
        <JobButton
          kind="primary"
          job={() => call("Decide", { approval_id, approve: true })}
          outcome={() => `You approved ${tool}.`}
        >
          Approve
        </JobButton>
      </div>
    </li>
  );
}
