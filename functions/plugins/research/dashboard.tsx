import {
  clientOf,
  defineDashboard,
  Empty,
  FormButton,
  Loaded,
  Markdown,
  More,
  Page,
  type ReplyOf,
  Time,
} from "bullpen-agency/dashboard";
import { useEffect, useState } from "preact/hooks";
import type { research } from "./index.ts";

const { call, usePages } = clientOf<typeof research>();

const NOTES_A_PAGE = 50;
const TYPING_PAUSE_MS = 250;

export default defineDashboard({
  pages: [{ path: "memory", title: "Memory", icon: "book", position: 50, View: MemoryPage }],
});

function MemoryPage() {
  const [typed, setTyped] = useState("");
  const [query, setQuery] = useState("");
  useEffect(() => {
    const timer = setTimeout(() => setQuery(typed.trim()), TYPING_PAUSE_MS);
    return () => clearTimeout(timer);
  }, [typed]);
  const memory = usePages(
    "ListNotes",
    { query, limit: NOTES_A_PAGE },
    { items: ({ notes }) => notes, id: ({ note_id }) => note_id },
  );
  const hasNone = !query && memory.data?.length === 0;
  // Beside a search's results, it would seem to forget only those.
  const forgetAll = !query && !!memory.data?.length && (
    <FormButton
      label="Forget all"
      title="Forget every note?"
      submit="Forget all"
      danger
      onSubmit={() => call("DeleteNotes", { all: true })}
    >
      <p>This cannot be undone.</p>
    </FormButton>
  );
  return (
    <Page
      title="Memory"
      about="Notes that the agents keep from one conversation to the next."
      actions={forgetAll}
    >
      <div class="card">
        {!hasNone && (
          <input
            type="search"
            aria-label="Search the notes"
            placeholder="Search"
            maxLength={500}
            value={typed}
            onInput={(event) => setTyped(event.currentTarget.value)}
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

function NoteItem({
  note_id,
  subject,
  text,
  saved_at,
}: ReplyOf<typeof research, "ListNotes">["notes"][number]) {
  // A change reloads only the first page, so a note on a later one would stay in view.
  const [isForgotten, setForgotten] = useState(false);
  if (isForgotten) return null;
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
        onSubmit={() => call("DeleteNotes", { note_id }).then(() => setForgotten(true))}
      >
        <p class="verbatim">{text}</p>
      </FormButton>
    </li>
  );
}
