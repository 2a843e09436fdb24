// Turns what a model service says when it fails into an error that names the cause and the setting.
import { z } from "zod";
import { BullpenError } from "../core/errors.ts";
import { clip } from "../core/text.ts";
import { networkCode } from "../net/connection-pool.ts";

const KEY_REJECTED = /api[_ ]key[_ ](not valid|invalid|expired)|valid api key/i;
const SPENT_QUOTA = /\b(insufficient_quota|credit_balance_exhausted)\b|(spend|usage)_limit_exceeded\b/;
const CONTEXT_FULL =
  /context[_ ](length|size|window)|maximum (context|prompt length)|input token count.*exceeds|(prompt|input) (is )?too long|request too large|no user query found/i;
const RETRY_DELAY = /(?:retry|try again) in ([\d.]+)s/i;
/** Matches from the first HTML tag to the end. Gateways quote the error page that they got inside their JSON. */
const WEB_PAGE =
  /<(!doctype|\?xml|!--|html|head|body|title|meta|script|style|center|div|span|h\d|p|a|b|br)\b.*/is;
const PAGE_PLACEHOLDER = "[a web page]";

/** The settings to name when the service objects to the key, the address or the model. */
export interface SettingNames {
  key: string;
  baseUrl: string;
  model: string;
  /** Set only while the Responses API is in use, since many services lack it. */
  api?: string | undefined;
  /** What to try when the service refuses a request, if a setting has shaped it. */
  advice?: string | undefined;
}

export interface Failure {
  /** Missing when no reply came, or when a stream that had begun reported the failure. */
  status?: number | undefined;
  message?: string;
  headers?: Headers | undefined;
  /** The body's `error` field, or the body where it has none. */
  error?: unknown;
  cause?: unknown;
}

const detailSchema = z.object({
  message: z.string().optional(),
  code: z.unknown().optional(),
  type: z.unknown().optional(),
  /** OpenRouter keeps the words of the provider behind it here. */
  metadata: z.object({ raw: z.string().optional() }).optional().catch(undefined),
});

/** Gemini wraps its error in a list. */
const errorSchema = z.union([
  z.tuple([z.object({ error: detailSchema })]).transform(([{ error }]) => error),
  detailSchema,
]);

/** A service that has already sent its 200 reports a failure in the body. */
export function failureInBody(reply: unknown): Failure | undefined {
  if (typeof reply === "string") return { message: "what it sent is not JSON" };
  const body = reply as { error?: unknown; choices?: { error?: unknown }[] } | null;
  const error = body?.error ?? body?.choices?.[0]?.error;
  return error ? { message: JSON.stringify(error), error } : undefined;
}

export function timedOut(what: string, { baseUrl }: SettingNames): BullpenError {
  return new BullpenError(
    "model_timeout",
    `The model service ${what}. Check ${baseUrl} and the service's status, then send the message again. ` +
      "For a slow local model, raise BULLPEN_MODEL_TIMEOUT_SECONDS.",
    { retryable: true },
  );
}

/** A reply that came with a 200 and is of no use. Another attempt may do better. */
export const brokenReply = (cause: string) =>
  new BullpenError("model_unavailable", `The model service failed: ${cause}.`, { retryable: true });

export function modelError(failure: Failure, settings: SettingNames, key: string | undefined): BullpenError {
  const { status, said, clues } = readFailure(failure, key);
  if (isRedirect(failure)) {
    const message = `The model service answers with a redirect. Set ${settings.baseUrl} to its final address.`;
    return new BullpenError("model_not_found", message);
  }
  if (status === undefined) {
    const cause = networkCode(failure) ?? said;
    const message = `The model service gave no usable reply (${cause}). Check ${settings.baseUrl} if this goes on.`;
    return new BullpenError("model_unreachable", message, { retryable: true });
  }
  if (status === 401 || KEY_REJECTED.test(clues)) {
    return new BullpenError(
      "model_key_rejected",
      `The model service rejected the key. Check ${settings.key}.`,
    );
  }
  if (status === 402 || SPENT_QUOTA.test(clues)) {
    return new BullpenError(
      "model_quota_spent",
      `The account behind ${settings.key} has no quota left: ${said}`,
    );
  }
  if (status === 413 || CONTEXT_FULL.test(clues)) {
    return new BullpenError("model_context_full", `The task does not fit in the model's context: ${said}`);
  }
  if ([408, 409, 429].includes(status) || status >= 500) {
    const delay = Number(failure.headers?.get("retry-after") ?? RETRY_DELAY.exec(clues)?.[1]);
    return new BullpenError(
      status === 429 ? "model_rate_limited" : "model_unavailable",
      `The model service is busy or down (${status}): ${said}`,
      { retryable: true, retryAfterSeconds: delay >= 0 ? delay : undefined },
    );
  }
  if ([403, 404, 405].includes(status) && !/moderation|flagged/i.test(clues)) {
    const suspects = `${settings.model}, ${settings.baseUrl} and ${settings.key}`;
    const hint = settings.api ? ` A service without the Responses API needs ${settings.api}=chat.` : "";
    return new BullpenError(
      "model_not_found",
      `The model is not available (${status}: ${said}). Check ${suspects}.${hint}`,
    );
  }
  const refusal = [`The model service refused the request: ${said}`, settings.advice].filter(Boolean);
  return new BullpenError(refusalCode(clues), refusal.join(" "));
}

/** `fetch` refuses to follow a redirect in these words, and the client wraps its error. */
function isRedirect({ status, message, cause }: Failure): boolean {
  if (status) return status < 400;
  return message === "unexpected redirect" || (cause instanceof Error && isRedirect(cause));
}

/** After either of the first two, the request is sent again in another form. */
function refusalCode(clues: string): string {
  if (clues.includes("invalid_encrypted_content")) return "model_stale_reasoning";
  return /\bstream/i.test(clues) ? "model_cannot_stream" : "model_rejected_request";
}

/** `said` is the service's message, made safe to show. `clues` adds its error codes, and is only for matching. */
function readFailure(failure: Failure, key: string | undefined) {
  const detail = errorSchema.safeParse(failure.error).data;
  const isPage = !failure.error && failure.headers?.get("content-type")?.includes("html");
  const parts = isPage ? [PAGE_PLACEHOLDER] : [detail?.message ?? failure.message, detail?.metadata?.raw];
  const words = parts.filter(Boolean).join(": ").replace(WEB_PAGE, PAGE_PLACEHOLDER);
  const codes = `${detail?.code} ${detail?.type}`;
  return {
    status: failure.status ?? (failure.error ? statusMeantBy(codes) : undefined),
    said: clip(key ? words.replaceAll(key, "[key]") : words, 400),
    clues: `${codes} ${words}`,
  };
}

/** The status that a failure would have had, if it had come before the 200. */
function statusMeantBy(codes: string): number {
  const given = /^[45]\d\d\b/.exec(codes);
  if (given) return Number(given[0]);
  if (/rate_limit|slow_down/.test(codes)) return 429;
  return codes.includes("invalid_") ? 400 : 502;
}
