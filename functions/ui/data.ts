// Hooks that read from actions and write through them.
import { useEffect, useRef, useState } from "preact/hooks";
import type { z } from "zod";
import { ApiError, announceChange, call, events, randomId } from "./api.ts";

export interface Loading<Data> {
  data: Data | undefined;
  error: Error | undefined;
  reload(): void;
}

const USUAL_REFRESH_MS = 20_000;
const RETRY_MS = 5000;

/**
 * Loads, and loads again after any change, when the tab comes back, and at the interval that the data
 * asks for. A hidden tab asks for nothing. Data stays on show through a failed refresh.
 */
function useLoading<Data>(
  key: string,
  load: (signal: AbortSignal) => Promise<Data>,
  refreshMs: (data: Data) => number,
): Loading<Data> {
  const [state, setState] = useState<{ key: string; data?: Data; error?: Error }>({ key });
  const [round, setRound] = useState(0);
  const reload = () => setRound((last) => last + 1);

  useEffect(() => {
    const stop = new AbortController();
    const { signal } = stop;
    const ifVisible = () => document.hidden || reload();
    let timer: number | undefined;
    const settle = (outcome: { data?: Data; error?: Error }, againMs: number) => {
      if (signal.aborted) return;
      setState((last) => ({ key, data: last.key === key ? last.data : undefined, ...outcome }));
      if (Number.isFinite(againMs)) timer = window.setTimeout(ifVisible, againMs);
    };
    load(signal).then(
      (data) => settle({ data }, refreshMs(data)),
      (error) => settle({ error }, error.code === "not_found" ? Infinity : RETRY_MS),
    );
    events.addEventListener("changed", reload, { signal });
    document.addEventListener("visibilitychange", ifVisible, { signal });
    return () => {
      stop.abort();
      clearTimeout(timer);
    };
  }, [key, round]);

  const { data, error } = state.key === key ? state : {};
  return { data, error, reload };
}

function useAction<Data>(
  name: string,
  input: object,
  refreshMs: (reply: Data) => number = () => USUAL_REFRESH_MS,
) {
  return useLoading(JSON.stringify([name, input]), (signal) => call<Data>(name, input, signal), refreshMs);
}

export interface Paged<Item> extends Loading<Item[]> {
  /** Present while more pages follow. */
  more: (() => Promise<void>) | undefined;
}

interface Pages<Item> {
  items: Item[];
  cursor: string | null | undefined;
}

interface Listing<Data, Item> {
  items(reply: Data): Item[];
  id(item: Item): unknown;
  refreshMs?(items: Item[]): number;
}

function usePages<Data, Item>(name: string, input: object, list: Listing<Data, Item>): Paged<Item> {
  const key = JSON.stringify([name, input]);
  const read = async (cursor?: string, signal?: AbortSignal): Promise<Pages<Item>> => {
    const reply = await call<Data>(name, Object.assign({ cursor }, input), signal);
    return { items: list.items(reply), cursor: (reply as { next_cursor?: string | null }).next_cursor };
  };
  const first = useLoading(
    key,
    (signal) => read(undefined, signal),
    ({ items }) => list.refreshMs?.(items) ?? USUAL_REFRESH_MS,
  );
  const [extended, setExtended] = useState<Pages<Item> & { key: string }>();
  const { data } = first;

  // The pages read earlier still follow on only while the fresh first page reaches into them.
  const earlier = extended?.key === key ? extended : undefined;
  const joint =
    earlier?.items.findIndex(
      (item) => data?.items.length && list.id(item) === list.id(data.items.at(-1) as Item),
    ) ?? -1;
  const shown =
    data && earlier && joint >= 0
      ? { items: [...data.items, ...earlier.items.slice(joint + 1)], cursor: earlier.cursor }
      : data;
  const cursor = shown?.cursor;
  const more = async () => {
    const next = await read(cursor ?? undefined);
    setExtended({ key, items: [...(shown?.items ?? []), ...next.items], cursor: next.cursor });
  };
  return { ...first, data: shown?.items, more: cursor ? more : undefined };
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
  /** Keeps an action's reply on show and up to date. */
  useAction<Name extends NameIn<Plugin>>(
    name: Name,
    input: Input<Plugin, Name>,
    refreshMs?: (reply: ReplyOf<Plugin, Name>) => number,
  ): Loading<ReplyOf<Plugin, Name>>;
  /** The same for a list that is read a page at a time. Only its first page is refreshed. */
  usePages<Name extends NameIn<Plugin>, Item>(
    name: Name,
    input: Input<Plugin, Name>,
    list: Listing<ReplyOf<Plugin, Name>, Item>,
  ): Paged<Item>;
}

/** Calls a plug-in's actions with their own types, so that a change to one breaks the page at compile time. */
export const clientOf = <Plugin>(): Client<Plugin> => ({ call, useAction, usePages });

export interface Submission<Args extends unknown[]> {
  /** Resolves to whether it worked. */
  run(...args: Args): Promise<boolean>;
  busy: boolean;
  error: Error | undefined;
}

/**
 * Runs a job at the user's word, one at a time. The job gets a `request_id` that stays the same for as
 * long as the outcome is unknown, so that trying again cannot do the thing twice.
 */
export function useSubmission<Args extends unknown[]>(
  job: (requestId: string, ...args: Args) => Promise<unknown>,
  { changes = true } = {},
): Submission<Args> {
  const [state, setState] = useState<{ busy: boolean; error?: Error }>({ busy: false });
  const attempt = useRef({ id: randomId(), running: false }).current;

  async function run(...args: Args): Promise<boolean> {
    if (attempt.running) return false;
    attempt.running = true;
    setState({ busy: true });
    const error: Error | undefined = await job(attempt.id, ...args).then(
      () => undefined,
      (thrown) => thrown,
    );
    const unknown = error instanceof ApiError && ["offline", "unavailable"].includes(error.code);
    if (!unknown) attempt.id = randomId();
    attempt.running = false;
    setState({ busy: false, error });
    if (changes) announceChange();
    return !error;
  }
  return { run, busy: state.busy, error: state.error };
}
