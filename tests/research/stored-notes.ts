import { derivedId, type Store } from "../../functions/lib.ts";
import { NOTE_LIMITS, notebooks } from "../../functions/plugins/research/notes.ts";

/** Stores numbered notes in one transaction, as saving them one by one would leave them. */
export function storeNotes(store: Store, owner: string, count: number): Promise<void> {
  const notes = Array.from({ length: count }, (_, number) => {
    const [subject, text] = [`Company ${number}`, `Finding ${number}.`];
    return { id: derivedId(owner, subject, text), subject, text, savedAt: number };
  });
  return store.transact((tx) => {
    for (const [volume, held] of Map.groupBy(notes, (_, at) => Math.floor(at / NOTE_LIMITS.perNotebook))) {
      const place = volume ? { id: derivedId(owner, volume), volume } : { id: derivedId(owner) };
      tx.put(notebooks, { ...place, owner, notes: held.reverse() });
    }
  });
}
