// Writes a call's arguments into a request. Whatever an argument holds, it stays a value in its own place.
import { isObject } from "../../core/json.ts";
import type { Body, Parameter, Signature } from "./operations.ts";

type Input = Record<string, unknown>;
type Pair = [name: string, value: string];
type Style = Pick<Parameter, "style" | "explode">;

const DELIMITERS: Readonly<Record<string, string>> = { spaceDelimited: "%20", pipeDelimited: "%7C" };

/** Where requests go, and what the options add to each. */
export interface Target {
  base: URL;
  headers: Record<string, string>;
  query: Record<string, string>;
}

export interface ApiRequest {
  url: URL;
  method: string;
  headers: Headers;
  body?: string | FormData | undefined;
}

const asText = (value: unknown) => (typeof value === "object" ? JSON.stringify(value) : String(value));
const encoded = (value: unknown) => encodeURIComponent(asText(value).toWellFormed());

/** The parameters that the call gives a value, in one place of the request. */
function givenIn(place: Parameter["in"], { parameters }: Signature, input: Input) {
  return [...parameters]
    .filter(
      ([argument, parameter]) =>
        parameter.in === place && Object.hasOwn(input, argument) && input[argument] !== null,
    )
    .map(([argument, parameter]) => {
      const isJson = Object.keys(parameter.content ?? {}).some((type) => type.includes("json"));
      return { ...parameter, argument, value: isJson ? JSON.stringify(input[argument]) : input[argument] };
    });
}

/** The arguments that no encoding can carry, each with the reason. */
export function whyNotSendable(path: string, signature: Signature, input: Input): Pair[] {
  // URLs read "." and ".." as steps even when they are percent-encoded, and an empty part names the whole collection.
  const steps = path
    .split(/[?#]/, 1)
    .join()
    .split("/")
    .filter((part) => /^\.{0,2}$/.test(filledPath(part, signature, input)));
  const inPath = [...signature.parameters].filter(
    ([, { in: place, name }]) => place === "path" && steps.some((part) => part.includes(`{${name}}`)),
  );
  const inHeaders = givenIn("header", signature, input).filter((header) =>
    /[^\t -~]/.test(headerValue(header)),
  );
  return [
    ...inPath.map(([argument]): Pair => [argument, 'it cannot be empty, "." or ".."']),
    ...inHeaders.map(({ argument }): Pair => [argument, "it goes in a header, so write one line of ASCII"]),
  ];
}

export function requestFor(
  { method, path }: { method: string; path: string },
  signature: Signature,
  target: Target,
  input: Input,
): ApiRequest {
  // Some documents tell two operations on one path apart by a query or a fragment.
  const [, route = "", ownQuery] =
    /^\/?([^?#]*)(?:\?([^#]*))?/.exec(filledPath(path, signature, input)) ?? [];
  const url = new URL(target.base);
  url.pathname = `${url.pathname.replace(/\/+$/, "")}/${route}`;
  const fixed = Object.entries(target.query).flatMap(([name, value]) => pairsOf(name, value, {}));
  const chosen = givenIn("query", signature, input)
    .flatMap((parameter) => pairsOf(parameter.name, parameter.value, parameter))
    // The keys of an object become names in the query, and must not replace what the options set.
    .filter(([name]) => !fixed.some(([taken]) => taken === name));
  url.search = [url.search.slice(1), ownQuery, joined([...chosen, ...fixed], "&")].filter(Boolean).join("&");

  const headers = new Headers({ accept: "application/json, */*;q=0.8" });
  for (const header of givenIn("header", signature, input)) headers.set(header.name, headerValue(header));
  const cookies = givenIn("cookie", signature, input).flatMap(({ name, value }) =>
    pairsOf(name, value, { explode: false }),
  );
  if (cookies.length) headers.set("cookie", joined(cookies, "; "));
  const body = signature.body && bodyFor(signature.body, signature, input);
  if (body?.type) headers.set("content-type", body.type);
  for (const [name, value] of Object.entries(target.headers)) headers.set(name, value);
  return { url, method, headers, body: body?.content };
}

const joined = (pairs: readonly Pair[], separator: string) =>
  pairs.map((pair) => pair.join("=")).join(separator);

/** A list's items, or an object's names and values. */
function itemsOf(value: unknown, explode: boolean | undefined, write: (part: unknown) => string): string[] {
  if (!isObject(value)) return [value].flat().map(write);
  return Object.entries(value).map((entry) => entry.map(write).join(explode ? "=" : ","));
}

const headerValue = ({ value, explode }: Style & { value: unknown }) =>
  itemsOf(value, explode, asText).join(",");

function filledPath(template: string, signature: Signature, input: Input): string {
  const given = givenIn("path", signature, input);
  return template.replace(/\{([^}]+)\}/g, (_, wanted) => {
    const { name = "", value = "", style, explode } = given.find((one) => one.name === wanted) ?? {};
    const items = itemsOf(value, explode, encoded);
    if (style === "label") return `.${items.join(explode ? "." : ",")}`;
    return style === "matrix"
      ? `;${joined(pairsOf(name, value, { explode: explode ?? false }), ";")}`
      : items.join(",");
  });
}

/** The encoded names and values that stand for one value in a query or a form. */
function pairsOf(
  name: string,
  value: unknown,
  { style = "form", explode = style === "form" }: Style,
): Pair[] {
  if (value === null) return [];
  if (style === "deepObject" && typeof value === "object")
    return Object.entries(value as object).flatMap(([key, inner]) =>
      pairsOf(`${name}[${key}]`, inner, { style }),
    );
  if (!explode) return [[encoded(name), itemsOf(value, false, encoded).join(DELIMITERS[style] ?? ",")]];
  const entries = isObject(value) ? Object.entries(value) : [[name, value]];
  return entries.flatMap(([key, inner]) => [inner].flat().map((item): Pair => [encoded(key), encoded(item)]));
}

function bodyFor(
  body: Body,
  signature: Signature,
  input: Input,
): { type?: string; content: string | FormData } | undefined {
  const { mediaType, encoding, schema } = body;
  const value = bodyValue(body, signature, input);
  if (value === undefined) return undefined;
  const fields = Object.entries(isObject(value) ? value : {}).filter(([, inner]) => inner !== null);
  if (mediaType.includes("urlencoded")) {
    const pairs = fields.flatMap(([name, inner]) => pairsOf(name, inner, encoding[name] ?? {}));
    return { type: mediaType, content: joined(pairs, "&") };
  }
  if (mediaType.includes("form-data")) {
    const form = new FormData();
    for (const [name, inner] of fields) {
      const { items, ...field } = schema.properties?.[name] ?? {};
      const { format, contentMediaType } = items ?? field;
      for (const item of [inner].flat())
        form.append(
          name,
          format === "binary" || contentMediaType ? new File([asText(item)], name) : asText(item),
        );
    }
    return { content: form };
  }
  if (!/json|\*\/\*/.test(mediaType)) return { type: mediaType, content: asText(value) };
  return { type: mediaType.includes("*") ? "application/json" : mediaType, content: JSON.stringify(value) };
}

function bodyValue({ from, required }: Body, { parameters }: Signature, input: Input): unknown {
  if (typeof from === "string") return input[from];
  const fields = Object.entries(input).filter(([argument]) => !parameters.has(argument));
  if (fields.length === 0 && !required) return undefined;
  return Object.fromEntries(fields.map(([argument, value]) => [from.get(argument) ?? argument, value]));
}
