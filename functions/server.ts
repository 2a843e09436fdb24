// Published as "bullpen-agency/server": the server as a function or a router, and the parts for writing a store.
import { type Embedded, type EmbedOptions, embed as embedWith } from "./runtime/embed.ts";
import { type RunningServer, type ServerOptions, serve as serveWith } from "./runtime/serve.ts";
import { localEnvironment } from "./runtime/settings.ts";

export { BufferedTransaction, type Write } from "./store/buffered-transaction.ts";
export type { Collection, Identified } from "./store/collection.ts";
export { cursorPosition, decodeRecord, keyRange, toPage } from "./store/encoding.ts";
export { SqliteStore } from "./store/sqlite.ts";
export type { Page, Query, Reader, Store, Transaction, TransactionOptions } from "./store/store.ts";
export type { Embedded, EmbedOptions, RunningServer };

/** What `bullpen serve` does. Pass an agency, a store or any other part to use in place of the usual one. */
export function serve(options: Partial<ServerOptions> = {}): Promise<RunningServer> {
  return serveWith({ ...options, env: options.env ?? localEnvironment() });
}

/** Starts the agents in this process, and gives a router to mount in an Express app that already exists. */
export function embed(options: Partial<EmbedOptions> = {}): Promise<Embedded> {
  return embedWith({ ...options, env: options.env ?? localEnvironment() });
}
