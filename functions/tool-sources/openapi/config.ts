import { existsSync } from "node:fs";
import { pathToFileURL } from "node:url";
import { z } from "zod";
import { aFlag, aFunction, anObject, optionsOf } from "../../core/definitions.ts";
import { BullpenError } from "../../core/errors.ts";
import { isObject } from "../../core/json.ts";
import type { Environment } from "../../core/settings.ts";
import { resolveValues, SOURCE_OPTIONS, type SourceConfig, type Values } from "../source.ts";
import type { Operation } from "./operations.ts";

export interface OpenApiConfig extends SourceConfig<Operation> {
  /** The document itself, or the path or URL of its JSON or YAML. */
  spec: object | string | URL;
  /** The API's base address, in place of the document's `servers`. */
  url?: string | ((settings: Environment) => string | undefined);
  headers?: Values;
  /** Query parameters for every request, such as a key. */
  query?: Values;
  /** Lets a `$ref` lead to the files in the document's folder and below it. */
  externalRefs?: boolean;
}

/** The options, with what they take from the settings filled in. */
export interface ApiSettings {
  config: OpenApiConfig;
  spec: URL | object;
  url: URL | undefined;
  headers: Record<string, string>;
  query: Record<string, string>;
}

function locate(spec: OpenApiConfig["spec"]): URL | object {
  if (typeof spec !== "string") return spec;
  return (/^(https?|file):/i.test(spec) && URL.parse(spec)) || pathToFileURL(spec);
}

function isThere(spec: OpenApiConfig["spec"]): boolean {
  const place = locate(spec);
  return !(place instanceof URL) || /^https?:$/.test(place.protocol) || existsSync(place);
}

export const apiOptions = optionsOf<OpenApiConfig>({
  ...SOURCE_OPTIONS,
  spec: z
    .custom<OpenApiConfig["spec"]>(
      (spec) => typeof spec === "string" || isObject(spec),
      "give an object, a path or a URL",
    )
    .refine(isThere, { error: ({ input }) => `there is no such file as ${String(input).slice(0, 200)}` }),
  url: z.union([z.string(), aFunction], "give a text, or a function").optional(),
  headers: anObject.optional(),
  query: anObject.optional(),
  externalRefs: aFlag,
});

/** No message repeats a value, since it may be a secret. */
export function readApiSettings(config: OpenApiConfig, env: Environment): ApiSettings {
  const wrong = (problem: string) =>
    new BullpenError("bad_setting", `openApiTools "${config.name}": ${problem}.`);
  // A setting that is missing must not send the calls, and their key, to the document's own server.
  const url =
    "url" in config
      ? URL.parse((typeof config.url === "function" ? config.url(env) : config.url) ?? "")
      : undefined;
  if (url === null || (url && (!/^https?:$/.test(url.protocol) || url.username || url.password)))
    throw wrong("url must start with https:// or http:// and hold no user name or password");
  const headers = resolveValues(config.headers, env);
  for (const [name, value] of Object.entries(headers)) {
    try {
      new Headers().set(name, value);
    } catch {
      throw wrong(`the header "${name}" has a name or a value that HTTP does not allow`);
    }
  }
  return { config, spec: locate(config.spec), url, headers, query: resolveValues(config.query, env) };
}
