// Reads a provider's paged list, and keeps each page in the store. If a limit on calls cuts a reading short,
// the next reading continues from its cursor, in any instance.
import type { Platform } from "../../../lib.ts";
import { ProviderError } from "./client.ts";
import { listPartRecords, listRecords } from "./records.ts";

/** This many rows take about 400 KB, well under the limit of 1 MiB for a record. */
const ROWS_A_PART = 4000;

export interface PagedList<Row> {
  id: string;
  /** How long the finished list may be reused. Without this, only an unfinished reading is resumed. */
  freshMs?: ((isEmpty: boolean) => number) | undefined;
  fetchPage(
    cursor: string | undefined,
    pagesRead: number,
  ): Promise<{ rows: Row[]; cursor?: string | undefined }>;
}

interface Progress<Row> {
  rows: Row[];
  partIds: string[];
  pages: number;
  cursor?: string | undefined;
}

export async function readList<Row>(platform: Platform, list: PagedList<Row>): Promise<Row[]> {
  const { store, clock, newId } = platform;
  const { id } = list;
  const stored = await store.get(listRecords, id);
  const freshMs = list.freshMs?.(!stored?.partIds.length) ?? 0;
  const isUsable = stored && (stored.cursor || clock.now() < stored.fetchedAt + freshMs);
  const storedRows = isUsable ? await rowsOf<Row>(platform, stored.partIds) : undefined;
  let progress: Progress<Row> =
    stored && storedRows ? { ...stored, rows: storedRows } : { rows: [], partIds: [], pages: 0 };
  let outdated = storedRows ? [] : (stored?.partIds ?? []);

  while (!progress.pages || progress.cursor) {
    const page = await list.fetchPage(progress.cursor, progress.pages).catch(async (error) => {
      // A cursor that the provider no longer takes must not be tried for ever.
      if (progress.cursor && error instanceof ProviderError && !error.retryable)
        await store.transact((tx) => tx.delete(listRecords, id));
      throw error;
    });
    const rows = progress.rows.concat(page.rows);
    if (!page.cursor && !list.freshMs && !progress.pages) return rows;

    // Parts are never changed, so two instances that read at once cannot mix their pages.
    const fetchedAt = clock.now();
    const parts = Array.from({ length: Math.ceil(page.rows.length / ROWS_A_PART) }, (_, index) => ({
      id: newId(),
      fetchedAt,
      rows: page.rows.slice(index * ROWS_A_PART, (index + 1) * ROWS_A_PART),
    }));
    const partIds = [...progress.partIds, ...parts.map((part) => part.id)];
    const reached = { partIds, pages: progress.pages + 1, cursor: page.cursor };
    await store.transact((tx) => {
      for (const partId of outdated) tx.delete(listPartRecords, partId);
      for (const part of parts) tx.put(listPartRecords, part);
      tx.put(listRecords, { id, fetchedAt, ...reached });
    });
    progress = { ...reached, rows };
    outdated = [];
  }
  return progress.rows;
}

/** Returns undefined if a part has expired, since a list with a hole must not pass for the whole. */
async function rowsOf<Row>({ store }: Platform, partIds: readonly string[]): Promise<Row[] | undefined> {
  const parts = await Promise.all(partIds.map((id) => store.get(listPartRecords, id)));
  return parts.every((part) => part !== undefined) ? parts.flatMap((part) => part.rows as Row[]) : undefined;
}
