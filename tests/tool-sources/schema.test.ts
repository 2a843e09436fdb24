import * as fc from "fast-check";
import { expect, test } from "vitest";
import { z } from "zod";
import { asArguments, withoutIdleNulls } from "../../functions/tool-sources/arguments.ts";
import { mendSchema } from "../../functions/tool-sources/schema.ts";

const mend = (schema: unknown, defs: Record<string, unknown> = {}) => mendSchema(schema, (ref) => defs[ref]);
const [text, integer] = [{ type: "string" }, { type: "integer" }];

test.each<[string, unknown, unknown]>([
  ["an array without items", { type: ["array", "null"] }, { type: ["array", "null"], items: {} }],
  ["an old tuple", { type: "array", items: [text] }, { type: "array", prefixItems: [text], items: {} }],
  ["nullable", { ...text, enum: ["a"], nullable: true }, { type: ["string", "null"], enum: ["a", null] }],
  ["nullable beside a part", { allOf: [text, { nullable: true }] }, { type: ["string", "null"] }],
  ["nullable alternatives", { oneOf: [text], nullable: true }, { oneOf: [text, { type: "null" }] }],
  ["an old exclusive bound", { minimum: 0, exclusiveMinimum: true }, { exclusiveMinimum: 0 }],
  ["a bound that is not a number", { minimum: "1", maximum: null }, { minimum: 1 }],
  ["a made-up type and a flag for required", { type: "file", required: true }, {}],
  [
    "allOf",
    {
      allOf: [
        { properties: { a: { type: "number", maximum: 5 } }, required: ["a"] },
        { properties: { a: { ...integer, maximum: 9 }, b: text }, required: ["b"] },
      ],
    },
    { properties: { a: { ...integer, maximum: 5 }, b: text }, required: ["a", "b"] },
  ],
  [
    "properties and values that look like keywords",
    { properties: { nullable: text, $ref: text, example: { default: { type: "array" } } }, "x-note": 1 },
    { properties: { nullable: text, $ref: text, example: { default: { type: "array" } } } },
  ],
])("%s is mended", (_, given, mended) => expect(mend(given)).toEqual(mended));

test("a type that holds itself is shown once, and a web of types stays small", () => {
  const node = {
    type: "object",
    properties: { name: text, children: { type: "array", items: { $ref: "node" } } },
  };
  expect(mend({ $ref: "node" }, { node }).properties?.children?.items).toEqual({
    type: "object",
    description: "It has the same form as the one around it.",
  });
  const link = { type: "object", nullable: true, properties: { next: { $ref: "link" } } };
  expect(mend({ $ref: "link" }, { link }).properties?.next?.type).toEqual(["object", "null"]);
  const names = Array.from({ length: 30 }, (_, index) => `t${index}`);
  const type = () => ({
    type: "object",
    properties: Object.fromEntries(names.map(($ref) => [$ref, { $ref }])),
  });
  const web = mend({ $ref: "t0" }, Object.fromEntries(names.map((name) => [name, type()])));
  expect(Object.keys(web.properties ?? {})).toEqual(names);
  expect(JSON.stringify(web).length).toBeLessThan(50_000);
  expect(mend({ $ref: "a" }, { a: { allOf: [{ $ref: "a" }, text] } })).toMatchObject(text);
});

test("alternatives at the top become one object, and a sentence keeps the rule", () => {
  const form = (kind: string, name: string) => ({
    properties: { kind: { const: kind }, [name]: text },
    required: ["kind", name],
  });
  expect(asArguments(mend({ oneOf: [form("card", "number"), form("bank", "iban"), text] }))).toEqual({
    schema: {
      type: "object",
      properties: { kind: { anyOf: [{ const: "card" }, { const: "bank" }] }, number: text, iban: text },
      required: ["kind"],
    },
    rules: ['Give exactly one of these sets of arguments: (kind="card", number) or (kind="bank", iban).'],
  });
  expect(asArguments(mend({ not: { required: ["a"] } }))?.rules).toEqual([
    'The arguments must also match {"not":{"required":["a"]}}.',
  ]);
  expect(asArguments(mend({ anyOf: [text, integer] }))).toBeUndefined();
});

test("whatever one of the alternatives took, the mended schema takes", () => {
  const kinds = [
    [text, "a"],
    [integer, 1],
    [{ type: "array" }, [1]],
    [{ ...text, nullable: true }, null],
  ] as const;
  const form = fc.dictionary(
    fc.constantFrom("a", "b", "c"),
    fc.tuple(fc.constantFrom(...kinds), fc.boolean()),
  );
  const property = fc.property(fc.array(form, { minLength: 1, maxLength: 4 }), (forms) => {
    const entries = forms.map((one) => Object.entries(one));
    const anyOf = entries.map((fields) => ({
      type: "object",
      properties: Object.fromEntries(fields.map(([name, [[schema]]]) => [name, schema])),
      required: fields.filter(([, [, isRequired]]) => isRequired).map(([name]) => name),
    }));
    const { schema } = asArguments(mend({ anyOf }))!;
    expect(schema).not.toHaveProperty("anyOf");
    for (const fields of entries) {
      const value = Object.fromEntries(fields.map(([name, [[, sample]]]) => [name, sample]));
      expect(z.fromJSONSchema(schema as any).parse(withoutIdleNulls(value, schema))).toEqual(value);
    }
  });
  fc.assert(property, { seed: 18, numRuns: 60 });
});

test("a null stays only where it can be meant, at any depth", () => {
  const inner = { properties: { idle: text, meant: { anyOf: [text, { type: "null" }] }, any: {} } };
  const schema = mend({
    properties: { ...inner.properties, list: { items: inner }, free: { type: "object" } },
  });
  const nulls = { idle: null, meant: null, any: null, unknown: null };
  const kept = { meant: null, any: null };
  expect(withoutIdleNulls({ ...nulls, list: [nulls], free: nulls }, schema)).toEqual({
    ...kept,
    list: [kept],
    free: nulls,
  });
});
