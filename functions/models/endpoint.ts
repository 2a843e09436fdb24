import type { APIPromise, OpenAI } from "openai";
import type { Dispatcher } from "undici";
import type { Clock } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { onFirstUse } from "../core/first-use.ts";
import { jsonOrText } from "../core/json.ts";
import { isSilenceTimeout } from "../net/connection-pool.ts";
import { type Failure, failureInBody, modelError, type SettingNames, timedOut } from "./failures.ts";
import type { ModelReply, ModelRequest } from "./model.ts";

/** A service could send keep-alive bytes for ever, so a whole call may last only this many timeouts. */
const TIMEOUTS_PER_CALL = 10;

export interface ModelEndpointConfig {
  baseUrl: string;
  /** The key goes to this base URL and no other. A local service may need none. */
  key: string | undefined;
  settingNames: SettingNames;
}

/** What all the endpoints of a process share. */
export interface Network {
  fetch: typeof fetch;
  clock: Clock;
  /** How long a service may stay silent. The pool enforces it. */
  timeoutSeconds: number;
  pool(): Promise<Dispatcher>;
}

/** How to send one request and read its reply, in either Responses or Chat Completions. */
interface Protocol<Event> {
  send(client: OpenAI, stream: boolean, signal: AbortSignal): APIPromise<unknown>;
  /** Puts a stream's events together into the body that the service would have sent whole. */
  assemble(events: AsyncIterable<Event>, onText: (delta: string) => void): Promise<unknown>;
  read(body: unknown): Promise<ModelReply> | ModelReply;
}

/** A service that speaks OpenAI's protocols. It does not retry temporary failures, because the engine does. */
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

  get provider(): string {
    const { hostname } = new URL(this.baseUrl);
    return hostname === "api.openai.com" ? "openai" : hostname;
  }

  /** Makes one request with the client, and turns any failure into a `BullpenError` that names its cause. */
  async call<Result>(request: (client: OpenAI) => Promise<Result>, signal?: AbortSignal): Promise<Result> {
    const { key, settingNames } = this.#config;
    const result = await request(await this.#client()).catch((error: Failure) => {
      signal?.throwIfAborted();
      if (!isSilenceTimeout(error)) throw modelError(error, settingNames, key);
      throw timedOut(`sent nothing for ${this.#network.timeoutSeconds} seconds`, settingNames);
    });
    // The client ends a stream quietly when its signal aborts.
    signal?.throwIfAborted();
    const failure = failureInBody(result);
    if (failure) throw modelError(failure, settingNames, key);
    return result;
  }

  /** The pieces that `onText` gets add up to the reply's text, whether or not the reply was streamed. */
  async respond<Event>(request: ModelRequest, protocol: Protocol<Event>): Promise<ModelReply> {
    let shown = "";
    const show = (delta: string) => {
      shown += delta;
      if (delta) request.onText?.(delta);
    };
    const body = await this.#preferringStream((stream) => this.#attempt(request, protocol, stream, show));
    const reply = await protocol.read(body);
    if (reply.text.startsWith(shown)) show(reply.text.slice(shown.length));
    return reply;
  }

  /**
   * Only a stream shows the difference between a model at work and a service that hangs. But some services
   * refuse to stream, as OpenAI does for some models until an organization is verified.
   */
  async #preferringStream(attempt: (stream: boolean) => Promise<unknown>): Promise<unknown> {
    if (!this.#streams) return attempt(false);
    try {
      return await attempt(true);
    } catch (error) {
      if (!(error instanceof BullpenError && error.code === "model_cannot_stream")) throw error;
      const body = await attempt(false);
      this.#streams = false;
      return body;
    }
  }

  async #attempt<Event>(
    request: ModelRequest,
    protocol: Protocol<Event>,
    stream: boolean,
    onText: (delta: string) => void,
  ): Promise<unknown> {
    // `AbortSignal.any` would do, but it costs more, and stays tied to the task's signal until it is collected.
    const stop = new AbortController();
    const { signal } = stop;
    const interrupt = () => stop.abort(request.signal.reason);
    request.signal.throwIfAborted();
    request.signal.addEventListener("abort", interrupt);
    const cancelTimer = this.#network.clock.after(this.#callSeconds * 1000, () =>
      stop.abort(timedOut(`had not finished after ${this.#callSeconds} seconds`, this.#config.settingNames)),
    );
    return this.call(async (client) => {
      const sent = protocol.send(client, stream, signal);
      const response = await sent.asResponse();
      // An error or a web page comes whole even if a stream was asked for, so the content type decides.
      const isStream = stream && response.headers.get("content-type")?.includes("text/event-stream");
      if (!isStream) return jsonOrText(await response.text());
      const events = (await sent) as AsyncIterable<Event>;
      request.onStart?.();
      return protocol.assemble(events, onText);
    }, signal).finally(() => {
      cancelTimer();
      request.signal.removeEventListener("abort", interrupt);
    });
  }

  get #callSeconds(): number {
    return this.#network.timeoutSeconds * TIMEOUTS_PER_CALL;
  }

  async #connect(): Promise<OpenAI> {
    const { baseUrl, key, settingNames } = this.#config;
    const { fetch, pool } = this.#network;
    const [{ OpenAI }, dispatcher] = await Promise.all([import("openai"), pool()]);
    // The client adds headers from the process's OPENAI_* variables, which another service must not see.
    const headers = { "content-type": "application/json", ...(key && { authorization: `Bearer ${key}` }) };
    const ownHeaders = settingNames.key === "OPENAI_API_KEY" ? {} : { headers };
    // A redirect would take the conversation to an address that nobody set. With no redirect to follow
    // and no window to sign in from, `fetch` also keeps no second copy of the request.
    const overrides: object = { ...ownHeaders, dispatcher, redirect: "error", window: null };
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
