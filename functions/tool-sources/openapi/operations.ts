// The operations that a document lists, and the arguments of each.
import { z } from "zod";
import { describeIssues } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import { type Arguments, asArguments } from "../arguments.ts";
import { type Follow, mapInner, mendSchema, type Schema } from "../schema.ts";
import { Unusable } from "../source.ts";
import type { OpenApiDocument } from "./document.ts";

const METHODS = ["get", "head", "options", "post", "put", "patch", "delete"];
/** OpenAPI says to ignore the first three as parameters. The others belong to the connection. */
const RESERVED_HEADER =
  /^(accept|content-type|authorization|host|content-length|transfer-encoding|connection)$/i;
/** A model would give two different calls the same key. */
const IDEMPOTENCY_HEADER = /^(x-)?idempotency-key$/i;
const MEDIA_BY_PREFERENCE = [
  /^application\/json\b/,
  /json\b|^\*\/\*$/,
  /urlencoded/,
  /^multipart\/form-data/,
  /./,
];
const MAX_REF_CHAIN = 20;

/** What the option `tools` is shown of an operation. */
export interface Operation {
  /** Its `operationId`, or else its method and path, as in `get_pets_id`. */
  name: string;
  /** In capitals. */
  method: string;
  path: string;
  tags: readonly string[];
}

export interface ListedOperation extends Operation {
  pathItem: Record<string, unknown>;
  definition: Record<string, unknown>;
}

const text = z.string().optional().catch(undefined);
const flag = z.boolean().optional().catch(undefined);
const styled = { style: text, explode: flag };
const media = z.object({
  schema: z.unknown().optional(),
  encoding: z.record(z.string(), z.object(styled)).optional(),
});
const content = z.record(z.string(), media.nullable());

const parameterSchema = z.object({
  name: z.coerce.string(),
  in: z.enum(["path", "query", "header", "cookie"]),
  description: text,
  required: flag,
  schema: z.unknown().optional(),
  content: content.optional(),
  ...styled,
});
export type Parameter = z.infer<typeof parameterSchema>;

const bodySchema = z.object({ description: text, required: flag, content });

/** How an operation's arguments become a request. */
export interface Signature {
  arguments: Arguments;
  /** By the name of the argument. */
  parameters: Map<string, Parameter>;
  idempotencyHeader: string | undefined;
  body: Body | undefined;
}

export interface Body {
  mediaType: string;
  required: boolean;
  schema: Schema;
  encoding: Record<string, Pick<Parameter, "style" | "explode">>;
  /** The argument that is the whole body, or else the name of each field by the name of its argument. */
  from: string | Map<string, string>;
}

export function listOperations(
  { root, follow }: OpenApiDocument,
  onUnusable: (path: string, error: Unusable) => void,
) {
  const operations = new Map<string, ListedOperation>();
  const paths = Object.entries(isObject(root.paths) ? root.paths : {});
  for (const [path, given] of paths.filter(([key]) => !key.startsWith("x-"))) {
    let pathItem: Record<string, unknown>;
    try {
      pathItem = followed(given, follow);
    } catch (error) {
      onUnusable(path, error as Unusable);
      continue;
    }
    for (const [method, definition] of Object.entries(pathItem)) {
      if (!METHODS.includes(method) || !isObject(definition)) continue;
      const route = [method, ...(path.match(/[A-Za-z\d]+/g) ?? [])].join("_");
      let name = String(definition.operationId ?? "").trim() || route;
      while (operations.has(name)) name += `_${route}`;
      const tags = [definition.tags ?? []].flat().map(String);
      operations.set(name, { name, method: method.toUpperCase(), path, tags, pathItem, definition });
    }
  }
  return [...operations.values()];
}

function followed(given: unknown, follow: Follow, chain = 0): Record<string, unknown> {
  const { $ref, ...own } = isObject(given) ? given : {};
  if (typeof $ref !== "string") return own;
  if (chain === MAX_REF_CHAIN) throw new Unusable(`its $ref "${$ref}" leads to itself`);
  return { ...followed(follow($ref), follow, chain + 1), ...own };
}

function parsed<Output>(what: string, schema: z.ZodType<Output>, given: unknown, follow: Follow): Output {
  const { data, error } = schema.safeParse(followed(given, follow));
  if (error) throw new Unusable(`${what} is malformed (${describeIssues(error)})`);
  return data;
}

/** `isFixed` tells the parameters that the options fill in, which a model neither sees nor sets. */
export function signatureOf(
  operation: ListedOperation,
  follow: Follow,
  isFixed: (parameter: Parameter) => boolean,
): Signature {
  const properties = new Map<string, Schema>();
  const required: string[] = [];
  const add = (place: string, name: string, schema: Schema, isRequired = false) => {
    let free = name;
    while (properties.has(free)) free = `${place}_${free}`;
    properties.set(free, schema);
    if (isRequired) required.push(free);
    return free;
  };

  const parameters = new Map<string, Parameter>();
  const declared = parametersOf(operation, follow).filter((parameter) => !isFixed(parameter));
  const idempotency = declared.find((one) => one.in === "header" && IDEMPOTENCY_HEADER.test(one.name));
  for (const parameter of declared.filter((one) => one !== idempotency)) {
    const { in: place, name, description, content = {} } = parameter;
    const schema = requestSchema(parameter.schema ?? Object.values(content)[0]?.schema, follow, description);
    parameters.set(add(place, name, schema, parameter.required || place === "path"), parameter);
  }

  const given = bodyOf(operation, follow);
  const takesFields = given && /json|\*\/\*|urlencoded|form-data/.test(given.mediaType);
  const fields = takesFields ? asArguments(given.schema) : undefined;
  // A document may require a field that it does not describe.
  const undescribed = fields?.schema.required?.filter((name) => !fields.schema.properties[name]) ?? [];
  const named = Object.entries<Schema>({
    ...fields?.schema.properties,
    ...Object.fromEntries(undescribed.map((name) => [name, {}])),
  });
  let body: Body | undefined;
  if (given && fields && named.length) {
    const isRequired = (name: string) => given.required && fields.schema.required?.includes(name);
    const from = new Map(named.map(([name, schema]) => [add("body", name, schema, isRequired(name)), name]));
    body = { ...given, schema: fields.schema, from };
  } else if (given) {
    const whole: Schema = takesFields
      ? given.schema
      : { type: "string", description: `The body, as ${given.mediaType}.` };
    body = { ...given, from: add("request", "body", whole, given.required) };
  }
  const additionalProperties = (named.length > 0 && fields?.schema.additionalProperties) || false;
  const schema = {
    type: "object" as const,
    properties: Object.fromEntries(properties),
    required,
    additionalProperties,
  };
  const rules = (named.length > 0 && fields?.rules) || [];
  return { arguments: { schema, rules }, parameters, idempotencyHeader: idempotency?.name, body };
}

/** Those of the path come first, so they keep their names in a clash. An operation's own replace its path item's. */
function parametersOf({ path, pathItem, definition }: ListedOperation, follow: Follow): Parameter[] {
  const inPath = Array.from(path.matchAll(/\{([^}]+)\}/g), ([, name = ""]) => name);
  const undeclared = inPath.map((name): Parameter => ({ name, in: "path", schema: { type: "string" } }));
  const declared = [pathItem.parameters ?? [], definition.parameters ?? []]
    .flat()
    .map((given) => parsed("a parameter", parameterSchema, given, follow));
  const distinct = new Map([...undeclared, ...declared].map((one) => [`${one.in} ${one.name}`, one]));
  return [...distinct.values()].filter(({ in: place, name }) =>
    place === "path" ? inPath.includes(name) : place !== "header" || !RESERVED_HEADER.test(name),
  );
}

function bodyOf({ method, definition }: ListedOperation, follow: Follow): Omit<Body, "from"> | undefined {
  if (!definition.requestBody) return undefined;
  const {
    content,
    description,
    required = false,
  } = parsed("its request body", bodySchema, definition.requestBody, follow);
  if (method === "GET" || method === "HEAD") {
    if (required) throw new Unusable(`it needs a body, which a ${method} request cannot have`);
    return undefined;
  }
  const [mediaType] = MEDIA_BY_PREFERENCE.flatMap((kind) =>
    Object.keys(content).filter((type) => kind.test(type)),
  );
  if (!mediaType) return undefined;
  const { schema, encoding = {} } = content[mediaType] ?? {};
  return { mediaType, required, encoding, schema: requestSchema(schema, follow, description) };
}

function requestSchema(given: unknown, follow: Follow, description: string | undefined): Schema {
  return { ...withoutReadOnly(mendSchema(given, follow)), ...(description && { description }) };
}

/** Requests and replies often share a schema, in which the fields that only the server sets are `readOnly`. */
function withoutReadOnly(given: Schema): Schema {
  const schema = mapInner(given, withoutReadOnly);
  const { properties, required } = schema;
  if (!properties) return schema;
  const isWritable = (name: string) => properties[name]?.readOnly !== true;
  const writable = Object.fromEntries(Object.entries(properties).filter(([name]) => isWritable(name)));
  return { ...schema, properties: writable, ...(required && { required: required.filter(isWritable) }) };
}
