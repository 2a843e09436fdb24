import {
  announceChange,
  Dollars,
  type Fields,
  FormButton,
  Input,
  Select,
  useParam,
} from "bullpen-agency/dashboard";
import { useAccount, useDraftName } from "./account.tsx";
import { call } from "./client.ts";

export function MoveFunds() {
  const account = useAccount();
  return (
    <FormButton
      label="Move funds"
      title="Move funds"
      submit="Move funds"
      scope={account}
      draft={useDraftName("funds")}
      onSubmit={(fields, request_id) =>
        call("MoveFunds", { account, amount: fields("sign") + fields("amount"), request_id })
      }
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
  );
}

export function NewAccount({ kind }: { kind?: string }) {
  const [, choose] = useParam("account");
  async function open(fields: Fields, request_id: string) {
    const { account } = await call("OpenAccount", {
      account: fields("account"),
      cash: fields("cash"),
      request_id,
    });
    // The list must have the account before the address names it.
    await announceChange();
    choose(account);
  }
  return (
    <FormButton
      label="New account"
      kind={kind}
      title="New account"
      submit="Open the account"
      initial={{ cash: "10000" }}
      draft="new account"
      onSubmit={open}
    >
      <div class="fields">
        <Input label="Name" name="account" maxLength={60} required />
        <Dollars label="Starting cash ($)" name="cash" required />
      </div>
    </FormButton>
  );
}
