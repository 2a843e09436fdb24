// State that outlives the page that shows it. It belongs to one tab, and to the owner who is signed in there.
import { useId, useLayoutEffect, useReducer } from "preact/hooks";

const PREFIX = "bullpen:";
const values = new Map<string, unknown>();
const watchers = new Set<(key: string) => void>();
let owner = "";

export const tabOwner = () => owner;

/** Storage may be refused or full, and a draft then lasts until the page is reloaded. */
function withStorage<Result>(use: (storage: Storage) => Result): Result | undefined {
  try {
    return use(sessionStorage);
  } catch {
    return undefined;
  }
}

/** Gives the tab to an owner, or to nobody, and forgets whatever another owner left in it. */
export function giveTabTo(next = ""): void {
  if (next !== owner) values.clear();
  owner = next;
  withStorage((storage) => {
    for (const key of Object.keys(storage))
      if (key.startsWith(PREFIX) && !key.startsWith(ownPrefix())) storage.removeItem(key);
  });
}

/** Loads a fresh page that holds nothing of the last owner's, not even an unsent message. */
export function startAfresh(): void {
  giveTabTo();
  location.replace("./");
}

const ownPrefix = () => `${PREFIX}${JSON.stringify([location.pathname, owner])}`;

/** The value as it was drawn, a way to replace it, and a way to read it later. Both work after the page has gone. */
export type Kept<Value> = [Value | undefined, (value: Value | undefined) => void, () => Value | undefined];

/**
 * Keeps JSON under a name across navigation and reloads, or only across navigation if it is not `stored`.
 * Without a name, it lasts as long as the component.
 */
export function useDraft<Value>(name: string | undefined, { stored = true } = {}): Kept<Value> {
  const ownName = useId();
  const prefix = ownPrefix();
  const key = prefix + (name ?? ownName);
  const isStored = stored && name !== undefined;
  const [, redraw] = useReducer<number, void>((round) => round + 1, 0);
  useLayoutEffect(() => {
    const watcher = (changed: string) => changed === key && redraw();
    watchers.add(watcher);
    return () => {
      watchers.delete(watcher);
      if (name === undefined) values.delete(key);
    };
  }, [key]);

  function read() {
    if (isStored && !values.has(key))
      values.set(key, withStorage((storage) => JSON.parse(storage.getItem(key) ?? "null")) ?? undefined);
    return values.get(key) as Value | undefined;
  }
  function write(value: Value | undefined) {
    // A reply can arrive after its owner has left.
    if (prefix !== ownPrefix()) return;
    values.set(key, value);
    if (isStored) {
      withStorage((storage) => {
        storage.removeItem(key);
        if (value !== undefined) storage.setItem(key, JSON.stringify(value));
      });
    }
    for (const watcher of watchers) watcher(key);
  }
  return [read(), write, read];
}
