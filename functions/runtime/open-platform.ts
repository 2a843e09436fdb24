import { pino } from "pino";
import { z } from "zod";
import { systemClock } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { orderedId, randomId } from "../core/ids.ts";
import { type Environment, readSettings } from "../core/settings.ts";
import { createPlatform, type OpenPlatform, type Platform } from "../platform.ts";
import { limitedTo } from "../store/buffered-transaction.ts";
import type { AnyCollection } from "../store/collection.ts";
import type { Store } from "../store/store.ts";
import { EMULATED_PROJECT } from "./cloud-settings.ts";
import { dataFile } from "./data-folder.ts";
import { runtimeSettings } from "./settings.ts";

/**
 * Standard output is for results, and under `bullpen mcp` for the protocol. A line that cannot be written
 * is dropped; pino's own stream would hang the process on a full disk.
 */
const STANDARD_ERROR = process.stderr.on("error", () => {});

/** The environment, and any part to use in place of the usual one. */
export type PlatformOptions = Pick<Platform, "env"> & Partial<Omit<Platform, "use">>;

/** With `collections`, the store takes writes to those alone. */
export async function openPlatform(
  options: PlatformOptions,
  collections?: readonly AnyCollection[],
): Promise<OpenPlatform> {
  const { env } = options;
  const store = options.store ?? (await openStore(env));
  return createPlatform({
    env,
    store: collections ? limitedTo(collections, store) : store,
    clock: options.clock ?? systemClock,
    newId:
      options.newId ??
      (runtimeSettings(env).BULLPEN_STORE === "sqlite" ? () => orderedId(Date.now()) : randomId),
    fetch: options.fetch ?? fetch,
    log: options.log ?? pino({ level: runtimeSettings(env).BULLPEN_LOG_LEVEL, base: null }, STANDARD_ERROR),
  });
}

async function openStore(env: Environment): Promise<Store> {
  const settings = runtimeSettings(env);
  if (settings.BULLPEN_STORE === "firestore") return openFirestore(env);
  const { SqliteStore } = await import("../store/sqlite.ts");
  return new SqliteStore(dataFile(settings.BULLPEN_DATA, "bullpen.db"));
}

async function openFirestore(env: Environment): Promise<Store> {
  const settings = readSettings(env, {
    GOOGLE_CLOUD_PROJECT: z.string().optional(),
    GCLOUD_PROJECT: z.string().optional(),
    FIRESTORE_EMULATOR_HOST: z
      .string()
      .regex(/^[^/\s]+:\d+$/, "give host:port, such as 127.0.0.1:8080")
      .optional(),
  });
  const emulator = settings.FIRESTORE_EMULATOR_HOST;
  const projectId =
    settings.GOOGLE_CLOUD_PROJECT ?? settings.GCLOUD_PROJECT ?? (emulator && EMULATED_PROJECT);
  if (!projectId) {
    throw new BullpenError(
      "bad_setting",
      "BULLPEN_STORE=firestore needs GOOGLE_CLOUD_PROJECT, or FIRESTORE_EMULATOR_HOST for the emulator.",
    );
  }
  // Cloud Run, which sets this, always has credentials.
  if (!emulator && !env.K_SERVICE) await requireCredentials();
  const { FirestoreStore } = await import("../store/firestore.ts");
  return new FirestoreStore({ projectId, emulator });
}

/** Without any, Firestore's client ends the process at its first call. */
async function requireCredentials(): Promise<void> {
  const { applicationDefault } = await import("firebase-admin/app");
  try {
    await applicationDefault().getAccessToken();
  } catch (cause) {
    throw new BullpenError(
      "bad_setting",
      "BULLPEN_STORE=firestore found no working Google credentials. Run `gcloud auth application-default login`, " +
        "or reach a deployment with --remote.",
      { cause },
    );
  }
}
