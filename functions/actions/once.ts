import { z } from "zod";
import { DAY_MS, isoTime } from "../core/clock.ts";
import { BullpenError } from "../core/errors.ts";
import { derivedId } from "../core/ids.ts";
import type { Platform } from "../platform.ts";
import { defineCollection } from "../store/collection.ts";
import type { Effect, Reader } from "../store/store.ts";

/** Some hosts name no conversation, and their models start again from "1" in every chat. */
const UNNAMED_ID_LIFE_MS = DAY_MS;

const requestSchema = z.object({
  id: z.string(),
  owner: z.string(),
  fingerprint: z.string(),
  result: z.unknown(),
  ranAt: z.number().optional(),
});
type StoredRequest = z.infer<typeof requestSchema>;

/** Kept for good, so that within a conversation no repeat can come too late to be recognised. */
export const requestRecords = defineCollection({
  name: "requests",
  version: 1,
  schema: requestSchema,
  indexes: { owner: (request) => [request.owner] },
});

/** What a reply gains when its `request_id` has run before. */
export const repeatFields = z.object({
  repeated: z
    .boolean()
    .describe("This request_id ran before, and nothing new was done. This is that result."),
  first_ran_at: z.string(),
});

interface Content {
  owner: string;
  conversation: string;
  action: string;
  input: Record<string, unknown>;
}

/** One request's effect, which happens once however often its `request_id` is sent. */
export class Request {
  readonly #platform: Platform;
  readonly #content: Content;
  readonly #idLapses: boolean;
  #repeats: StoredRequest | undefined;

  constructor(platform: Platform, content: Content, idLapses: boolean) {
    this.#platform = platform;
    this.#content = content;
    this.#idLapses = idLapses;
  }

  readonly once = async <Result>(prepare: (key: string) => Promise<Effect<Result>> | Effect<Result>) => {
    const { store, newId, clock } = this.#platform;
    const { owner, conversation, action, input } = this.#content;
    // How long the caller cares to wait is no part of what it asks for.
    const { request_id: requestId, wait_seconds: _, ...asked } = input;
    if (!requestId) {
      const effect = await prepare(newId());
      return store.transact((tx) => effect.commit(tx), { lock: effect.lock, durable: true });
    }
    const id = derivedId(owner, conversation, action, requestId);
    const fingerprint = derivedId(asked);

    // A repeat is answered before anything is fetched, so it succeeds even while a provider is down.
    const earlier = await this.#findEarlier(store, id, fingerprint);
    if (this.#repeats) return this.#repeats.result as Result;
    const effect = await prepare(earlier ? derivedId(id, earlier.ranAt) : id);
    return store.transact(
      async (tx) => {
        await this.#findEarlier(tx, id, fingerprint);
        if (this.#repeats) return this.#repeats.result as Result;
        const result = await effect.commit(tx);
        tx.put(requestRecords, { id, owner, fingerprint, result, ranAt: clock.now() });
        return result;
      },
      { lock: effect.lock, durable: true },
    );
  };

  /** Keeps a calling model from taking an old result for a new one. */
  marked(reply: Record<string, unknown>): Record<string, unknown> {
    if (!this.#repeats) return reply;
    const { ranAt } = this.#repeats;
    const warning = "This request_id ran before, so nothing new was done; for a new request, send a new one.";
    const next = [warning, reply.next].filter(Boolean).join(" ");
    return { ...reply, repeated: true, first_ran_at: ranAt && isoTime(ranAt), next };
  }

  /** Gives the stored request with this id even if it has lapsed, and notes whether this one repeats it. */
  async #findEarlier(reader: Reader, id: string, fingerprint: string): Promise<StoredRequest | undefined> {
    const earlier = await reader.get(requestRecords, id);
    const ageMs = this.#platform.clock.now() - (earlier?.ranAt ?? Number.POSITIVE_INFINITY);
    this.#repeats = this.#idLapses && ageMs >= UNNAMED_ID_LIFE_MS ? undefined : earlier;
    if (this.#repeats && this.#repeats.fingerprint !== fingerprint) {
      throw new BullpenError(
        "conflict",
        "request_id: it was used before with other content. Send a new one.",
      );
    }
    return earlier;
  }
}
