import cors from "cors";
import type { RequestHandler } from "express";
import { z } from "zod";
import { type Environment, readSettings } from "../core/settings.ts";

const PREFLIGHT_SECONDS = 600;

const listedOrigin = z
  .string()
  .refine(
    (given) => /^https?:\/\/[^*/?#@]+\/?$/i.test(given) && URL.canParse(given),
    "give origins with no path and no *, such as https://app.example.com",
  )
  .transform((given) => new URL(given).origin);

const SETTINGS = {
  BULLPEN_CORS_ORIGINS: z
    .string()
    .default("")
    .transform((list) => list.split(/[\s,]+/).filter(Boolean))
    .pipe(z.array(listedOrigin)),
};

/** The other sites whose pages may call the actions and MCP. */
export const corsOrigins = (env: Environment) => readSettings(env, SETTINGS).BULLPEN_CORS_ORIGINS;

/** With `credentials`, those pages may send their cookies. */
export function corsHeaders(env: Environment, credentials: boolean): RequestHandler {
  const origin = corsOrigins(env);
  if (origin.length === 0) return (_request, _response, next) => next();
  return cors({
    origin,
    credentials,
    methods: ["GET", "POST"],
    exposedHeaders: ["Retry-After", "WWW-Authenticate"],
    maxAge: PREFLIGHT_SECONDS,
  });
}
