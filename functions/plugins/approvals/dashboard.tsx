import {
  clientOf,
  defineDashboard,
  Field,
  FormButton,
  JobButton,
  type ReplyOf,
  readable,
  sentence,
  Time,
} from "bullpen-agency/dashboard";
import type { approvals } from "./index.ts";

const { call } = clientOf<typeof approvals>();

type Approval = Omit<ReplyOf<typeof approvals, "ListApprovals">["approvals"][number], "agent">;

export default defineDashboard<{ approvals: Approval[] }>({
  Receipts: ({ task }) =>
    task.approvals.map((approval) => <Request key={approval.approval_id} {...approval} />),
});

function Request({ approval_id, tool, arguments: shown, expires_at }: Approval) {
  return (
    <li class="receipt">
      <div>
        <strong>{sentence(tool)} needs your approval</strong>
        <pre>{readable(JSON.stringify(shown))}</pre>
        <p class="muted fine">
          It lapses at <Time iso={expires_at} />.
        </p>
      </div>
      <div class="row">
        <JobButton kind="primary" job={() => call("Decide", { approval_id, approve: true })}>
          Approve
        </JobButton>
        <FormButton
          label="Refuse"
          title={`Refuse ${tool}?`}
          submit="Refuse it"
          danger
          onSubmit={(fields) => call("Decide", { approval_id, approve: false, reason: fields("reason") })}
        >
          <Field label="Reason" hint="The agent reads this.">
            <input name="reason" maxLength={1000} autocomplete="off" />
          </Field>
        </FormButton>
      </div>
    </li>
  );
}
