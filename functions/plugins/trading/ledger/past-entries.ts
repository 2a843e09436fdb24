// Reads past ledger entries, which are needed to apply a split or a dividend that is reported late.
import type { Reader, Store } from "../../../lib.ts";
import { type Decimal, dateOf, decimal, sum } from "../../market/index.ts";
import type { Books } from "./books.ts";
import { fullPagesAt, PAGE_LENGTH, type Posting, postingOf, readPostings } from "./postings.ts";
import { type Account, ledgerRecords, type Position } from "./records.ts";

/** The entries dated `from` or later, as the ledger stood at `sequence`. */
export interface PastEntries {
  from: string;
  sequence: number;
  postings: Posting[];
}

export const EARLIEST_DATE = "1970-01-01";

export async function readPastEntries(store: Store, account: Account, from: string): Promise<PastEntries> {
  const { id, start, sequence } = account;
  if (sequence === start.sequence) return { from, sequence, postings: [] };
  const since = Math.max(0, Date.parse(from));
  // If there are more entries than this, it takes fewer reads to go through the whole ledger by pages.
  const limit = PAGE_LENGTH + fullPagesAt(sequence - start.sequence);
  const { records, cursor } = await store.query(ledgerRecords, "time", { prefix: [id], from: since, limit });
  const found = cursor ? await readPostings(store, account, start.sequence) : records.map(postingOf);
  const postings = found
    .filter((one) => one.time >= since && one.sequence > start.sequence && one.sequence <= sequence)
    .sort((a, b) => a.time - b.time);
  return { from, sequence, postings };
}

/** Inside a commit, adds the entries posted since the first read and drops those from before a reset. */
export async function renewPastEntries(
  reader: Reader,
  past: PastEntries,
  { id, start, sequence }: Account,
): Promise<PastEntries> {
  const added = Array.from({ length: sequence - past.sequence }, (_, index) =>
    reader.get(ledgerRecords, `${id}-${past.sequence + index + 1}`),
  );
  const later = (await Promise.all(added)).flatMap((entry) => (entry ? postingOf(entry) : []));
  const postings = [...past.postings, ...later].filter((posting) => posting.sequence > start.sequence);
  return { ...past, sequence, postings };
}

type Dated = Pick<Posting, "time" | "type">;
const PRIORITY_IN_DAY: Partial<Record<Posting["type"], number>> = { split: 0, dividend: 1 };
const priorityOf = (type: Posting["type"]) => PRIORITY_IN_DAY[type] ?? 2;

/** At one instant a split comes first and then a dividend, however late either was posted. */
export const inOrderOfEffect = (a: Dated, b: Dated): number =>
  a.time - b.time || priorityOf(a.type) - priorityOf(b.type);

/** One holding's stored entries, together with those that the current change has posted so far. */
export class HoldingEntries {
  readonly position: Position;
  readonly #books: Books;
  readonly #entries: Posting[];
  #postedSeen = 0;

  constructor(books: Books, position: Position, stored: readonly Posting[]) {
    this.position = position;
    this.#books = books;
    this.#entries = [...stored];
  }

  get entries(): readonly Posting[] {
    for (const entry of this.#books.entries.slice(this.#postedSeen)) {
      if (entry.shares?.symbol === this.position.symbol) this.#entries.push(postingOf(entry));
    }
    this.#postedSeen = this.#books.entries.length;
    return this.#entries;
  }

  on(date: string, type: Posting["type"]): Posting[] {
    return this.entries.filter((entry) => entry.type === type && dateOf(entry.time) === date);
  }

  /** The entries from a date's split or dividend on, in the order in which they took effect. */
  from(date: string, type: "split" | "dividend"): Posting[] {
    const isBefore = (entry: Posting) =>
      dateOf(entry.time) < date || (dateOf(entry.time) === date && priorityOf(entry.type) < priorityOf(type));
    return this.entries.filter((entry) => !isBefore(entry)).sort(inOrderOfEffect);
  }

  /** The shares that a split or a dividend on this date applies to: those held before that day's trades. */
  heldFor(date: string, type: "split" | "dividend"): Decimal {
    return decimal(this.position.quantity).minus(sharesIn(this.from(date, type)));
  }
}

export const sharesIn = (entries: readonly Posting[]): Decimal =>
  sum(entries.map(({ shares }) => shares?.quantity ?? 0));

export const cashIn = (entries: readonly Posting[]): Decimal => sum(entries.map(({ cash }) => cash));
