import { DollarsInput, Field, type Fields, FormButton, Icon } from "bullpen-agency/dashboard";
import { useAccounts } from "./account.tsx";
import { call } from "./client.ts";

export function AccountButtons({ account }: { account: string | undefined }) {
  const { choose } = useAccounts();
  const move = (fields: Fields, request_id: string) =>
    call("MoveFunds", { account, amount: fields("sign") + fields("amount"), request_id });
  const open = (fields: Fields, request_id: string) =>
    call("OpenAccount", { account: fields("name"), cash: fields("cash"), request_id }).then((opened) =>
      choose(opened.account),
    );
  return (
    <>
      <FormButton label="Move funds" title="Move funds" submit="Move funds" onSubmit={move}>
        <p class="muted">The money is not real, and a transfer counts as neither a gain nor a loss.</p>
        <div class="fields">
          <Field label="Direction">
            <select name="sign">
              <option value="">Deposit</option>
              <option value="-">Withdraw</option>
            </select>
          </Field>
          <Field label="Amount ($)">
            <DollarsInput name="amount" required />
          </Field>
        </div>
      </FormButton>
      <FormButton
        label={[<Icon name="plus" />, "New account"]}
        title="New account"
        submit="Open the account"
        onSubmit={open}
      >
        <div class="fields">
          <Field label="Name">
            <input name="name" maxLength={60} autocomplete="off" required />
          </Field>
          <Field label="Starting cash ($)">
            <DollarsInput name="cash" value="10000" required />
          </Field>
        </div>
      </FormButton>
    </>
  );
}
