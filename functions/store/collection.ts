import { z } from "zod";
import { aFunction, aSchema, checkDefinition, optionsOf } from "../core/definitions.ts";

export interface Identified {
  id: string;
}

/** Numbers are whole and not negative, such as times in milliseconds and sequence numbers. */
export type KeyPart = string | number;

/** Gives the parts that a record sorts by, or nothing to leave the record out of the index. */
type Index<Item> = (record: Item) => readonly KeyPart[] | undefined;

export interface Collection<Item extends Identified = Identified, IndexName extends string = string> {
  readonly name: string;
  /** Records are checked against this only when they are upgraded or imported. Other writes rely on types. */
  readonly schema: z.ZodType<Item>;
  /** The format that this code writes. Raising it needs an `upgrade`. */
  readonly version: number;
  /** Turns a record of an older format into the current one. */
  upgrade?(record: unknown, storedVersion: number): unknown;
  /**
   * An index named `owner` starts with the owner's name, and is how that owner's data is erased.
   * An index that is added later also covers the records already stored. To change what an index
   * sorts by, give it a new name or raise `version`.
   */
  readonly indexes: { readonly [Name in IndexName]: { key(record: Item): ReturnType<Index<Item>> }["key"] };
  /** The time after which the store may delete the record. It can stay readable for about a day longer. */
  expiresAt?(record: Item): number | undefined;
  /** Makes it a subcollection in Firestore: the id `a/b` is kept at `{under}/a/{name}/b`. */
  readonly under?: string;
  /** Set on collections of running totals; see `defineTallies`. */
  readonly tallies?: true;
}

/** A collection whose records and indexes the code at hand does not need to know. */
export type AnyCollection = Collection<Identified, never>;

const storedName = z.string().regex(/^[a-z][a-zA-Z0-9]*$/, "use letters and digits, in camelCase");

const collectionOptions = optionsOf<Omit<Collection, "tallies">>({
  name: storedName,
  schema: aSchema,
  version: z.int().min(1),
  upgrade: aFunction.optional(),
  indexes: z.record(storedName, aFunction, "name each index in camelCase, and give a function").optional(),
  expiresAt: aFunction.optional(),
  under: storedName.optional(),
});

export function defineCollection<Item extends Identified, IndexName extends string = never>(
  definition: Omit<Collection<Item, IndexName>, "indexes" | "tallies"> & {
    indexes?: Record<IndexName, Index<Item>>;
  },
): Collection<Item, IndexName> {
  checkDefinition("defineCollection", collectionOptions, definition);
  return { ...definition, indexes: definition.indexes ?? ({} as Record<IndexName, Index<Item>>) };
}

const tallySchema = z.object({ id: z.string(), totals: z.record(z.string(), z.number()) });
export type Tally = z.infer<typeof tallySchema>;
export type Tallies = Collection<Tally, never> & { readonly tallies: true };

/** Totals that transactions raise without reading them, so that writers never collide on Firestore. */
export function defineTallies(name: string): Tallies {
  return { ...defineCollection({ name, version: 1, schema: tallySchema }), tallies: true };
}
