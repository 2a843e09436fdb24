import { useEffect, useState } from "preact/hooks";

/** The address of a page, and of one thing on it. */
export const pathTo = (page: string, subject?: string | null) =>
  `#/${page}${subject ? `?${new URLSearchParams({ id: subject })}` : ""}`;

export function goTo(page: string, subject?: string): void {
  location.hash = pathTo(page, subject);
}

export interface Route {
  page: string;
  subject: string | undefined;
}

function currentRoute(): Route {
  const [page = "", query] = location.hash.slice(2).split("?");
  return { page, subject: new URLSearchParams(query).get("id") ?? undefined };
}

export function useRoute(): Route {
  const [route, setRoute] = useState(currentRoute);
  useEffect(() => {
    const update = () => setRoute(currentRoute());
    addEventListener("hashchange", update);
    update();
    return () => removeEventListener("hashchange", update);
  }, []);
  return route;
}
