import { existsSync, readFileSync } from "node:fs";
import { parseEnv } from "node:util";
import { z } from "zod";
import { type Environment, httpUrl, positiveNumber, readSettings } from "../core/settings.ts";

export const publicOrigin = httpUrl.refine(
  (url) => URL.parse(url)?.origin === url.toLowerCase(),
  "give an origin with no path, such as https://api-abc123.a.run.app",
);

const SETTINGS = {
  PORT: z.coerce.number().int().min(0).max(65_535).default(8787),
  BULLPEN_HOST: z.string().default("127.0.0.1"),
  BULLPEN_URL: httpUrl.optional(),
  BULLPEN_TOKEN: z.string().optional(),
  BULLPEN_STORE: z.enum(["sqlite", "firestore"]).default("sqlite"),
  BULLPEN_DATA: z.string().default(".bullpen"),
  BULLPEN_AGENCY: z.string().default(() => (existsSync("agency.ts") ? "agency.ts" : "desk")),
  BULLPEN_LEASE_SECONDS: positiveNumber.max(3600).default(60),
  BULLPEN_WORKERS: positiveNumber.int().default(2000),
  BULLPEN_LOG_LEVEL: z.enum(["debug", "info", "warn", "error", "silent"]).default("info"),
};

/** The settings of the process itself. Each service reads its own. */
export const runtimeSettings = (env: Environment) => readSettings(env, SETTINGS);

/** What `.env` in the working folder sets. */
export function dotenvSettings(): Environment {
  return existsSync(".env") ? parseEnv(new TextDecoder().decode(readFileSync(".env"))) : {};
}

/** The process's environment, over `.env`. */
export function localEnvironment(): Environment {
  return { ...dotenvSettings(), ...process.env };
}
