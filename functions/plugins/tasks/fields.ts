// The fields that plug-ins add to a request for a task.
import {
  type ActionContext,
  type Agency,
  allOf,
  allowField,
  merged,
  type Reader,
  scopeName,
  type Task,
  z,
} from "../../lib.ts";

type Given = Readonly<Record<string, unknown>>;

/** An agency without a scope takes no such field, and does not mention one to a model. */
export function scopeField({ scope }: Agency): z.ZodRawShape {
  return scope ? { [scope.field]: z.string().max(100).optional().describe(scope.description) } : {};
}

/** How a reply names the scope of a task: the field's schema, and its value. */
export const scopeView = ({ scope }: Agency) => ({
  shape: (scope ? { [scope.field]: z.string().nullable() } : {}) as Record<never, never>,
  of: async (task: Task, reader: Reader) =>
    scope ? { [scope.field]: await scopeName({ scope }, task, reader) } : {},
});

/** An action's own fields, with those that plug-ins add to a task. */
export function taskFields<Own extends z.ZodRawShape>(agency: Agency, own: Own): Own {
  return merged("fields of a task", [
    own,
    allowField(agency),
    scopeField(agency),
    allOf(agency, "input"),
  ]) as Own;
}

/** The scope that the caller named, as it is stored. It is undefined if the caller named none. */
export async function namedScope({ scope }: Agency, given: Given, context: ActionContext) {
  const name = scope && (given[scope.field] as string | undefined);
  return name ? scope.resolve(name, { ...context, owner: context.caller.owner }) : undefined;
}

/** What a task stores of those fields. */
export async function readTaskFields(agency: Agency, given: Given, context: ActionContext) {
  const named = await namedScope(agency, given, context);
  const names = Object.keys(allOf(agency, "input"));
  const sent = Object.entries(given).filter(([name, value]) => names.includes(name) && value !== undefined);
  return {
    scope:
      named ?? (await agency.scope?.resolve(undefined, { ...context, owner: context.caller.owner })) ?? null,
    allow: given.allow,
    input: sent.length ? Object.fromEntries(sent) : undefined,
  };
}

/** The same for a message that a caller sends now, which can bring more, such as files. */
export function messageFields<Own extends z.ZodRawShape>(agency: Agency, own: Own): Own {
  return merged("fields of a task", [
    taskFields(agency, own),
    ...agency.plugins.map(({ message }) => message?.fields),
  ]) as Own;
}

export async function readMessageFields(agency: Agency, given: Given, context: ActionContext) {
  const fields = await readTaskFields(agency, given, context);
  for (const { message } of agency.plugins) {
    const read = await message?.read(given, context);
    if (read) fields.input = { ...fields.input, ...read };
  }
  return fields;
}
