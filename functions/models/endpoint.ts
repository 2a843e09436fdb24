import type { APIPromise, OpenAI } from "openai";
import type { Clock } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { jsonOrText } from "../core/text.ts";
import { type ConnectionPool, fellSilent } from "../net/fetch.ts";
import { explain, type Failure, failureWithin, type SettingNames, timedOut } from "./failures.ts";

/** A service can keep a call alive for ever with signs of life alone, so a whole call has a limit too. */
const TIMEOUTS_PER_CALL = 10;

export interface ModelEndpointConfig {
  baseUrl: string;
  /** The key goes to this base URL and no other. A local service may need none. */
  key: string | undefined;
  settings: SettingNames;
}

/** What all the endpoints of a process share. */
export interface Network {
  fetch: typeof fetch;
  clock: Clock;
  /** How long a service may stay silent. The pool enforces it. */
  timeoutSeconds: number;
  pool(): Promise<ConnectionPool>;
}

/** One turn of a model, in one of the protocols. */
export interface Turn<Event> {
  send(client: OpenAI, stream: boolean, signal: AbortSignal): APIPromise<unknown>;
  /** Puts a stream's events together into the reply that the service would have sent whole. */
  assemble(events: AsyncIterable<Event>): Promise<unknown>;
}

/** A service that speaks OpenAI's protocols. It does not retry what may pass; the engine does. */
export class ModelEndpoint {
  readonly #config: ModelEndpointConfig;
  readonly #network: Network;
  readonly #client = onFirstUse(() => this.#connect());
  #streams = true;

  constructor(config: ModelEndpointConfig, network: Network) {
    this.#config = config;
    this.#network = network;
  }

  get baseUrl(): string {
    return this.#config.baseUrl;
  }

  /** Makes one request with the client, and turns any failure into a `BullpenError` that names its cause. */
  async call<Result>(request: (client: OpenAI) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const { key, settings } = this.#config;
    const result = await request(await this.#client()).catch((error: Failure) => {
      signal?.throwIfAborted();
      if (!fellSilent(error)) throw explain(error, settings, key);
      throw timedOut(`sent nothing for ${this.#network.timeoutSeconds} seconds`, settings);
    });
    // The client ends a stream quietly when its signal aborts.
    signal?.throwIfAborted();
    const failure = failureWithin(result);
    if (failure) throw explain(failure, settings, key);
    return result;
  }

  /**
   * Asks for a stream, since only that tells a model at work from a service that hangs. Some services
   * refuse to stream, as OpenAI does for some models until an organization is verified.
   */
  async takeTurn<Event>(turn: Turn<Event>, signal: AbortSignal): Promise<unknown> {
    if (!this.#streams) return this.#attempt(turn, false, signal);
    try {
      return await this.#attempt(turn, true, signal);
    } catch (error) {
      if (!(error instanceof BullpenError && error.code === "model_cannot_stream")) throw error;
      const reply = await this.#attempt(turn, false, signal);
      this.#streams = false;
      return reply;
    }
  }

  async #attempt<Event>(turn: Turn<Event>, stream: boolean, callerSignal: AbortSignal): Promise<unknown> {
    const overdue = new AbortController();
    const cancelTimer = this.#network.clock.after(this.#callSeconds * 1000, () =>
      overdue.abort(timedOut(`had not finished after ${this.#callSeconds} seconds`, this.#config.settings)),
    );
    const signal = AbortSignal.any([callerSignal, overdue.signal]);
    return this.call(async (client) => {
      const sent = turn.send(client, stream, signal);
      const response = await sent.asResponse();
      // The reply says what it is: an error or a web page comes whole, whatever was asked for.
      return stream && response.headers.get("content-type")?.includes("text/event-stream")
        ? turn.assemble((await sent) as AsyncIterable<Event>)
        : jsonOrText(await response.text());
    }, signal).finally(cancelTimer);
  }

  get #callSeconds(): number {
    return this.#network.timeoutSeconds * TIMEOUTS_PER_CALL;
  }

  async #connect(): Promise<OpenAI> {
    const { baseUrl, key, settings } = this.#config;
    const { fetch, pool } = this.#network;
    const [{ OpenAI }, dispatcher] = await Promise.all([import("openai"), pool()]);
    // The client adds headers from the process's OPENAI_* variables, which are for no other service to see.
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    const ownHeaders = settings.key === "OPENAI_API_KEY" ? {} : { headers };
    // A redirect would take the conversation to an address that nobody set.
    const overrides: object = { ...ownHeaders, dispatcher, redirect: "manual" };
    return new OpenAI({
      baseURL: baseUrl,
      apiKey: key ?? "none",
      fetch: (url: string | URL | Request, init?: RequestInit) => fetch(url, { ...init, ...overrides }),
      timeout: Math.ceil(this.#callSeconds * 1000),
      maxRetries: 0,
      logLevel: "off",
    });
  }
}
