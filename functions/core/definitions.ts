// Checks what a builder passes to a `define*` function. Node runs TypeScript without checking its types,
// so a misspelt option would otherwise be ignored in silence.
import { existsSync } from "node:fs";
import { closest } from "fastest-levenshtein";
import { z } from "zod";
import { BullpenError, describeIssues } from "./errors.ts";

export const aFunction = z.custom((value) => typeof value === "function", "give a function");
export const aSchema = z.custom((value) => value instanceof z.ZodType, "give a zod schema");
export const anObjectSchema = z.instanceof(z.ZodObject, { error: "give a z.object({ ... })" });
export const anObject = z.custom((value) => value instanceof Object, "give an object");
export const aModule = (example: string) =>
  z
    .instanceof(URL, { error: `give new URL("./${example}", import.meta.url)` })
    .refine(existsSync, { error: ({ input }) => `there is no such file as ${input}` });
export const aFlag = z.boolean().optional();

/** An object with these options and no others. The type makes the list complete. */
export function optionsOf<Definition>(shape: Record<keyof Definition, z.ZodType>) {
  const known = Object.keys(shape);
  const explain = (name: string) => `there is no option "${name}" (the nearest is "${closest(name, known)}")`;
  return z.strictObject(shape as z.ZodRawShape, {
    error: (issue) =>
      issue.code === "unrecognized_keys"
        ? `${issue.keys.map(explain).join(", and ")}. The options are ${known.join(", ")}`
        : undefined,
  });
}

/** Throws an error that names the function, the thing being defined, and each option that is wrong. */
export function checkDefinition(definer: string, options: z.ZodType, definition: object): void {
  const { error } = options.safeParse(definition);
  const { name } = (definition ?? {}) as { name?: unknown };
  if (error) throw mistake(`${definer}${name ? ` "${name}"` : ""}: ${describeIssues(error)}.`);
}

export function refuseDuplicates(what: string, names: readonly string[]): void {
  const folded = names.map((name) => name.toLowerCase());
  const duplicate = names.find((name, index) => folded.indexOf(name.toLowerCase()) !== index);
  if (duplicate) throw mistake(`Two ${what} are named "${duplicate}". Rename the agency's own.`);
}

/** An error in an agency's own code. */
export const mistake = (message: string) => new BullpenError("bad_agency", message);
