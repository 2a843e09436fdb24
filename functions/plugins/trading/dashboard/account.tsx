// The account that the whole dashboard is looking at.

import { Field, ScopeContext, useParam, Waiting } from "bullpen-agency/dashboard";
import { type ComponentChildren, createContext } from "preact";
import { useContext } from "preact/hooks";
import { type Reply, useAction } from "./client.ts";

interface Accounts {
  all: Reply<"ListAccounts">["accounts"];
  chosen?: Accounts["all"][number] | undefined;
  choose(name: string): void;
}

const AccountContext = createContext<Accounts>({ all: [], choose() {} });

export const useAccounts = () => useContext(AccountContext);
export const useAccount = () => useAccounts().chosen?.account;

export function AccountProvider({ children }: { children: ComponentChildren }) {
  const { data, error, reload } = useAction("ListAccounts", {});
  const [name, choose] = useParam("account");
  // No page is drawn before the account is known, so that none acts on the wrong one.
  if (!data) return <Waiting error={error} retry={reload} />;
  const all = data.accounts;
  const chosen = all.find(({ account }) => account === name) ?? all[0];
  return (
    <AccountContext.Provider value={{ all, chosen, choose }}>
      <ScopeContext.Provider
        value={{
          name: chosen?.account,
          isOneOfSeveral: all.length > 1,
          all: all.map(({ account }) => account),
        }}
      >
        {children}
      </ScopeContext.Provider>
    </AccountContext.Provider>
  );
}

export function AccountPicker() {
  const { all, chosen, choose } = useAccounts();
  if (all.length < 2) return null;
  return (
    <Field label="Account">
      <select value={chosen?.account} onChange={(event) => choose(event.currentTarget.value)}>
        {all.map(({ account, awaiting_approval }) => (
          <option key={account} value={account}>
            {account}
            {awaiting_approval > 0 && account !== chosen?.account && ` (${awaiting_approval} to approve)`}
          </option>
        ))}
      </select>
    </Field>
  );
}

export function ApprovalCount({ href }: { href?: string }) {
  const Tag = href ? "a" : "span";
  const waiting = useAccounts().all.reduce((sum, { awaiting_approval }) => sum + awaiting_approval, 0);
  return (
    waiting > 0 && (
      <Tag class="badge warn" href={href}>
        {waiting} to approve
      </Tag>
    )
  );
}
