import {
  Badge,
  Card,
  dollars,
  type Fields,
  FormButton,
  goTo,
  Icon,
  Input,
  JobButton,
  Page,
  pathTo,
  plural,
  signedDollars,
  tell,
  trend,
} from "bullpen-agency/dashboard";
import { type ListedAccount, useAccount, useAccounts } from "./account.tsx";
import { NewAccount } from "./account-buttons.tsx";
import { downloadCsv } from "./activity.tsx";
import { call } from "./client.ts";
import { ImportPositions } from "./import-form.tsx";

export function AccountsPage() {
  const { all, chosen } = useAccounts();
  const actions = (
    <>
      <NewAccount />
      <ImportPositions />
    </>
  );
  return (
    <Page title="Accounts" about="Each has its own cash, holdings, strategy and rules." actions={actions}>
      <Card title="Your accounts" about="Values are as of when each was last opened.">
        <ul class="rows">
          {all.map((one, index) => (
            <li key={one.account_id} class="item">
              <div>
                <p class="row">
                  <a href={pathTo("portfolio", { account: one.account })}>
                    <strong>{one.account}</strong>
                  </a>
                  {one === chosen && <Badge value="in use" tone="busy" />}
                  {one.awaiting_approval > 0 && (
                    <Badge value={`${one.awaiting_approval} to approve`} tone="warn" />
                  )}
                </p>
                <p class="facts">
                  {dollars(one.total_value)}
                  <span class={trend(one.profit_loss) || "muted"}>
                    {signedDollars(one.profit_loss)} in all
                  </span>
                </p>
              </div>
              {index === 0 ? (
                <p class="muted fine">The default account cannot be renamed or deleted.</p>
              ) : (
                <div class="row">
                  <Rename of={one} />
                  <Delete of={one} />
                </div>
              )}
            </li>
          ))}
        </ul>
      </Card>
    </Page>
  );
}

function Rename({ of: { account, account_id } }: { of: ListedAccount }) {
  async function rename(fields: Fields, request_id: string) {
    // If the reply was lost and the list has moved on, the request cannot be built again, and need not be.
    if (fields("new_name") !== account)
      await call("RenameAccount", { account, new_name: fields("new_name"), request_id });
  }
  return (
    <FormButton
      label="Rename"
      title="Rename the account"
      submit="Rename it"
      scope={account}
      draft={`rename ${account_id}`}
      initial={{ new_name: account }}
      onSubmit={rename}
    >
      <Input
        name="new_name"
        label="New name"
        hint="Its history, orders, schedules and alerts stay with it. A script that names it needs the new name."
        maxLength={60}
        required
      />
    </FormButton>
  );
}

function Delete({ of: { account, account_id, total_value } }: { of: ListedAccount }) {
  const isInUse = useAccount() === account;
  async function remove(fields: Fields, request_id: string) {
    if (fields("confirm") !== account) throw new Error(`confirm: type “${account}” exactly`);
    const { stopped_schedules: stopped } = await call("DeleteAccount", { account, request_id });
    if (isInUse) goTo("accounts", { account: undefined }, { replace: true });
    tell(
      `“${account}” was deleted${stopped.length ? `, and ${plural(stopped.length, "schedule")} stopped` : ""}.`,
    );
  }
  return (
    <FormButton
      label="Delete"
      title="Delete the account?"
      submit="Delete it for good"
      scope={account}
      draft={`delete ${account_id}`}
      danger
      onSubmit={remove}
    >
      <p>
        Its {dollars(total_value)} in cash and holdings, its transactions, its strategy and its journal are
        deleted for good. Its orders and running tasks are cancelled, its schedules stop, and its alerts start
        no more tasks. Past runs stay.
      </p>
      <div>
        <JobButton kind="small" job={() => downloadCsv(account)}>
          <Icon name="download" />
          Export its transactions first
        </JobButton>
      </div>
      <Input name="confirm" label="Type its name to confirm" required />
    </FormButton>
  );
}
