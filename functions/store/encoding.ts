// How records look in either database: one JSON string, its format version, and one sortable string
// for each index. Every query is then a range over a single field, which needs no composite index.
import { BullpenError } from "../core/errors.ts";
import type { AnyCollection, Collection, Identified, KeyPart } from "./collection.ts";
import type { Page, Query } from "./store.ts";

/** Firestore's limit is 1 MiB for the whole document; the rest is left for its name and keys. */
const MAX_RECORD_BYTES = 1_040_000;
const MAX_KEY_BYTES = 1500;
/** Ends each part of a key, and sorts before every character that a part can hold. */
const PART_END = " ";
const AFTER_PART_END = "!";

export interface EncodedRecord {
  json: string;
  /** In the order of the collection's indexes; null where the record is not in one. */
  keys: (string | null)[];
  expiresAt: number | null;
}

export function encodeRecord(collection: Collection, record: Identified): EncodedRecord {
  if (!isValidId(collection, record.id)) throw new Error(`"${record.id}" is no id for ${collection.name}.`);
  const json = JSON.stringify(record);
  if (exceeds(json, MAX_RECORD_BYTES)) {
    throw new BullpenError("too_large", `A record in ${collection.name} would pass the limit of 1 MiB.`);
  }
  const keys = Object.values(collection.indexes).map((index) =>
    encodeKey(index(record), record.id, collection),
  );
  return { json, keys, expiresAt: collection.expiresAt?.(record) ?? null };
}

/**
 * Computes a stored record's keys in the collection's present indexes. One odd record must not fail every
 * query, so a record is left out of any index whose function throws on it. If the record cannot be read at
 * all, the result is undefined and the caller leaves its keys as they are.
 */
export function keysOfStored(
  collection: Collection,
  read: () => Identified,
): EncodedRecord["keys"] | undefined {
  const record = unlessItThrows(read);
  return (
    record &&
    Object.values(collection.indexes).map(
      (index) => unlessItThrows(() => encodeKey(index(record), record.id, collection)) ?? null,
    )
  );
}

export function decodeRecord<Item extends Identified>(
  collection: Collection<Item, never>,
  version: number,
  json: string,
): Item {
  const record: unknown = JSON.parse(json);
  return version === collection.version ? (record as Item) : upgradeRecord(collection, version, record);
}

/** Brings a record of any known format up to date and validates it. */
export function upgradeRecord<Item extends Identified>(
  collection: Collection<Item, never>,
  version: number,
  record: unknown,
): Item {
  if (version === collection.version) return collection.schema.parse(record);
  if (version < collection.version && collection.upgrade) {
    return collection.schema.parse(collection.upgrade(record, version));
  }
  throw new BullpenError(
    "unknown_format",
    `A record in ${collection.name} has format ${version}, and this Bullpen reads format ` +
      `${collection.version}. Use the release that wrote it, or a later one.`,
  );
}

/** Ids come from requests too. Reads check this first, so an id that could not be stored just finds nothing. */
export function isValidId(collection: AnyCollection, id: string): boolean {
  const pattern = collection.under ? /^[\w-][\w.:=^-]*\/[\w-][\w.:=^-]*$/ : /^[\w^-][\w.:=^-]*$/;
  return id.length <= 500 && pattern.test(id) && !/(^|\/)__.*__(\/|$)/.test(id);
}

/** The keys that a query covers: from `start`, up to but not including `end`. */
export function keyRange(
  collection: Collection,
  index: string,
  query: Query,
): { start: string; end: string } {
  if (!Object.hasOwn(collection.indexes, index))
    throw new Error(`${collection.name} has no index "${index}".`);
  const prefix = query.prefix ?? [];
  let start = encodeParts(query.from === undefined ? prefix : [...prefix, query.from]);
  const last = encodeParts(query.to === undefined ? prefix : [...prefix, query.to]);
  let end = last ? last.slice(0, -1) + AFTER_PART_END : "\u007f";
  if (query.cursor) {
    const seen = cursorPosition(query.cursor);
    if (query.descending && seen < end) end = seen;
    if (!query.descending && seen >= start) start = seen + PART_END;
  }
  return { start, end };
}

/** Makes a page from up to `limit + 1` rows; the extra one only shows that more follow. */
export function toPage<Row, Item>(
  rows: readonly Row[],
  limit: number,
  read: (row: Row) => Item,
  positionOf: (row: Row) => string,
): Page<Item> {
  const last = rows.length > limit ? rows[limit - 1] : undefined;
  return {
    records: rows.slice(0, limit).map(read),
    cursor: last === undefined ? undefined : Buffer.from(positionOf(last)).toString("base64url"),
  };
}

export function cursorPosition(cursor: string): string {
  const position = Buffer.from(cursor, "base64url").toString();
  if (/^[ -~]{1,1500}$/.test(position) && Buffer.from(position).toString("base64url") === cursor) {
    return position;
  }
  throw new BullpenError("invalid_request", "cursor: use the next_cursor of an earlier reply, unchanged.");
}

function unlessItThrows<Result>(attempt: () => Result): Result | undefined {
  try {
    return attempt();
  } catch {
    return undefined;
  }
}

function encodeKey(parts: readonly KeyPart[] | undefined, id: string, { name }: Collection): string | null {
  if (!parts) return null;
  const key = encodeParts(parts) + id;
  if (exceeds(key, MAX_KEY_BYTES)) throw new Error(`An index key in ${name} is too long.`);
  return key;
}

const encodeParts = (parts: readonly KeyPart[]) => parts.map((part) => encodePart(part) + PART_END).join("");

function encodePart(part: KeyPart): string {
  if (typeof part === "string") return encodeURIComponent(part.toWellFormed());
  if (!Number.isSafeInteger(part) || part < 0) throw new Error(`${part} cannot be part of an index key.`);
  return String(part).padStart(16, "0");
}

/** No character takes more than three bytes, so the bytes of a short text need not be counted. */
function exceeds(text: string, maxBytes: number): boolean {
  return text.length * 3 > maxBytes && Buffer.byteLength(text) > maxBytes;
}
