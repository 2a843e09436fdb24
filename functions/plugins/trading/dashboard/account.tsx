// The account that the whole dashboard is looking at. Its name is in the address, so each tab has its own.

import { Empty, Field, pathTo, ScopeContext, useParam, Waiting } from "bullpen-agency/dashboard";
import { type ComponentChildren, createContext } from "preact";
import { useContext, useLayoutEffect, useRef } from "preact/hooks";
import { type Reply, useAction } from "./client.ts";

export type ListedAccount = Reply<"ListAccounts">["accounts"][number];

const AccountContext = createContext<{ all: ListedAccount[]; chosen: ListedAccount } | undefined>(undefined);

export function useAccounts() {
  const accounts = useContext(AccountContext);
  if (!accounts) throw new Error("No account is chosen.");
  return accounts;
}

export const useChosenAccount = () => useAccounts().chosen;
export const useAccount = () => useChosenAccount().account;

/** A draft's name has the account's id, so it follows a rename and never passes to a later account. */
export const useDraftName = (form: string) => `${form} ${useChosenAccount().account_id}`;

const folded = (name: string) => name.normalize().trim().toLowerCase();

export function AccountProvider({ children }: { children: ComponentChildren }) {
  const { data, error, reload } = useAction("ListAccounts", {});
  const [name, rewrite] = useParam("account", { replace: true });
  const all = data?.accounts ?? [];
  // While the address stays the same, so does the account, whatever becomes of its name.
  const shown = useRef<{ name: string | undefined; id: string }>(undefined);
  if (shown.current?.name !== name) shown.current = undefined;
  const chosen = all.find(({ account, account_id }) =>
    shown.current ? account_id === shown.current.id : !name || folded(account) === folded(name),
  );
  if (chosen) shown.current = { name, id: chosen.account_id };
  useLayoutEffect(() => {
    if (!chosen && data) reload();
    if (chosen && name && chosen.account !== name) rewrite(chosen.account);
  }, [name, chosen?.account]);

  // No page is drawn before the account is known, so that none acts on the wrong one.
  if (!data) return <Waiting error={error} retry={reload} />;
  if (!chosen) {
    const forget = () => {
      shown.current = undefined;
      location.reload();
    };
    return <UnknownAccount name={name ?? ""} all={all} onSameName={forget} />;
  }
  const scope = { name: chosen.account, isOneOfSeveral: all.length > 1, all: all.map((one) => one.account) };
  return (
    <AccountContext.Provider value={{ all, chosen }}>
      <ScopeContext.Provider value={scope}>{children}</ScopeContext.Provider>
    </AccountContext.Provider>
  );
}

function UnknownAccount({
  name,
  all,
  onSameName,
}: {
  name: string;
  all: ListedAccount[];
  onSameName(): void;
}) {
  const [, choose] = useParam("account");
  const isReused = all.some(({ account }) => account === name);
  return (
    <main class="gate">
      <div class="card">
        <Empty
          icon="alert"
          title={isReused ? `The account “${name}” was deleted` : `There is no account “${name}”`}
        >
          {isReused ? "A newer one has its name." : "It may have been renamed or deleted."} Choose one to go
          on with.
        </Empty>
        <div class="account-choices">
          {all.map(({ account }) => (
            <button
              key={account}
              type="button"
              onClick={() => (account === name ? onSameName() : choose(account))}
            >
              {account}
            </button>
          ))}
        </div>
      </div>
    </main>
  );
}

export function AccountPicker() {
  const { all, chosen } = useAccounts();
  const [, choose] = useParam("account");
  if (all.length < 2) return null;
  return (
    <>
      <Field label="Account">
        <select value={chosen.account} onChange={(event) => choose(event.currentTarget.value)}>
          {all.map(({ account }) => (
            <option key={account}>{account}</option>
          ))}
        </select>
      </Field>
      {all
        .filter((one) => one !== chosen && one.awaiting_approval > 0)
        .map(({ account, awaiting_approval }) => (
          <a key={account} class="elsewhere warn" href={pathTo("portfolio", { account })} onClick={closeMenu}>
            {awaiting_approval} to approve in {account}
          </a>
        ))}
    </>
  );
}

/** On a phone the menu covers the page. */
const closeMenu = ({ currentTarget }: { currentTarget: Element }) =>
  currentTarget.closest<HTMLElement>("[popover]")?.togglePopover(false);

/** It stands in a link to the chosen account, so it counts no other's. */
export function ApprovalCount() {
  const { awaiting_approval } = useChosenAccount();
  return awaiting_approval > 0 && <span class="badge warn">{awaiting_approval} to approve</span>;
}

/** Counts every account's, and opens one that has some. */
export function FirstApproval() {
  const { all, chosen } = useAccounts();
  const { account } = [chosen, ...all].find(({ awaiting_approval }) => awaiting_approval > 0) ?? {};
  const total = all.reduce((sum, { awaiting_approval }) => sum + awaiting_approval, 0);
  return (
    account && (
      <a class="badge warn" href={pathTo("portfolio", { account })}>
        {total} to approve
      </a>
    )
  );
}
