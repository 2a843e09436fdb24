// The address holds what a tab is looking at, so Back and reload work and no other tab shares it.
import { useLayoutEffect, useState } from "preact/hooks";

/** An empty value leaves the parameter out. */
type Params = Readonly<Record<string, string | null | undefined>>;

export interface Route {
  page: string;
  /** The parameter `id`. */
  subject: string | undefined;
  params: Readonly<Record<string, string | undefined>>;
}

let carried: string | undefined;

/** Names the parameter that every link takes along, which is the scope's. */
export function carryParam(name: string | undefined): void {
  carried = name;
}

function currentRoute(): Route {
  const [, page = "", query] = /^#\/([^?]*)\??(.*)/.exec(location.hash) ?? [];
  const params = Object.fromEntries(new URLSearchParams(query));
  return { page, subject: params.id, params };
}

/** The address of a page, with the id of one thing on it or with any parameters. */
export function pathTo(page: string, subject?: string | Params | null): string {
  const params = {
    ...(carried && { [carried]: currentRoute().params[carried] }),
    ...(typeof subject === "string" ? { id: subject } : subject),
  };
  const query = String(
    new URLSearchParams(Object.entries(params).filter(([, value]) => value) as string[][]),
  );
  return `#/${page}${query && `?${query}`}`;
}

/** With `replace`, Back skips the address that is left. */
export function goTo(page: string, subject?: string | Params, { replace = false } = {}): void {
  const path = pathTo(page, subject);
  if (path === location.hash) return;
  history[replace ? "replaceState" : "pushState"](null, "", path);
  dispatchEvent(new Event("hashchange"));
}

export function useRoute(): Route {
  const [, redraw] = useState(location.hash);
  useLayoutEffect(() => {
    const update = () => redraw(location.hash);
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return currentRoute();
}

/** State that is kept in the address. Use `replace` for what changes with each key, such as a search. */
export function useParam(name: string, options?: { replace?: boolean }) {
  function set(value: string | undefined): void {
    const { page, params } = currentRoute();
    goTo(page, { ...params, [name]: value }, options);
  }
  return [useRoute().params[name], set] as const;
}
