import {
  BullpenError,
  defineCollection,
  derivedId,
  type Effect,
  queryAll,
  type Reader,
  type Transaction,
  z,
} from "../../lib.ts";
import { rankTexts } from "../documents/index.ts";

/** `perNotebook` is chosen so that a full notebook fits in one record, whatever characters it holds. */
export const NOTE_LIMITS = { notes: 10_000, perNotebook: 150, subjectCharacters: 80, textCharacters: 1000 };

const noteSchema = z.object({ id: z.string(), subject: z.string(), text: z.string(), savedAt: z.number() });
export type Note = z.infer<typeof noteSchema>;

const notebookSchema = z.object({
  id: z.string(),
  owner: z.string(),
  /** Later notebooks have higher numbers. An owner's first has none. */
  volume: z.int().optional(),
  /** Newest first. */
  notes: z.array(noteSchema),
});
type Notebook = z.infer<typeof notebookSchema>;

/** Notes are kept many to a record, so that searching a thousand costs seven reads. */
export const notebooks = defineCollection({
  name: "notebooks",
  version: 1,
  schema: notebookSchema,
  indexes: { owner: ({ owner }) => [owner] },
});

/** Newest first. */
export async function readNotes(reader: Reader, owner: string): Promise<Note[]> {
  return (await readNotebooks(reader, owner)).flatMap(({ notes }) => notes);
}

/** The notes that match the query, best first and then newest. Without a query, all of them. */
export async function matchNotes(notes: Note[], query = ""): Promise<Note[]> {
  if (!query.trim()) return notes;
  // The subject stands twice, so that its words count for more than the text's.
  return rankTexts(notes, ({ subject, text }) => `${subject}\n${subject}\n${text}`, query);
}

/** Saving the same words again only renews their date. At the limit a new note is refused, and none is dropped. */
export function saveNote(owner: string, content: Omit<Note, "id">): Effect<void> {
  const note = { id: derivedId(owner, content.subject, content.text), ...content };
  return {
    lock: lockOf(owner),
    async commit(tx) {
      const stored = await readNotebooks(tx, owner);
      const others = stored.map((notebook) => without(notebook, ({ id }) => id === note.id));
      if (countIn(others) >= NOTE_LIMITS.notes) {
        const message = `Not saved: the user has ${NOTE_LIMITS.notes} notes, which is the limit. Tell them to delete some on the Memory page.`;
        throw new BullpenError("refused", message);
      }
      const [newest, ...older] = others;
      const hasRoom = newest && newest.notes.length < NOTE_LIMITS.perNotebook;
      const open = hasRoom ? newest : notebookAfter(newest, owner);
      writeChanged(tx, stored, [{ ...open, notes: [note, ...open.notes] }, ...(hasRoom ? older : others)]);
    },
  };
}

export function eraseNotes(owner: string, isErased: (note: Note) => boolean): Effect<{ deleted: number }> {
  return {
    lock: lockOf(owner),
    async commit(tx) {
      const stored = await readNotebooks(tx, owner);
      const kept = stored.map((notebook) => without(notebook, isErased));
      writeChanged(tx, stored, kept);
      return { deleted: countIn(stored) - countIn(kept) };
    },
  };
}

async function readNotebooks(reader: Reader, owner: string): Promise<Notebook[]> {
  const all = await Array.fromAsync(queryAll(reader, notebooks, "owner", { prefix: [owner], limit: 20 }));
  return all.sort((left, right) => (right.volume ?? 0) - (left.volume ?? 0));
}

function notebookAfter(last: Notebook | undefined, owner: string): Notebook {
  if (!last) return { id: derivedId(owner), owner, notes: [] };
  const volume = (last.volume ?? 0) + 1;
  return { id: derivedId(owner, volume), owner, volume, notes: [] };
}

/** Gives the same object if it has no such note. */
function without(notebook: Notebook, isErased: (note: Note) => boolean): Notebook {
  return notebook.notes.some(isErased)
    ? { ...notebook, notes: notebook.notes.filter((note) => !isErased(note)) }
    : notebook;
}

function writeChanged(tx: Transaction, stored: Notebook[], wanted: Notebook[]): void {
  for (const notebook of wanted.filter((notebook) => !stored.includes(notebook))) {
    if (notebook.notes.length > 0) tx.put(notebooks, notebook);
    else tx.delete(notebooks, notebook.id);
  }
}

const countIn = (all: Notebook[]) => all.reduce((sum, { notes }) => sum + notes.length, 0);
const lockOf = (owner: string) => `notebook ${derivedId(owner)}`;
