// Replaying a ledger needs only its amounts. Firestore charges for each record that is read, so the amounts
// of every hundred entries are also kept together, as a page. Entries never change, and so neither do pages.
import { defineCollection, pacer, type Reader, type Store, type Transaction, z } from "../../../lib.ts";
import { type Account, accountRecords, type Entry, entrySchema, ledgerRecords } from "./records.ts";

export const PAGE_LENGTH = 100;
const PAGES_AT_ONCE = 10;
/** A transfer lists the price of every holding, so a page of transfers can outgrow a record. */
const MAX_PAGE_BYTES = 500_000;

const postingSchema = entrySchema.pick({
  sequence: true,
  time: true,
  type: true,
  cash: true,
  flow: true,
  prices: true,
  valueBefore: true,
  shares: true,
  price: true,
  perShare: true,
});
export type Posting = z.infer<typeof postingSchema>;

/** Drops an entry's rationale and sources, with which a whole ledger would take too much memory. */
export function postingOf(entry: Entry): Posting {
  const { sequence, time, type, cash, flow, prices, valueBefore, shares, price, perShare } = entry;
  return { sequence, time, type, cash, flow, prices, valueBefore, shares, price, perShare };
}

const pageSchema = z.object({
  id: z.string(),
  owner: z.string(),
  accountId: z.string(),
  /** Page 0 holds sequences 1 to 100. */
  number: z.number(),
  postings: z.array(postingSchema),
});
type LedgerPage = z.infer<typeof pageSchema>;

/** Any page may be missing. Its entries are then read from the ledger. */
export const ledgerPages = defineCollection({
  name: "ledgerPages",
  version: 1,
  schema: pageSchema,
  indexes: { owner: (page) => [page.owner, page.accountId, page.number] },
});

/** How many pages are full once the ledger has reached this sequence. */
export const fullPagesAt = (sequence: number) => Math.floor(sequence / PAGE_LENGTH);

/** The pages that are completed by entries about to be stored. It reads only if there are any. */
export async function pagesFilledBy(reader: Reader, account: Account, added: readonly Entry[]) {
  const stored = account.sequence - added.length;
  if (fullPagesAt(stored) === fullPagesAt(account.sequence)) return [];
  const earlier = await fromLedger(reader, account, fullPagesAt(stored) * PAGE_LENGTH, stored);
  return pagesOf(account, [...earlier, ...added.map(postingOf)]);
}

/** The account's postings after a sequence, in the order in which they were posted. */
export async function readPostings(store: Store, account: Account, after: number): Promise<Posting[]> {
  const full = fullPagesAt(account.sequence);
  const postings: Posting[] = [];
  const pace = pacer();
  for (let first = fullPagesAt(after); first < full; first += PAGES_AT_ONCE) {
    const batch = await readPages(store, account, first, Math.min(PAGES_AT_ONCE, full - first));
    postings.push(...batch.filter(({ sequence }) => sequence > after));
    await pace(batch.length);
  }
  const rest = await fromLedger(store, account, Math.max(after, full * PAGE_LENGTH), account.sequence);
  return postings.concat(rest);
}

/** Where pages are missing, as in a ledger stored in format 1, it makes them for the next time. */
async function readPages(store: Store, account: Account, first: number, count: number): Promise<Posting[]> {
  const query = { prefix: [account.owner, account.id], from: first, to: first + count - 1, limit: count };
  const { records } = await store.query(ledgerPages, "owner", query);
  const stored = new Map(records.map(({ number, postings }) => [number, postings]));
  const numbers = Array.from({ length: count }, (_, offset) => first + offset);
  const missing = numbers.filter((number) => !stored.has(number));
  if (!missing.length) return records.flatMap(({ postings }) => postings);

  const [after, through] = [Math.min(...missing) * PAGE_LENGTH, (Math.max(...missing) + 1) * PAGE_LENGTH];
  const read = await fromLedger(store, account, after, through);
  const made = pagesOf(account, read).filter(({ number }) => !stored.has(number));
  if (made.length) await store.transact((tx) => putUnlessErased(tx, account, made));
  const byPage = groupByPage(read);
  return numbers.flatMap((number) => stored.get(number) ?? byPage.get(number) ?? []);
}

/** During the read the account may have been deleted, or erased with its owner's data and begun anew. */
async function putUnlessErased(tx: Transaction, account: Account, pages: readonly LedgerPage[]) {
  const latest = await tx.get(accountRecords, account.id);
  if (latest?.start.time !== account.start.time || latest.isDeleted) return;
  for (const page of pages) tx.put(ledgerPages, page);
}

async function fromLedger(reader: Reader, { owner, id }: Account, after: number, through: number) {
  if (after >= through) return [];
  const query = { prefix: [owner, id], from: after + 1, to: through, limit: through - after };
  return (await reader.query(ledgerRecords, "owner", query)).records.map(postingOf);
}

const groupByPage = (all: readonly Posting[]) =>
  Map.groupBy(all, ({ sequence }) => fullPagesAt(sequence - 1));

/** The whole pages among these postings. */
function pagesOf({ owner, id }: Account, all: readonly Posting[]): LedgerPage[] {
  return [...groupByPage(all)]
    .filter(([, postings]) => postings.length === PAGE_LENGTH)
    .filter(([, postings]) => Buffer.byteLength(JSON.stringify(postings)) <= MAX_PAGE_BYTES)
    .map(([number, postings]) => ({ id: `${id}-${number}`, owner, accountId: id, number, postings }));
}
