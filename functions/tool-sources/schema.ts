// Other people's JSON Schemas, rewritten so that every model service takes them.
import { isDeepStrictEqual } from "node:util";
import { isObject } from "../core/json.ts";

export interface Schema {
  [keyword: string]: unknown;
  type?: string | string[];
  description?: string;
  properties?: Record<string, Schema>;
  required?: string[];
  items?: Schema;
  enum?: unknown[];
  anyOf?: Schema[];
  oneOf?: Schema[];
}
type Keywords = Record<string, unknown>;

/** Gives what a `$ref` points to. */
export type Follow = (ref: string) => unknown;

const MAX_DEPTH = 12;
/** Where types refer to each other, the schema grows exponentially with its depth. */
const MAX_PARTS = 1000;
const TYPES = new Set(["object", "array", "string", "number", "integer", "boolean", "null"]);

const HOLDS_ONE = /^(items|additionalProperties|propertyNames|contains|not|if|then|else|unevaluated\w+)$/;
const HOLDS_LIST = /^(anyOf|oneOf|allOf|prefixItems)$/;
const HOLDS_TABLE = /^(properties|patternProperties|dependentSchemas)$/;
const HOLDS_NUMBER = /^((exclusiveM|m)(in|ax)imum|m(in|ax)(Length|Items|Properties)|multipleOf)$/;
/** These say nothing about which values are right. */
const NOT_FOR_MODELS =
  /^(\$|x-|(definitions|example|xml|externalDocs|discriminator|nullable|additionalItems)$)/;

/** A copy in which each schema directly inside this one has been converted. */
export function mapInner(schema: Keywords, convert: (inner: Schema) => Schema): Schema {
  const one = (inner: unknown) => convert(inner as Schema);
  const entries = Object.entries(schema).map(([keyword, value]) => {
    if (HOLDS_LIST.test(keyword)) return [keyword, [value].flat().map(one)];
    if (HOLDS_TABLE.test(keyword))
      return [
        keyword,
        Object.fromEntries(Object.entries(value ?? {}).map(([name, inner]) => [name, one(inner)])),
      ];
    const isFlag = typeof value === "boolean" && keyword !== "items";
    return [keyword, HOLDS_ONE.test(keyword) && !isFlag ? one(value) : value];
  });
  return Object.fromEntries(entries);
}

/**
 * A schema that stands alone, in today's dialect, with no `$ref`, `allOf` or `nullable`, and with `items` on every
 * array. Where it would hold itself or grow too large, the inner parts keep only their type and description.
 */
export function mendSchema(given: unknown, follow: Follow): Schema {
  for (let depth = MAX_DEPTH; ; depth--) {
    let parts = 0;
    const expand = (node: unknown, around: readonly unknown[], depthLeft: number): Schema => {
      if (!isObject(node)) return node === false ? { not: {} } : {};
      if (++parts > MAX_PARTS && depth > 1) return {};
      const { $ref, allOf = [], ...own } = node;
      const identity = typeof $ref === "string" ? $ref : node;
      const isRecursive = around.includes(identity);
      const bases = [typeof $ref === "string" ? follow($ref) : [], allOf].flat();
      if (isRecursive)
        return outline(Object.assign({}, ...bases, own), "It has the same form as the one around it.");

      const within = [...around, identity];
      const current = modernized(own);
      const expanded =
        depthLeft > 0 ? mapInner(current, (inner) => expand(inner, within, depthLeft - 1)) : outline(current);
      const whole = [...bases.map((base) => expand(base, within, depthLeft)), expanded].reduce(both);
      // Many documents put `nullable` in a part of its own, since OpenAPI 3.0 ignores what stands beside a `$ref`.
      const isNullable =
        own.nullable === true || bases.some((base) => isObject(base) && base.nullable && !base.type);
      return withItems(isNullable ? orNull(whole) : whole);
    };
    const schema = expand(given, [], depth);
    if (parts <= MAX_PARTS || depth === 1) return schema;
  }
}

function outline(schema: Keywords, note?: string): Schema {
  const { type, description, enum: choices, readOnly } = modernized(schema) as Schema;
  const words = [description, note].filter(Boolean).join(" ") || undefined;
  const outer = withItems(defined({ type, description: words, enum: choices, readOnly }));
  return schema.nullable === true ? orNull(outer) : outer;
}

export const defined = (schema: Keywords) =>
  Object.fromEntries(Object.entries(schema).filter(([, value]) => value !== undefined)) as Schema;

export const typesOf = ({ type }: Keywords) => [type ?? []].flat() as string[];

const typeOf = (types: readonly string[]) => (types.length > 1 ? types : types[0]);

const withItems = (schema: Schema): Schema =>
  typesOf(schema).includes("array") ? { ...schema, items: schema.items ?? {} } : schema;

/** One level's own keywords, without the forms that older drafts and careless authors use. */
function modernized(given: Keywords): Keywords {
  const schema = Object.fromEntries(
    Object.entries(given).filter(([keyword]) => !NOT_FOR_MODELS.test(keyword)),
  );
  schema.type = typeOf(typesOf(given).filter((type) => TYPES.has(type)));
  for (const list of ["required", "enum"]) if (!Array.isArray(schema[list])) delete schema[list];
  if (typeof schema.description !== "string") delete schema.description;
  if (Array.isArray(schema.items))
    Object.assign(schema, { prefixItems: schema.items, items: given.additionalItems });
  for (const [exclusive, bound] of [
    ["exclusiveMinimum", "minimum"],
    ["exclusiveMaximum", "maximum"],
  ] as const) {
    if (schema[exclusive] === true) Object.assign(schema, { [exclusive]: schema[bound], [bound]: undefined });
    else if (schema[exclusive] === false) delete schema[exclusive];
  }
  for (const keyword of Object.keys(schema).filter((name) => HOLDS_NUMBER.test(name))) {
    const number = Number.parseFloat(String(schema[keyword]));
    schema[keyword] = Number.isFinite(number) ? number : undefined;
  }
  return defined(schema);
}

function orNull(schema: Schema): Schema {
  if (allowsNull(schema)) return schema;
  const widened = (options?: Schema[]) => options && [...options, { type: "null" }];
  const choices = "const" in schema ? [schema.const] : schema.enum;
  return defined({
    ...schema,
    type: schema.type && [...new Set([...typesOf(schema), "null"])],
    const: undefined,
    enum: choices && [...new Set([...choices, null])],
    anyOf: widened(schema.anyOf),
    oneOf: widened(schema.oneOf),
  });
}

/** The schema of the values that match both. Where they only describe, the second one's words win. */
export function both(first: Schema, second: Schema): Schema {
  const merged: Keywords = { ...first, ...second };
  for (const keyword of Object.keys(second).filter((name) => name in first))
    merged[keyword] = bothValues(keyword, first[keyword], second[keyword]);
  // Two sets of alternatives cannot share a keyword.
  const displaced = ["anyOf", "oneOf", "not"].filter((keyword) => first[keyword] && second[keyword]);
  if (displaced.length)
    merged.allOf = [merged.allOf ?? [], displaced.map((keyword) => ({ [keyword]: first[keyword] }))].flat();
  return defined(merged);
}

function bothValues(keyword: string, first: unknown, second: unknown): unknown {
  const [left, right] = [[first].flat(), [second].flat()];
  if (keyword === "required" || keyword === "allOf") return [...new Set([...left, ...right])];
  if (keyword === "enum") return left.filter((one) => right.some((other) => isDeepStrictEqual(one, other)));
  if (keyword === "items") return both(first as Schema, second as Schema);
  if (keyword === "type") {
    const takes = (types: unknown[], type: string) =>
      types.includes(type) || (type === "integer" && types.includes("number"));
    return typeOf(
      [...TYPES].filter(
        (type) => [...left, ...right].includes(type) && takes(left, type) && takes(right, type),
      ),
    );
  }
  if (keyword === "properties") {
    const earlier = new Map(Object.entries(first as Record<string, Schema>));
    for (const [name, inner] of Object.entries(second as Record<string, Schema>))
      earlier.set(name, both(earlier.get(name) ?? {}, inner));
    return Object.fromEntries(earlier);
  }
  if (typeof first !== "number" || typeof second !== "number") return second;
  if (/^(min|exclusiveMin)/.test(keyword)) return Math.max(first, second);
  return /^(max|exclusiveMax)/.test(keyword) ? Math.min(first, second) : second;
}

export const hasType = (type: string, schema: Schema) => !schema.type || typesOf(schema).includes(type);

export const optionsIn = (schema: Schema) => [...(schema.anyOf ?? []), ...(schema.oneOf ?? [])];

export function allowsNull(schema: Schema): boolean {
  const options = optionsIn(schema);
  const choices = "const" in schema ? [schema.const] : schema.enum;
  return (
    hasType("null", schema) &&
    (choices?.includes(null) ?? true) &&
    (!options.length || options.some(allowsNull))
  );
}
