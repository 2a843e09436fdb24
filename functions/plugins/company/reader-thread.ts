// The entry of the thread that reads the SEC's replies. Parsing a large company's would hold up every request.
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
