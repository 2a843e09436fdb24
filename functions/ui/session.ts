import { createContext } from "preact";
import { useContext } from "preact/hooks";
import type { Session } from "./session-view.ts";

export const SessionContext = createContext<Session | undefined>(undefined);

export function useSession(): Session {
  const session = useContext(SessionContext);
  if (!session) throw new Error("Nobody is signed in.");
  return session;
}

/** The scope that new tasks and schedules are bound to. The plug-in that has the scope provides it. */
export const ScopeContext = createContext<{
  name?: string | undefined;
  isOneOfSeveral?: boolean;
  all?: readonly string[];
}>({});

/** `field` is what a request needs to name that scope, and `of` reads the scope of a task or a schedule. */
export function useScope() {
  const scope = useContext(ScopeContext);
  const scopeField = useContext(SessionContext)?.agency.scopeField;
  return {
    ...scope,
    /** What a scope is called here, such as "account". */
    noun: scopeField,
    field: scopeField ? { [scopeField]: scope.name } : {},
    of: (record: object): string | undefined => (scopeField && Reflect.get(record, scopeField)) || undefined,
  };
}
