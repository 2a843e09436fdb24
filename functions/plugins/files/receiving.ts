// Takes in the files of a message. Each is read before the task is accepted, so a bad one is refused at once.
import { type ActionContext, attachmentFields, BullpenError, guardedWeb, z } from "../../lib.ts";
import { documentReader } from "../documents/index.ts";
import { loadParts, MB, PART_BYTES, storeParts } from "./storage.ts";

export const MAX_FILES = 10;
const MAX_FILE_BYTES = 10 * MB;
/** For all of a message's downloads. ChatGPT gives up on a call after 45 seconds. */
const DOWNLOAD_MS = 30_000;

/** A file as a task's input names it. */
export interface AttachedFile {
  name: string;
  type?: string | undefined;
  parts: string[];
  /** It came with an earlier message. */
  kept?: boolean;
}

const fileName = z
  .string()
  .trim()
  .min(1)
  .max(255)
  .regex(/^\P{Cc}+$/u, "write the name on one line");

const sentFile = z
  .strictObject({
    name: fileName.describe("With its ending, such as .pdf or .csv."),
    text: z.string().optional(),
    // Declared as plain text, since JSON Schema has no format called base64.
    base64: z.string().pipe(z.base64()).optional(),
    url: z.string().max(4000).optional(),
    parts: z
      .array(z.string().regex(/^\w{1,64}$/))
      .max(Math.ceil(MAX_FILE_BYTES / PART_BYTES))
      .optional()
      .describe("From UploadFilePart, first to last."),
  })
  .refine(
    ({ name: _, ...sources }) => Object.keys(sources).length === 1,
    "give one of text, base64, url and parts",
  );

const gptFile = z.object({
  name: fileName,
  mime_type: z.string().max(200).nullish(),
  download_link: z.string(),
});

/** ChatGPT refuses a plugin whose file lacks one of these fields, or requires others than the first two. */
const pluginFile = z.object({
  download_url: z.string(),
  file_id: fileName,
  mime_type: z.string().max(200).optional(),
  file_name: fileName.optional(),
});

export const fileFields = {
  files: z
    .array(sentFile)
    .max(MAX_FILES)
    .optional()
    .describe("PDF, CSV, HTML or text. Give each one's text or url."),
  // ChatGPT wants this declared as a list of strings, and then sends a list of objects.
  openaiFileIdRefs: z
    .array(z.unknown().meta({ type: "string" }))
    .max(MAX_FILES)
    .optional()
    .describe("In ChatGPT: the user's attached PDF, CSV or text files that the task needs.")
    .register(attachmentFields, { door: "openapi" }),
  attachments: z
    .array(pluginFile)
    .max(MAX_FILES)
    .optional()
    .describe(
      "The user's attached files that the task needs, if you have links to them. Otherwise use files.",
    )
    .register(attachmentFields, { door: "mcp" }),
};

type SentFile = z.output<typeof sentFile> & { type?: string | undefined };

export async function receiveFiles(given: Readonly<Record<string, unknown>>, context: ActionContext) {
  const {
    files = [],
    openaiFileIdRefs = [],
    attachments = [],
  } = given as z.output<z.ZodObject<typeof fileFields>>;
  const sent = [...files, ...openaiFileIdRefs.map(fromCustomGpt), ...attachments.map(fromPlugin)];
  if (sent.length === 0) return undefined;
  if (sent.length > MAX_FILES) throw refusal(`A message may bring ${MAX_FILES} files.`);
  const repeated = sent.find(({ name }, place) => sent.findIndex((file) => file.name === name) < place);
  if (repeated) throw refusal(`Two are named ${repeated.name}. Rename one.`);

  const deadline = context.clock.now() + DOWNLOAD_MS;
  const attached: AttachedFile[] = [];
  for (const file of sent) attached.push(await receive(file, deadline, context));
  return { files: attached };
}

function fromPlugin(file: z.output<typeof pluginFile>): SentFile {
  return { name: file.file_name ?? file.file_id, type: file.mime_type, url: file.download_url };
}

function fromCustomGpt(reference: unknown): SentFile {
  const { data } = gptFile.safeParse(reference);
  if (!data) throw refusal("One of openaiFileIdRefs has no name or no download_link. Attach it again.");
  return { name: data.name, type: data.mime_type ?? undefined, url: data.download_link };
}

async function receive(file: SentFile, deadline: number, context: ActionContext): Promise<AttachedFile> {
  const { caller, use, signal } = context;
  const { name } = file;
  try {
    const { bytes, type } = await contentOf(file, deadline, context);
    if (bytes.length > MAX_FILE_BYTES)
      throw new BullpenError("too_large", `It is larger than the limit of ${MAX_FILE_BYTES / MB} MB.`);
    const { pages, truncated } = await use(documentReader).read(bytes, { name, type }, signal, caller.owner);
    if (truncated) throw new BullpenError("too_large", "It is too long to read in full.");
    if (!pages.some((page) => page.trim())) throw new BullpenError("invalid_request", "It has no text.");
    return { name, type, parts: file.parts ?? (await storeParts(bytes, caller, context)) };
  } catch (error) {
    if (!(error instanceof BullpenError) || error.code === "unavailable") throw error;
    throw refusal(`${name}: ${error.message}`, error.code === "too_large" ? error.code : undefined);
  }
}

async function contentOf(file: SentFile, deadline: number, context: ActionContext) {
  const { text, base64 = "", url, parts, type } = file;
  if (text !== undefined) return { bytes: Buffer.from(text), type: "text/plain; charset=utf-8" };
  if (parts) {
    const bytes = await loadParts(parts, context.caller.owner, context);
    if (!bytes) throw new BullpenError("invalid_request", "One of its parts is not stored. Upload it again.");
    return { bytes, type };
  }
  if (url === undefined) return { bytes: Buffer.from(base64, "base64"), type };
  const reply = await context.use(guardedWeb).fetch(url, {
    maxBytes: MAX_FILE_BYTES + 1,
    maxRedirects: 5,
    timeoutMs: Math.max(1000, Math.round((deadline - context.clock.now()) / 1000) * 1000),
    signal: context.signal,
  });
  if (reply.status >= 300)
    throw new BullpenError("invalid_request", `Its link answered with HTTP ${reply.status}.`);
  return { bytes: reply.body, type: type ?? reply.headers.get("content-type") ?? undefined };
}

const refusal = (reason: string, code = "invalid_request") => new BullpenError(code, `files: ${reason}`);
