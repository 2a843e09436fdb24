// Reading from actions. TanStack Query shares each reply between the components that show it.
import {
  type InfiniteData,
  InfiniteQueryObserver,
  QueryClient,
  QueryObserver,
  type QueryObserverResult,
} from "@tanstack/query-core";
import { useLayoutEffect, useMemo, useState } from "preact/hooks";
import type { z } from "zod";
import { type ApiError, call, stream } from "./api.ts";

export interface Loading<Data> {
  /** It stays through a failed refresh. */
  data: Data | undefined;
  error: Error | undefined;
  reload(): void;
}

export interface Paged<Item> extends Loading<Item[]> {
  /** Present while more pages follow. */
  more: (() => Promise<unknown>) | undefined;
}

interface Listing<Data, Item> {
  items(reply: Data): Item[];
  id(item: Item): unknown;
  refreshMs?(items: Item[]): number;
}

const USUAL_REFRESH_MS = 20_000;
const RETRY_MS = 5000;

// A server on this machine answers while the browser is offline.
const queries = /* @__PURE__ */ new QueryClient({
  defaultOptions: { queries: { retry: false, networkMode: "always" } },
});

/** Forgets every reply. From then on, what is on show is read again whenever the tab comes back. */
export function startReading(): void {
  queries.clear();
  queries.mount();
}

/** Reads again whatever is on show, and resolves when that is done. */
export async function announceChange(): Promise<void> {
  queries.removeQueries({ predicate: (query) => query.getObserversCount() === 0 });
  // A reply that is on its way may be from before the change.
  await queries.cancelQueries();
  await queries.invalidateQueries();
}

function refreshing<Data>(refreshMs: (data: Data) => number | undefined) {
  return ({ state: { data, error } }: { state: { data: Data | undefined; error: Error | null } }) => {
    if (error) return (error as ApiError).code !== "not_found" && RETRY_MS;
    return data !== undefined && (refreshMs(data) ?? USUAL_REFRESH_MS);
  };
}

interface Observer<Result> {
  subscribe(listener: (result: Result) => void): () => void;
  getCurrentResult(): Result;
}

/** TanStack's own hooks for Preact load `preact/compat`, which changes how every page's events behave. */
function useObserved<Result extends QueryObserverResult>(key: unknown, observe: () => Observer<Result>) {
  const observer = useMemo(observe, [JSON.stringify(key)]);
  const [, redraw] = useState<Result>();
  useLayoutEffect(() => observer.subscribe(redraw), [observer]);
  const result = observer.getCurrentResult();
  return { result, error: result.error ?? undefined, reload: () => void result.refetch() };
}

function useAction<Data>(
  name: string,
  input: object | null,
  refreshMs?: (reply: Data) => number,
): Loading<Data> {
  const queryKey = [name, input];
  const { result, ...state } = useObserved(
    queryKey,
    () =>
      new QueryObserver<Data>(queries, {
        queryKey,
        enabled: input !== null,
        queryFn: ({ signal }) => call<Data>(name, input ?? {}, signal),
        refetchInterval: refreshing<Data>((reply) => refreshMs?.(reply)),
      }),
  );
  return { ...state, data: result.data };
}

function usePages<Data, Item>(name: string, input: object, list: Listing<Data, Item>): Paged<Item> {
  const queryKey = [name, input, "pages"];
  const itemsOf = ({ pages }: InfiniteData<Data>) => [
    ...new Map(pages.flatMap((page) => list.items(page)).map((item) => [list.id(item), item])).values(),
  ];
  const { result, ...state } = useObserved(
    queryKey,
    () =>
      new InfiniteQueryObserver<Data>(queries, {
        queryKey,
        queryFn: ({ pageParam, signal }) => call<Data>(name, { cursor: pageParam, ...input }, signal),
        initialPageParam: undefined,
        getNextPageParam: (page) => (page as { next_cursor?: string | null }).next_cursor,
        refetchInterval: refreshing<InfiniteData<Data>>((data) => list.refreshMs?.(itemsOf(data))),
      }),
  );
  const data = useMemo(() => result.data && itemsOf(result.data), [result.data]);
  return { ...state, data, more: result.hasNextPage ? () => result.fetchNextPage() : undefined };
}

type Described = { name: string; input: z.ZodType; output: z.ZodType };
type ActionOf<Plugin> = Plugin extends {
  actions: readonly (infer Action)[] | ((agency: never) => readonly (infer Action)[]);
}
  ? Action & Described
  : never;
type NameIn<Plugin> = ActionOf<Plugin>["name"];
type Named<Plugin, Name> = Extract<ActionOf<Plugin>, { name: Name }>;
type Input<Plugin, Name> = z.input<Named<Plugin, Name>["input"]> & { conversation_id?: string };
export type ReplyOf<Plugin, Name extends NameIn<Plugin>> = z.output<Named<Plugin, Name>["output"]>;

export interface Client<Plugin> {
  call<Name extends NameIn<Plugin>>(
    name: Name,
    input: Input<Plugin, Name>,
    signal?: AbortSignal,
  ): Promise<ReplyOf<Plugin, Name>>;
  /** Passes on an action's server-sent events, and resolves to its reply, which is the event named `until`. */
  stream<Name extends NameIn<Plugin>, Event extends { type: string }>(
    name: Name,
    input: Input<Plugin, Name>,
    options: { until: string; onEvent(event: Event): void; signal?: AbortSignal },
  ): Promise<ReplyOf<Plugin, Name>>;
  /** Keeps an action's reply on show and up to date. While `input` is null, nothing is asked. */
  useAction<Name extends NameIn<Plugin>>(
    name: Name,
    input: Input<Plugin, Name> | null,
    refreshMs?: (reply: ReplyOf<Plugin, Name>) => number,
  ): Loading<ReplyOf<Plugin, Name>>;
  /** The same for a list that is read a page at a time. */
  usePages<Name extends NameIn<Plugin>, Item>(
    name: Name,
    input: Input<Plugin, Name>,
    list: Listing<ReplyOf<Plugin, Name>, Item>,
  ): Paged<Item>;
}

/** Calls a plug-in's actions with their own types, so that a change to one breaks the page at compile time. */
export const clientOf = <Plugin>(): Client<Plugin> => ({ call, stream, useAction, usePages });
