import {
  clientOf,
  defineDashboard,
  Empty,
  FormButton,
  Loaded,
  Markdown,
  More,
  Page,
  plural,
  type ReplyOf,
  Time,
  useParam,
} from "bullpen-agency/dashboard";
import { useEffect, useState } from "preact/hooks";
import type { research } from "./index.ts";

const { call, useAction, usePages } = clientOf<typeof research>();

const NOTES_A_PAGE = 50;
const TYPING_PAUSE_MS = 250;

export default defineDashboard({
  pages: [{ path: "memory", title: "Memory", icon: "book", position: 8, View: MemoryPage }],
});

/** The search is kept in the address, which follows the box once the typing pauses. */
function useSearch() {
  const [query = "", setQuery] = useParam("search", { replace: true });
  const [typing, setTyping] = useState<string>();
  useEffect(() => {
    if (typing === undefined) return;
    const settle = () => {
      setQuery(typing);
      setTyping(undefined);
    };
    const timer = setTimeout(settle, typing ? TYPING_PAUSE_MS : 0);
    return () => clearTimeout(timer);
  }, [typing]);
  return { typed: typing ?? query, query: query.trim(), search: setTyping };
}

function MemoryPage() {
  const { typed, query, search } = useSearch();
  const memory = usePages(
    "ListNotes",
    { query, limit: NOTES_A_PAGE },
    { items: ({ notes }) => notes, id: ({ note_id }) => note_id },
  );
  const hasNone = !query && memory.data?.length === 0;
  return (
    <Page
      title="Memory"
      about="Notes that the agents keep from one conversation to the next."
      actions={<ForgetAll isSearching={query !== ""} onForgotten={() => search("")} />}
    >
      <div class="card">
        {!hasNone && (
          <input
            type="search"
            aria-label="Search the notes"
            placeholder="Search"
            maxLength={500}
            value={typed}
            onInput={(event) => search(event.currentTarget.value)}
          />
        )}
        <Loaded from={memory}>
          {(notes) => {
            if (notes.length > 0)
              return (
                <ul class="rows">
                  {notes.map((note) => (
                    <NoteItem key={note.note_id} {...note} />
                  ))}
                </ul>
              );
            if (query) return <Empty icon="book" title="No note has that in it" />;
            return (
              <Empty icon="book" title="No notes yet">
                When research turns up something worth keeping, it is noted here.
              </Empty>
            );
          }}
        </Loaded>
        <More of={memory} />
      </div>
    </Page>
  );
}

function ForgetAll({ isSearching, onForgotten }: { isSearching: boolean; onForgotten(): void }) {
  const { data } = useAction("ListNotes", { limit: 1 });
  const total = data?.total ?? data?.notes.length;
  if (!total) return null;
  return (
    <FormButton
      label="Forget all"
      title={`Forget ${total > 1 ? "all " : ""}${plural(total, "note")}?`}
      submit={`Forget ${plural(total, "note")}`}
      danger
      onSubmit={(_, request_id) => call("DeleteNotes", { all: true, request_id }).then(onForgotten)}
    >
      <p>{isSearching && "This includes the notes that your search hides. "}It cannot be undone.</p>
    </FormButton>
  );
}

function NoteItem({
  note_id,
  subject,
  text,
  saved_at,
}: ReplyOf<typeof research, "ListNotes">["notes"][number]) {
  return (
    <li class="item">
      <div>
        <strong>{subject}</strong>
        <Markdown text={text} />
        <p class="muted fine">
          <Time iso={saved_at} />
        </p>
      </div>
      <FormButton
        kind="small"
        label="Forget"
        title="Forget this note?"
        submit="Forget it"
        danger
        onSubmit={(_, request_id) => call("DeleteNotes", { note_id, request_id })}
      >
        <p class="verbatim">{text}</p>
      </FormButton>
    </li>
  );
}
