// Lets a message bring files, which its agent and those that it delegates to can read.
import {
  BullpenError,
  defineAction,
  definePlugin,
  defineTool,
  type RunningTask,
  report,
  sameName,
  sourceReceipt,
  type ToolSource,
  z,
} from "../../lib.ts";
import { documentReader, documents, showDocument } from "../documents/index.ts";
import { type AttachedFile, fileFields, MAX_FILES, receiveFiles } from "./receiving.ts";
import { fileParts, fileQuotas, LIFE_DAYS, loadParts, PART_BYTES, storeParts } from "./storage.ts";

const filesOf = (input: RunningTask["input"] = {}) => (input.files ?? []) as AttachedFile[];
const namesOf = (files: readonly AttachedFile[]) => files.map(({ name }) => JSON.stringify(name)).join(", ");

/** The names of the files that came with a task's own message. */
export const filesSentWith = (input: RunningTask["input"] | undefined) =>
  filesOf(input).flatMap(({ name, kept }) => (kept ? [] : name));

const readFile = defineTool({
  name: "read_file",
  description: "Reads a file that the user attached. With a query, gives its best passages.",
  input: z.object({
    name: z.string().describe("The file's name"),
    query: z.string().trim().max(2000).optional().describe("What to find in a long file"),
    page: z.int().min(1).optional().describe("To read on: 2, 3 and so on"),
  }),
  untrusted: true,
  async run({ name, ...wanted }, context) {
    const { owner, signal, task, use } = context;
    const files = filesOf(task?.input);
    const file = files.find((one) => one.name === name) ?? files.find((one) => sameName(one.name, name));
    if (!file) throw new BullpenError("bad_arguments", `name: the files are ${namesOf(files)}.`);
    const bytes = await loadParts(file.parts, owner, context);
    if (!bytes)
      throw new BullpenError(
        "not_found",
        `A file is kept for ${LIFE_DAYS} days. Ask the user to attach it again.`,
      );
    const document = await use(documentReader).read(bytes, file, signal, owner);
    return report(await showDocument(`File: ${file.name}`, document, wanted), {
      receipts: [sourceReceipt({ url: `attachment:${encodeURIComponent(file.name)}`, title: file.name })],
    });
  },
});

/** A model is offered the tool only in a task that has files. */
const fileTools: ToolSource = {
  name: "files",
  tools: (_, task) => (filesOf(task?.input).length ? [readFile] : []),
};

const uploadFilePart = defineAction({
  name: "UploadFilePart",
  description: `Store ${PART_BYTES} bytes of a file, or its last bytes. A message then names the parts in files.`,
  audience: "owner",
  writes: true,
  input: z.object({
    base64: z
      .base64()
      .min(1)
      .max((PART_BYTES / 3) * 4),
  }),
  output: z.object({ part: z.string() }),
  async handler({ base64 }, context) {
    const [part = ""] = await storeParts(Buffer.from(base64, "base64"), context.caller, context);
    return { part };
  },
});

export const files = definePlugin({
  name: "files",
  plugins: [documents],
  actions: [uploadFilePart],
  collections: [fileParts, fileQuotas],
  message: { fields: fileFields, read: receiveFiles },
  tools: () => [fileTools],
  hooks: {
    keepInput(sent, earlier) {
      const older = filesOf(earlier).filter(({ name }) => !filesOf(sent).some((file) => file.name === name));
      const kept = [...older.map((file) => ({ ...file, kept: true })), ...filesOf(sent)].slice(-MAX_FILES);
      return kept.length ? { files: kept } : undefined;
    },
    brief({ task }) {
      const attached = filesOf(task.input);
      return attached.length
        ? `The user's files, newest last, for read_file: ${namesOf(attached)}.`
        : undefined;
    },
  },
  privacy: { stores: `Files that you attach to a message, for ${LIFE_DAYS} days.` },
});
