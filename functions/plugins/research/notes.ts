import { defineCollection, derivedId, type Effect, type Reader, z } from "../../lib.ts";

/** Chosen so that a full notebook fits in one record, whatever characters it holds. */
export const NOTE_LIMITS = { notes: 150, subjectCharacters: 80, textCharacters: 1000 };

const noteSchema = z.object({ id: z.string(), subject: z.string(), text: z.string(), savedAt: z.number() });
export type Note = z.infer<typeof noteSchema>;

/** All of an owner's notes, newest first, so that recalling them is one read. */
export const notebooks = defineCollection({
  name: "notebooks",
  version: 1,
  schema: z.object({ id: z.string(), owner: z.string(), notes: z.array(noteSchema) }),
  indexes: { owner: ({ owner }) => [owner] },
});

export async function readNotes(reader: Reader, owner: string): Promise<Note[]> {
  return (await reader.get(notebooks, derivedId(owner)))?.notes ?? [];
}

/** Saving the same words again only renews their date. A full notebook drops its oldest note. */
export function saveNote(owner: string, content: Omit<Note, "id">): Effect<{ removed: Note[] }> {
  const note = { id: derivedId(owner, content.subject, content.text), ...content };
  return rewrite(owner, (notes) => {
    const all = [note, ...notes.filter(({ id }) => id !== note.id)];
    return { kept: all.slice(0, NOTE_LIMITS.notes), removed: all.slice(NOTE_LIMITS.notes) };
  });
}

export function eraseNotes(owner: string, isErased: (note: Note) => boolean): Effect<{ removed: Note[] }> {
  return rewrite(owner, (notes) => ({
    kept: notes.filter((note) => !isErased(note)),
    removed: notes.filter(isErased),
  }));
}

function rewrite(
  owner: string,
  change: (notes: Note[]) => { kept: Note[]; removed: Note[] },
): Effect<{ removed: Note[] }> {
  const id = derivedId(owner);
  return {
    lock: `notebook ${id}`,
    async commit(tx) {
      const { kept, removed } = change(await readNotes(tx, owner));
      if (kept.length > 0) tx.put(notebooks, { id, owner, notes: kept });
      else tx.delete(notebooks, id);
      return { removed };
    },
  };
}

/**
 * The notes that share a word with the query, best first and then newest. A rare word counts for
 * more than a common one, and a word of the subject for more than a word of the text.
 */
export function matchNotes(notes: readonly Note[], query: string): Note[] {
  const ranked = notes.map((note) => ({
    note,
    subject: wordsOf(note.subject),
    text: wordsOf(note.text),
    score: 0,
  }));
  for (const word of wordsOf(query)) {
    const matches = ranked.filter(({ subject, text }) => subject.has(word) || text.has(word));
    for (const match of matches) match.score += (match.subject.has(word) ? 3 : 1) / matches.length;
  }
  return ranked
    .filter(({ score }) => score > 0)
    .sort((left, right) => right.score - left.score)
    .map(({ note }) => note);
}

/** Chinese and Japanese have no spaces, so each of their characters counts as a word. */
function wordsOf(text: string): Set<string> {
  return new Set(text.toLowerCase().match(/\p{Script=Han}|[[\p{L}\p{M}\p{N}]--\p{Script=Han}]+/gv));
}
