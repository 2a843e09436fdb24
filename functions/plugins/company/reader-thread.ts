// The entry of the thread that `ReplyReader` starts.
import { parentPort } from "node:worker_threads";
import { readListings, readProfile } from "./filings.ts";
import { readStatements } from "./statements.ts";

const READERS = { listings: readListings, profile: readProfile, statements: readStatements };
export type Readers = typeof READERS;

parentPort?.on(
  "message",
  ({ kind, bytes, until }: { kind: keyof Readers; bytes: Uint8Array; until: never }) =>
    parentPort?.postMessage(READERS[kind](JSON.parse(new TextDecoder().decode(bytes)), until)),
);
