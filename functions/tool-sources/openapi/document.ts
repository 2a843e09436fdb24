// Reads an OpenAPI document. Load this on first use: its parsers are heavy.
import { readFile } from "node:fs/promises";
import { isAbsolute } from "node:path";
import { pathToFileURL } from "node:url";
import { $RefParser, type FileInfo, type ParserOptions } from "@apidevtools/json-schema-ref-parser";
import { decodeBuffer } from "encoding-sniffer";
import { CORE_SCHEMA, load, mergeTag } from "js-yaml";
import { mistake } from "../../core/definitions.ts";
import { isObject } from "../../core/json.ts";
import { firstWords } from "../../core/text.ts";
import type { Follow } from "../schema.ts";
import { Unusable } from "../source.ts";

export interface OpenApiDocument {
  root: Record<string, unknown>;
  /** Each `$ref` is followed only when a chosen operation needs it, so a huge document costs little. */
  follow: Follow;
}

export interface Reading {
  /** Starts a sentence about the document. */
  title: string;
  /** Whether a `$ref` may lead to the files in the document's folder and below it. */
  externalRefs: boolean;
  download(url: URL): Promise<Buffer>;
}

export async function readDocument(spec: URL | object, reading: Reading): Promise<OpenApiDocument> {
  const { title, externalRefs } = reading;
  const root = spec instanceof URL ? await readPart(spec, reading) : spec;
  if (!isObject(root) || !/^3(\.|$)/.test(String(root.openapi))) {
    const isSwagger = isObject(root) && "swagger" in root;
    throw mistake(
      `${title} ${isSwagger ? "is Swagger 2. Convert it to OpenAPI 3" : 'has no field "openapi" with version 3.0 or 3.1'}.`,
    );
  }
  const parser = new $RefParser();
  const options: ParserOptions = { resolve: { external: false, file: false, http: false } };
  if (externalRefs && spec instanceof URL) await bundle(parser, spec, root, reading);
  else await parser.resolve(root, options);
  return {
    root,
    follow(ref) {
      try {
        return parser.$refs.get(ref, options as Parameters<typeof parser.$refs.get>[1]);
      } catch {
        const problem = ref.startsWith("#")
          ? "leads nowhere"
          : "leads out of the document, which needs the option externalRefs";
        throw new Unusable(`its $ref "${firstWords(ref, 200)}" ${problem}`);
      }
    },
  };
}

/** Copies what the other files hold into the document. The parser itself is given no way to read anything. */
async function bundle(parser: $RefParser, spec: URL, root: object, reading: Reading): Promise<void> {
  const folder = new URL(".", spec).href;
  let failure: unknown;
  const read = async ({ url, reference }: FileInfo) => {
    const address = isAbsolute(url) ? pathToFileURL(decodeURIComponent(url)) : new URL(url);
    try {
      if (address.href.startsWith(folder) && !/%2f|%5c/i.test(address.pathname))
        return (await readPart(address, reading)) as object;
      throw mistake(
        `${reading.title} has a $ref that leads out of its folder: "${firstWords(reference ?? "", 200)}".`,
      );
    } catch (error) {
      failure ??= error;
      throw error;
    }
  };
  const parsed = { order: 1, canParse: true, parse: ({ data }: FileInfo) => data };
  await parser
    .bundle(spec.href, root, {
      resolve: { file: false, http: false, beside: { canRead: true, read } },
      parse: { json: false, yaml: false, text: false, binary: false, parsed },
    })
    .catch((error: Error) => {
      throw failure ?? mistake(`${reading.title} has a $ref that cannot be followed: ${firstLine(error)}`);
    });
}

const firstLine = ({ message }: Error) => firstWords(message.split("\n")[0] ?? "", 200);

async function readPart(address: URL, { title, download }: Reading): Promise<unknown> {
  const name = address.pathname.split("/").at(-1);
  const unreadable = ({ code }: NodeJS.ErrnoException) =>
    Promise.reject(mistake(`${title} cannot be read from ${name} (${code}).`));
  const bytes = await (address.protocol === "file:"
    ? readFile(address).catch(unreadable)
    : download(address));
  // Only a byte order mark overrules this encoding.
  const text = decodeBuffer(bytes, { transportLayerEncodingLabel: "utf-8" });
  try {
    return parseJsonOrYaml(text);
  } catch (error) {
    throw mistake(`${title} is not valid JSON or YAML in ${name}: ${firstLine(error as Error)}`);
  }
}

/** YAML's parser reads JSON too, but many times more slowly. */
function parseJsonOrYaml(text: string): unknown {
  try {
    return JSON.parse(text);
  } catch {
    return load(text, { schema: CORE_SCHEMA.withTags(mergeTag) });
  }
}
