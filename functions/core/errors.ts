import type { z } from "zod";

/**
 * The codes that mean the request itself was not served. Any other code is a business refusal or a
 * provider's failure, which goes out as a 200 because a GPT may not see the body of an HTTP error.
 */
const HTTP_STATUS: Readonly<Record<string, number>> = {
  invalid_request: 400,
  unauthorized: 401,
  not_found: 404,
  conflict: 409,
  too_large: 413,
  rate_limited: 429,
  internal: 500,
  unavailable: 503,
};

interface ErrorDetails {
  /** Whether the same request may succeed later. */
  retryable?: boolean;
  retryAfterSeconds?: number | undefined;
  cause?: unknown;
}

/** A failure whose message is written for the caller, be that a person or a model. */
export class BullpenError extends Error {
  override readonly name = "BullpenError";
  readonly code: string;
  readonly retryable: boolean;
  readonly retryAfterSeconds: number | undefined;

  constructor(code: string, message: string, details: ErrorDetails = {}) {
    super(message, { cause: details.cause });
    this.code = code;
    this.retryAfterSeconds = details.retryAfterSeconds;
    this.retryable = details.retryable ?? details.retryAfterSeconds !== undefined;
  }

  get httpStatus(): number {
    return HTTP_STATUS[this.code] ?? 200;
  }

  toJSON(): { code: string; message: string; retryable: boolean } {
    return { code: this.code, message: this.message, retryable: this.retryable };
  }
}

/** The store could not be reached, so a commit may or may not have happened. */
export const isUnavailable = (error: unknown) =>
  error instanceof BullpenError && error.code === "unavailable";

/** Any other error may hold a secret or a path, so its text goes to the log and not to the caller. */
export function publicError(
  error: unknown,
  log: { error(fields: object, note: string): void },
): BullpenError {
  if (error instanceof BullpenError) return error;
  log.error({ err: error }, "unexpected error");
  return new BullpenError("internal", "Something unexpected went wrong. The server's log has the cause.");
}

/** Zod compiles a schema at its first use, which slows a start and pays off only over thousands of values. */
export const AT_START = { jitless: true };

/** Validates a value from outside, and names each field that is wrong. */
export function parseOrRefuse<Schema extends z.ZodType>(
  schema: Schema,
  value: unknown,
  code = "invalid_request",
): z.output<Schema> {
  const parsed = schema.safeParse(value, code === "bad_setting" ? AT_START : undefined);
  if (parsed.success) return parsed.data;
  const tooLarge = code === "invalid_request" && parsed.error.issues.some(isOversizedText);
  throw new BullpenError(tooLarge ? "too_large" : code, describeIssues(parsed.error));
}

export function describeIssues({ issues }: z.ZodError): string {
  const problems = issues
    .slice(0, 5)
    .map(({ path, message }) => (path.length ? `${path.join(".")}: ${message}` : message));
  return problems.join("; ").slice(0, 2000);
}

/** A whole message or file past its limit is a 413, where a name that is too long is a 400. */
function isOversizedText(issue: z.core.$ZodIssue): boolean {
  return issue.code === "too_big" && issue.origin === "string" && issue.maximum >= 50_000;
}
