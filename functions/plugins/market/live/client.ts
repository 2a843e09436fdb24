import PQueue from "p-queue";
import { BullpenError, type Platform, sleep, type z } from "../../../lib.ts";

/** This includes the wait in the queue, so that a chat action ends in time. */
const REQUEST_TIMEOUT_MS = 8000;

/** A provider that hangs or throttles is left alone for a moment, so that one request never waits on it twice. */
const PAUSE_SECONDS = { afterTimeout: 30, afterThrottling: 5, longest: 600 };

/** How many times a call is tried when the provider asks for only a second's wait. */
const MAX_QUICK_TRIES = 3;

const HEADERS = { accept: "application/json", "user-agent": "Mozilla/5.0 (compatible; Bullpen)" };

interface Provider {
  name: string;
  baseUrl: string;
  /** How many calls may be under way at once. */
  concurrency: number;
  headers?: Record<string, string>;
  timeoutMs?: number;
  /** Reads a reply in place of parsing it as JSON. */
  readBody?(response: Response): Promise<unknown>;
  /** What to tell the user when the provider refuses or cannot be reached. */
  advice?(status: number | undefined): string;
  /** Runs before each call that really goes out, and may delay or refuse it. */
  beforeCall?(): Promise<void> | undefined;
  /** How long to wait after a 429 that has no Retry-After header. */
  limitSeconds?(): number | undefined;
}

/** A throttle or an outage can be retried. A refused key or request cannot. */
export class ProviderError extends BullpenError {
  readonly status: number | undefined;

  constructor(message: string, status?: number, retryAfterSeconds?: number) {
    const retryable = status === undefined || status === 408 || status === 429 || status >= 500;
    super("market_unavailable", message, { retryable, retryAfterSeconds });
    this.status = status;
  }
}

/** A handler for `catch`, for a provider that uses this status to say that it has nothing to give. */
export const undefinedOn =
  (status: number) =>
  (error: unknown): undefined => {
    if (error instanceof ProviderError && error.status === status) return undefined;
    throw error;
  };

/** JSON over HTTP from one provider. Callers that want the same path at the same time share one call. */
export class ProviderClient {
  readonly #platform: Platform;
  readonly #provider: Provider;
  readonly #inFlight = new Map<string, Promise<unknown>>();
  readonly #queue: PQueue;
  #pause: { until: number; cause: ProviderError } | undefined;

  constructor(platform: Platform, provider: Provider) {
    this.#platform = platform;
    this.#provider = provider;
    this.#queue = new PQueue({ concurrency: provider.concurrency });
  }

  /** Returns undefined if the provider answers 404. */
  async get<Schema extends z.ZodType>(
    path: string,
    query: Record<string, string>,
    schema: Schema,
  ): Promise<z.output<Schema> | undefined> {
    const target = [path, String(new URLSearchParams(query))].filter(Boolean).join("?");
    const call =
      this.#inFlight.get(target) ?? this.#call(target).finally(() => this.#inFlight.delete(target));
    this.#inFlight.set(target, call);
    const body = await call;
    if (body === undefined) return undefined;
    const parsed = schema.safeParse(body);
    if (!parsed.success) throw this.failure("sent a reply that cannot be read");
    return parsed.data;
  }

  failure(problem: string, status?: number, retryAfterSeconds?: number): ProviderError {
    const { name, advice } = this.#provider;
    const message = `${name} ${problem}. ${advice?.(status) ?? ""}`.trim();
    return new ProviderError(message, status, retryAfterSeconds);
  }

  async #call(target: string, triesLeft = MAX_QUICK_TRIES - 1): Promise<unknown> {
    this.#refuseWhilePaused();
    await this.#provider.beforeCall?.();
    const signal = AbortSignal.timeout(this.#provider.timeoutMs ?? REQUEST_TIMEOUT_MS);
    const outcome = await this.#queue.add(async () => {
      this.#refuseWhilePaused();
      const { response, body } = await this.#fetch(target, signal);
      if (response.status === 404) return { body: undefined };
      if (response.ok) return { body };
      const failure = this.#refusal(response);
      if (response.status !== 429) throw failure;
      if (failure.retryAfterSeconds === 1 && triesLeft) return undefined;
      throw this.#pauseFor(failure.retryAfterSeconds ?? PAUSE_SECONDS.afterThrottling, failure);
    });
    if (outcome) return outcome.body;
    await sleep(this.#platform.clock, 1000);
    return this.#call(target, triesLeft - 1);
  }

  async #fetch(target: string, signal: AbortSignal): Promise<{ response: Response; body: unknown }> {
    const { baseUrl, headers, readBody = (response) => response.json() } = this.#provider;
    // A redirect is refused, because it would carry the key to another address.
    const response = await this.#platform
      .fetch(baseUrl + target, { headers: { ...HEADERS, ...headers }, redirect: "error", signal })
      .catch(() => undefined);
    const body: unknown = response && (await readBody(response).catch(() => null));
    if (signal.aborted) {
      const seconds = PAUSE_SECONDS.afterTimeout;
      throw this.#pauseFor(seconds, this.failure("did not answer in time", undefined, seconds));
    }
    if (!response) throw this.failure("could not be reached");
    return { response, body };
  }

  #refusal({ status, headers }: Response): ProviderError {
    const asked = Math.min(Math.ceil(Number(headers.get("retry-after"))), PAUSE_SECONDS.longest);
    const known = status === 429 ? this.#provider.limitSeconds?.() : undefined;
    return this.failure(`answered ${status}`, status, asked > 0 ? asked : known);
  }

  #pauseFor(seconds: number, cause: ProviderError): ProviderError {
    this.#pause = { until: this.#platform.clock.now() + seconds * 1000, cause };
    return cause;
  }

  #refuseWhilePaused(): void {
    if (!this.#pause) return;
    const { until, cause } = this.#pause;
    const secondsLeft = Math.ceil((until - this.#platform.clock.now()) / 1000);
    if (secondsLeft <= 0) return;
    throw new ProviderError(cause.message, cause.status, cause.retryAfterSeconds && secondsLeft);
  }
}
