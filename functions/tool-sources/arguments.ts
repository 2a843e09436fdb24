// A mended schema as a tool's arguments.
import { isObject } from "../core/json.ts";
import { allowsNull, both, defined, hasType, optionsIn, type Schema } from "./schema.ts";

const REFUSED_AT_TOP = ["allOf", "enum", "const", "not", "if", "then", "else"];

/** A tool's arguments: an object with properties. */
export interface Arguments {
  schema: Schema & { properties: Record<string, Schema> };
  /** Sentences for the tool's description, with what the schema could not keep. */
  rules: string[];
}

/**
 * Model services take no alternatives at the top of a tool's schema, so the properties of all of them are offered
 * together. Returns undefined if the mended schema allows no object.
 */
export function asArguments(mended: Schema): Arguments | undefined {
  if (!allowsObject(mended)) return undefined;
  const { anyOf, oneOf, ...rest } = mended;
  const entries = Object.entries(rest);
  const plain = Object.fromEntries(entries.filter(([keyword]) => !REFUSED_AT_TOP.includes(keyword)));
  const refused = Object.fromEntries(entries.filter(([keyword]) => REFUSED_AT_TOP.includes(keyword)));
  const rules = Object.keys(refused).length
    ? [`The arguments must also match ${JSON.stringify(refused)}.`]
    : [];
  let schema: Schema = { properties: {}, ...plain, type: "object" };
  for (const group of [anyOf, oneOf]) {
    const forms = group?.flatMap((option) => asArguments(option) ?? []) ?? [];
    if (forms.length) schema = both(anyOfForms(forms, schema), schema);
    if (forms.length === 1) rules.push(...forms.flatMap((form) => form.rules));
    if (forms.length > 1) {
      const count = group === oneOf ? "exactly" : "at least";
      rules.push(`Give ${count} one of these sets of arguments: ${forms.map(formInWords).join(" or ")}.`);
    }
  }
  return { schema: schema as Arguments["schema"], rules };
}

function allowsObject(schema: Schema): boolean {
  const options = optionsIn(schema);
  return hasType("object", schema) && (!options.length || options.some(allowsObject));
}

function anyOfForms(forms: readonly Arguments[], shared: Schema): Schema {
  const schemas = forms.map(({ schema }) => schema);
  const properties = Map.groupBy(
    schemas.flatMap((schema) => Object.entries(schema.properties)),
    ([name]) => name,
  )
    .entries()
    // A form that does not mention a shared property allows all of its values.
    .filter(([name, uses]) => uses.length === forms.length || !shared.properties?.[name])
    .map(([name, uses]) => {
      const distinct = [...new Map(uses.map(([, inner]) => [JSON.stringify(inner), inner])).values()];
      return [name, distinct.length > 1 ? { anyOf: distinct } : distinct[0]];
    });
  const required = schemas[0]?.required?.filter((name) =>
    schemas.every((one) => one.required?.includes(name)),
  );
  return defined({
    properties: Object.fromEntries(properties),
    required: required?.length ? required : undefined,
  });
}

/** Such as `(kind="card", number, expiry?)`. */
function formInWords({ schema: { properties, required = [] }, rules }: Arguments): string {
  const words = [...new Set([...required, ...Object.keys(properties)])].map((name) => {
    const { const: only, enum: choices = only === undefined ? [] : [only] } = properties[name] ?? {};
    const value = choices.length === 1 ? `=${JSON.stringify(choices[0])}` : "";
    return `${name}${required.includes(name) ? "" : "?"}${value}`;
  });
  return `(${[words.join(", "), ...rules].join("; ")})`;
}

/** Models send null for what they mean to leave out. A null stays where the schema allows it or requires the field. */
export function withoutIdleNulls(value: unknown, schema: Schema): unknown {
  const forms = [schema, ...optionsIn(schema)];
  if (Array.isArray(value)) {
    const items = forms.flatMap((form) => (form.items ? [form.items] : []));
    return items.length ? value.map((item) => withoutIdleNulls(item, eitherOf(items))) : value;
  }
  if (!isObject(value)) return value;
  const entries = Object.entries(value).flatMap(([name, inner]) => {
    const declared = forms.flatMap(({ properties = {} }) =>
      Object.hasOwn(properties, name) ? [properties[name] ?? {}] : [],
    );
    if (declared.length === 0) return inner === null && isClosed(schema) ? [] : [[name, inner]];
    const isIdle = inner === null && !declared.some(allowsNull) && !schema.required?.includes(name);
    return isIdle ? [] : [[name, withoutIdleNulls(inner, eitherOf(declared))]];
  });
  return Object.fromEntries(entries);
}

const eitherOf = (schemas: Schema[]): Schema =>
  schemas.length > 1 ? { anyOf: schemas.flatMap((one) => [one, ...optionsIn(one)]) } : (schemas[0] ?? {});

/** It lists its properties, and does not say that it takes others. */
const isClosed = ({ properties = {}, additionalProperties }: Schema) =>
  !(additionalProperties ?? Object.keys(properties).length === 0);
