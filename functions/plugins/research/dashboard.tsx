import {
  clientOf,
  defineDashboard,
  Empty,
  FormButton,
  Loaded,
  Markdown,
  Page,
  Time,
} from "bullpen-agency/dashboard";
import { useState } from "preact/hooks";
import type { research } from "./index.ts";

const { call, useAction } = clientOf<typeof research>();

export default defineDashboard({
  pages: [{ path: "memory", title: "Memory", icon: "book", position: 50, View: MemoryPage }],
});

function MemoryPage() {
  const memory = useAction("ListNotes", {});
  const [filter, setFilter] = useState("");
  const forgetAll = !!memory.data?.notes.length && (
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
        <Loaded from={memory}>
          {({ notes }) => {
            if (notes.length === 0) {
              return (
                <Empty icon="book" title="No notes yet">
                  When research turns up something worth keeping, it is noted here.
                </Empty>
              );
            }
            const found = notes.filter(({ subject, text }) =>
              `${subject} ${text}`.toLowerCase().includes(filter.toLowerCase()),
            );
            return (
              <>
                <input
                  type="search"
                  aria-label="Search the notes"
                  placeholder="Search"
                  onInput={(event) => setFilter(event.currentTarget.value)}
                />
                {found.length === 0 && <Empty icon="book" title="No note has that in it" />}
                <ul class="rows">
                  {found.map(({ note_id, subject, text, saved_at }) => (
                    <li key={note_id} class="item">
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
                        onSubmit={() => call("DeleteNotes", { note_id })}
                      >
                        <p class="verbatim">{text}</p>
                      </FormButton>
                    </li>
                  ))}
                </ul>
              </>
            );
          }}
        </Loaded>
      </div>
    </Page>
  );
}
