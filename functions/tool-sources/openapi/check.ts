// An API may ignore an argument that it does not know, or read "12" as 12 after a test for approval did not.
// So the arguments are checked here, before that test.
import { z } from "zod";
import { mapInner, type Schema, typesOf } from "../schema.ts";
import { type OutsideTool, Unusable } from "../source.ts";
import type { Signature } from "./operations.ts";
import { whyNotSendable } from "./request.ts";

/** Formats, patterns and lengths are left to the API, since documents are often stricter than it is. */
const CHECKED = /^(type|enum|const|properties|required|items|anyOf|(exclusiveM|m)(in|ax)imum)$/;
/** JSON's numbers lose digits past 2^53, so a longer id has to come as text. */
const LONG_INTEGER = /^-?\d{16,}$/;

export function checkerOf(path: string, signature: Signature): NonNullable<OutsideTool["check"]> {
  const { schema } = signature.arguments;
  const fields = Object.entries(schema.properties).map(([name, inner]) => {
    const checker = zodSchemaOf(name, inner);
    const takesLongText = signature.parameters.has(name) && typesOf(inner).includes("integer");
    const isLong = (value: unknown) => takesLongText && typeof value === "string" && LONG_INTEGER.test(value);
    return { name, checker, isLong };
  });
  const names = fields.map(({ name }) => name);

  return (input, context) => {
    const refuse = (name: string, message: string) =>
      context.addIssue({ code: "custom", path: [name], message });
    for (const name of requiredOf(signature, input))
      if (!Object.hasOwn(input, name)) refuse(name, "it is missing");
    for (const name of Object.keys(input))
      if (!schema.additionalProperties && !names.includes(name))
        refuse(name, `there is no such argument. There are: ${names.join(", ") || "none"}`);
    for (const { name, checker, isLong } of fields) {
      if (!Object.hasOwn(input, name) || isLong(input[name])) continue;
      for (const issue of checker.safeParse(input[name], { reportInput: true }).error?.issues ?? [])
        context.addIssue({ ...issue, path: [name, ...issue.path] } as z.core.$ZodSuperRefineIssue);
    }
    if (context.issues.length === 0)
      for (const [name, reason] of whyNotSendable(path, signature, input)) refuse(name, reason);
  };
}

/** A body that may be left out still needs its required fields once any field is given. */
function requiredOf({ arguments: { schema }, body }: Signature, input: object): Set<string> {
  const fields = body?.from instanceof Map ? [...body.from] : [];
  const inBody = fields.some(([name]) => Object.hasOwn(input, name))
    ? fields.filter(([, field]) => body?.schema.required?.includes(field)).map(([name]) => name)
    : [];
  return new Set([...(schema.required ?? []), ...inBody]);
}

function zodSchemaOf(name: string, schema: Schema): z.ZodType {
  try {
    return z.fromJSONSchema(checkedPart(schema) as z.core.JSONSchema.JSONSchema);
  } catch (error) {
    throw new Unusable(`the schema of ${name} is malformed (${error})`);
  }
}

function checkedPart({ oneOf, ...given }: Schema): Schema {
  // The alternatives under `oneOf` often overlap, and APIs take such a value all the same.
  const entries = Object.entries({ ...(oneOf && { anyOf: oneOf }), ...given });
  const isChecked = (keyword: string) => CHECKED.test(keyword) && !(keyword === "items" && given.prefixItems);
  return mapInner(Object.fromEntries(entries.filter(([keyword]) => isChecked(keyword))), checkedPart);
}
