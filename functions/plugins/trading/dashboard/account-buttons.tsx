import { Dollars, type Fields, FormButton, Icon, Input, Select } from "bullpen-agency/dashboard";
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
      <FormButton
        label="Move funds"
        title="Move funds"
        submit="Move funds"
        scope={account}
        draft={`funds ${account}`}
        onSubmit={move}
      >
        <p class="muted">The money is not real, and a transfer counts as neither a gain nor a loss.</p>
        <div class="fields">
          <Select
            label="Direction"
            name="sign"
            options={[
              ["", "Deposit"],
              ["-", "Withdraw"],
            ]}
          />
          <Dollars label="Amount ($)" name="amount" required />
        </div>
      </FormButton>
      <FormButton
        label={[<Icon name="plus" />, "New account"]}
        title="New account"
        submit="Open the account"
        draft="new account"
        initial={{ cash: "10000" }}
        onSubmit={open}
      >
        <div class="fields">
          <Input label="Name" name="name" maxLength={60} required />
          <Dollars label="Starting cash ($)" name="cash" required />
        </div>
      </FormButton>
    </>
  );
}
