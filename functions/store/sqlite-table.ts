import type { DatabaseSync, StatementSync } from "node:sqlite";
import type { Collection, Identified } from "./collection.ts";
import {
  cursorPosition,
  decodeRecord,
  type EncodedRecord,
  keyRange,
  keysOfStored,
  toPage,
} from "./encoding.ts";
import type { Page, Query, Scan } from "./store.ts";

type Row = [version: number, json: string, position: string, ...keys: (string | null)[]];

const PURGE_BATCH = 500;
const BACKFILL_BATCH = 100;

/**
 * The SQL for one collection. Names are safe to splice in, as `defineCollection` checks them.
 *
 * The table `complete_indexes` lists the indexes that hold every record, and any other is filled in before
 * it is queried. An index is incomplete when it is new, and again after code that lacks it has written.
 */
export class SqliteTable<Item extends Identified = Identified> {
  readonly collection: Collection<Item>;
  readonly #db: DatabaseSync;
  readonly #name: string;
  readonly #keyColumns: string[];
  readonly #indexed: string[];
  readonly #statements = new Map<string, StatementSync>();
  readonly #select: StatementSync;
  readonly #selectIndexed: StatementSync;
  readonly #insert: StatementSync;
  readonly #isIndexComplete: StatementSync;
  readonly #forgetOtherIndexes: StatementSync;

  constructor(db: DatabaseSync, collection: Collection<Item>) {
    this.#db = db;
    this.collection = collection;
    this.#name = `"${collection.name}"`;
    const indexes = Object.keys(collection.indexes);
    this.#keyColumns = indexes.map((index) => `by_${index}`);
    this.#indexed = ["expires_at", ...this.#keyColumns];
    this.#create();
    this.#select = this.#prepare(`SELECT version, json FROM ${this.#name} WHERE id = ?`);
    const columns = ["version", "json", ...this.#indexed];
    this.#insert = db.prepare(
      `INSERT INTO ${this.#name} (id, ${columns.join()}) VALUES (?${", ?".repeat(columns.length)})`,
    );
    this.#selectIndexed = this.#prepare(
      `SELECT rowid, ${this.#indexed.join()} FROM ${this.#name} WHERE id = ?`,
    );
    const ofCollection = `FROM complete_indexes WHERE collection = '${collection.name}'`;
    const isOwn = `version = ${collection.version} AND name IN (${indexes.map((index) => `'${index}'`).join()})`;
    this.#isIndexComplete = db.prepare(`SELECT 1 ${ofCollection} AND ${isOwn} AND name = ?`);
    this.#forgetOtherIndexes = db.prepare(`DELETE ${ofCollection} AND NOT (${isOwn})`);
  }

  get(id: string, ifInIndex?: string): Item | undefined {
    const statement = ifInIndex
      ? this.#prepare(`SELECT version, json FROM ${this.#name} WHERE by_${ifInIndex} = ?`)
      : this.#select;
    const row = statement.get(id) as Row | undefined;
    return row && decodeRecord(this.collection, row[0], row[1]);
  }

  query(index: string, query: Query): Page<Item> {
    const { start, end } = keyRange(this.collection, index, query);
    if (!this.#isIndexComplete.get(index)) this.#withWriteLock(() => this.#backfillIndexes());
    const key = `by_${index}`;
    const statement = this.#prepare(
      `SELECT version, json, ${key} FROM ${this.#name} WHERE ${key} >= ? AND ${key} < ?
       ORDER BY ${key} ${query.descending ? "DESC" : "ASC"} LIMIT ?`,
    );
    return this.#page(statement.all(start, end, query.limit + 1), query.limit);
  }

  /** `db` is the store's own connection or a snapshot's. */
  scan({ limit, cursor }: Scan, db: DatabaseSync): Page<Item> {
    const sql = `SELECT version, json, id FROM ${this.#name} WHERE id > ? ORDER BY id LIMIT ?`;
    const statement = db.prepare(sql);
    statement.setReturnArrays(true);
    return this.#page(statement.all(cursor ? cursorPosition(cursor) : "", limit + 1), limit);
  }

  /** SQLite rewrites the index of every column that an update names, so this names only those that change. */
  put(id: string, { json, keys, expiresAt }: EncodedRecord): void {
    const { version } = this.collection;
    const values = [expiresAt, ...keys];
    const row = this.#selectIndexed.get(id) as [rowid: number, ...stored: typeof values] | undefined;
    if (!row) return void this.#insert.run(id, version, json, ...values);
    const hasChanged = (_: unknown, position: number) => values[position] !== row[position + 1];
    const columns = ["version", "json", ...this.#indexed.filter(hasChanged)];
    const update = this.#prepare(`UPDATE ${this.#name} SET ${columns.join(" = ?, ")} = ? WHERE rowid = ?`);
    update.run(version, json, ...values.filter(hasChanged), row[0]);
  }

  delete(id: string): void {
    this.#prepare(`DELETE FROM ${this.#name} WHERE id = ?`).run(id);
  }

  /** Each commit that writes to the table must call this, since it leaves out the indexes that this code lacks. */
  markOtherIndexesIncomplete(): void {
    this.#forgetOtherIndexes.run();
  }

  expiredIds(nowMs: number): string[] {
    const sql = `SELECT id FROM ${this.#name} WHERE expires_at <= ? LIMIT ${PURGE_BATCH}`;
    return (this.#prepare(sql).all(nowMs) as unknown as [string][]).map(([id]) => id);
  }

  #page(rows: unknown[], limit: number): Page<Item> {
    const read = ([version, json]: Row) => decodeRecord(this.collection, version, json);
    return toPage(rows as Row[], limit, read, (row) => row[2]);
  }

  #create(): void {
    const indexed = this.#indexed;
    const declare = (column: string) => `${column} ${column === "expires_at" ? "INTEGER" : "TEXT"}`;
    // The JSON comes last, so that reading a key never walks a large record's overflow pages.
    // No collection can clash with `complete_indexes`, because a collection's name has no underscore.
    this.#db.exec(
      `CREATE TABLE IF NOT EXISTS ${this.#name}
       (id TEXT PRIMARY KEY, version INTEGER NOT NULL, ${indexed.map(declare).join()}, json TEXT NOT NULL);
       CREATE TABLE IF NOT EXISTS complete_indexes
       (collection TEXT, name TEXT, version INTEGER, PRIMARY KEY (collection, name)) WITHOUT ROWID`,
    );
    const hasColumn = this.#db.prepare("SELECT 1 FROM pragma_table_info(?) WHERE name = ?");
    for (const column of indexed) {
      const isMissing = () => !hasColumn.get(this.collection.name, column);
      // This checks again under the lock, because another process may have added the column meanwhile.
      const add = () =>
        isMissing() && this.#db.exec(`ALTER TABLE ${this.#name} ADD COLUMN ${declare(column)}`);
      if (isMissing()) this.#withWriteLock(add);
      this.#db.exec(
        `CREATE INDEX IF NOT EXISTS "${this.collection.name}_${column}"
         ON ${this.#name} (${column}) WHERE ${column} IS NOT NULL`,
      );
    }
  }

  #backfillIndexes(): void {
    const { collection } = this;
    const update = this.#prepare(
      `UPDATE ${this.#name} SET ${this.#keyColumns.join(" = ?, ")} = ? WHERE id = ?`,
    );
    const select = this.#prepare(
      `SELECT version, json, id, ${this.#keyColumns.join()} FROM ${this.#name}
       WHERE id > ? ORDER BY id LIMIT ${BACKFILL_BATCH}`,
    );
    for (let after: string | undefined = ""; after !== undefined; ) {
      const rows = select.all(after) as unknown as Row[];
      for (const [version, json, id, ...stored] of rows) {
        const keys = keysOfStored(collection, () => decodeRecord(collection, version, json));
        if (keys?.some((key, position) => key !== stored[position])) update.run(...keys, id);
      }
      after = rows.at(-1)?.[2];
    }
    const markComplete = this.#prepare("INSERT OR REPLACE INTO complete_indexes VALUES (?, ?, ?)");
    for (const index of Object.keys(collection.indexes))
      markComplete.run(collection.name, index, collection.version);
  }

  /** Joins the transaction that is open, or else makes one of its own. */
  #withWriteLock(write: () => unknown): void {
    if (this.#db.isTransaction) return void write();
    this.#db.exec("BEGIN IMMEDIATE");
    try {
      write();
      this.#db.exec("COMMIT");
    } finally {
      if (this.#db.isTransaction) this.#db.exec("ROLLBACK");
    }
  }

  #prepare(sql: string): StatementSync {
    let statement = this.#statements.get(sql);
    if (!statement) {
      statement = this.#db.prepare(sql);
      statement.setReturnArrays(true);
      this.#statements.set(sql, statement);
    }
    return statement;
  }
}
