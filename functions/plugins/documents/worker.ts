// The entry of the thread that `DocumentReader` starts. It answers a file with its document, or with why there is none.
import { parentPort } from "node:worker_threads";
import { type RawFile, Unreadable } from "./document.ts";
import { parseDocument } from "./parse.ts";

parentPort?.on("message", async (file: RawFile) => {
  try {
    parentPort?.postMessage(await parseDocument(file));
  } catch (error) {
    if (!(error instanceof Unreadable)) throw error;
    parentPort?.postMessage(error.message);
  }
});
