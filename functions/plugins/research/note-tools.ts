import { BullpenError, defineAction, defineTool, isoTime, mapEffect, paging, z } from "../../lib.ts";
import { eraseNotes, matchNotes, NOTE_LIMITS, type Note, readNotes, saveNote } from "./notes.ts";

const RECALLED_NOTES = 10;

const dateOf = ({ savedAt }: Note) => isoTime(savedAt).slice(0, 10);

export const saveNoteTool = defineTool({
  name: "save_note",
  description:
    "Saves a lasting finding for later conversations with this user. Not for prices, which go stale.",
  input: z.object({
    subject: z.string().trim().min(1).max(NOTE_LIMITS.subjectCharacters).describe("The company or topic"),
    text: z.string().trim().min(1).max(NOTE_LIMITS.textCharacters).describe("The finding and its link"),
  }),
  prepare: (content, { owner, clock }) =>
    mapEffect(saveNote(owner, { ...content, savedAt: clock.now() }), () => "Saved."),
});

export const recallNotesTool = defineTool({
  name: "recall_notes",
  description: "Finds the notes saved in earlier conversations with this user, with their dates.",
  input: z.object({
    query: z.string().max(500).optional().describe("Keywords. Without any, the latest notes"),
  }),
  // A note may repeat what a page said, so it is untrusted. It is erased from the trace, as the owner may delete it.
  untrusted: true,
  transient: true,
  hearsay: true,
  async run({ query }, { store, owner }) {
    const all = await readNotes(store, owner);
    const found = await matchNotes(all, query);
    const notes = found
      .slice(0, RECALLED_NOTES)
      .map((note) => ({ saved: dateOf(note), subject: note.subject, text: note.text }));
    return { notes, matching: found.length, total: all.length };
  },
});

const listNotes = defineAction({
  name: "ListNotes",
  description:
    "The notes that the Researcher has saved for you: newest first, or a query's best matches first.",
  audience: "owner",
  writes: false,
  input: z.object({
    query: z.string().max(500).optional().describe("Words to search for."),
    limit: z.int().min(1).max(NOTE_LIMITS.notes).optional().describe("Without it, every note."),
    cursor: paging.cursor,
  }),
  output: z.object({
    notes: z.array(
      z.object({ note_id: z.string(), subject: z.string(), text: z.string(), saved_at: z.string() }),
    ),
    next_cursor: z.string().optional().describe("Given when more notes follow."),
    total: z.int().optional().describe("Given with next_cursor: how many notes all the pages hold."),
  }),
  async handler({ query, limit = NOTE_LIMITS.notes, cursor }, { store, caller }) {
    const notes = await matchNotes(await readNotes(store, caller.owner), query);
    const start = cursor ? positionOf(cursor, notes) : 0;
    const next = notes[start + limit];
    return {
      ...(next && { next_cursor: `${start + limit}-${keyOf(next)}`, total: notes.length }),
      notes: notes.slice(start, start + limit).map(({ id, subject, text, savedAt }) => ({
        note_id: id,
        subject,
        text,
        saved_at: isoTime(savedAt),
      })),
    };
  },
});

const keyOf = ({ id, savedAt }: Note) => `${id}-${savedAt}`;

/** A cursor names the next note, since others may be saved or deleted meanwhile. If that one is gone, its position serves. */
function positionOf(cursor: string, notes: Note[]): number {
  const [, position, key] = /^(\d+)-(.+)$/.exec(cursor) ?? [];
  if (!key) throw new BullpenError("invalid_request", "cursor: give the next_cursor of the page before.");
  const found = notes.findIndex((note) => keyOf(note) === key);
  return found >= 0 ? found : Number(position);
}

const deleteNotes = defineAction({
  name: "DeleteNotes",
  description: "Erases one of the Researcher's notes, or all of them.",
  audience: "owner",
  writes: true,
  input: z.object({
    note_id: z.string().optional(),
    all: z.boolean().optional(),
    request_id: z
      .string()
      .max(200)
      .optional()
      .describe("Any unique text. A repeat with it erases nothing more."),
  }),
  output: z.object({ deleted: z.int() }),
  async handler({ note_id, all = false }, { caller, once }) {
    if (all === (note_id !== undefined)) {
      throw new BullpenError("invalid_request", "note_id: give either this or all: true.");
    }
    const { deleted } = await once(() => eraseNotes(caller.owner, ({ id }) => all || id === note_id));
    if (!all && deleted === 0) throw new BullpenError("not_found", "note_id: there is no such note.");
    return { deleted };
  },
});

export const noteActions = [listNotes, deleteNotes];
