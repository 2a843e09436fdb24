import { type Adapter, type AdapterPayload, errors } from "oidc-provider";
import { type Platform, queryAll } from "../../lib.ts";
import {
  findRecord,
  oauthRecords,
  parseAccountId,
  recordIdOf,
  secretDigest,
  UNUSED_CLIENT_SECONDS,
} from "./records.ts";

/**
 * Claude refreshes from several machines at once, each with the same token, up to a minute or so apart.
 * Each gets new tokens. Only a use after this time is taken for theft, which ends the sign-in.
 */
const REFRESH_GRACE_SECONDS = 120;

/** Keeps one kind of oidc-provider's records in the store. */
export class StoreAdapter implements Adapter {
  readonly #platform: Platform;
  readonly #kind: string;

  constructor(platform: Platform, kind: string) {
    this.#platform = platform;
    this.#kind = kind;
  }

  async upsert(id: string, { jti: _, ...payload }: AdapterPayload, expiresIn?: number): Promise<void> {
    // No browser stays signed in: each consent asks for the key.
    if (this.#kind === "Session") return;
    const { store, clock } = this.#platform;
    if (payload.client_secret) payload.client_secret = secretDigest(payload.client_secret);
    const record = {
      id: recordIdOf(this.#kind, id),
      owner: payload.accountId ? parseAccountId(payload.accountId).owner : null,
      grantId: payload.grantId ?? null,
      expiresAt: clock.now() + Math.ceil((expiresIn ?? UNUSED_CLIENT_SECONDS) * 1000),
      payload,
    };
    await store.transact((tx) => tx.put(oauthRecords, record), { durable: true });
  }

  async find(id: string): Promise<AdapterPayload | undefined> {
    const record = await findRecord(this.#platform, this.#kind, id);
    if (!record || this.#kind === "Client") return record?.payload;
    const { consumed, ...payload } = record.payload;
    const sinceUseSeconds = this.#platform.clock.now() / 1000 - Number(consumed);
    const inGrace = this.#kind === "RefreshToken" && sinceUseSeconds < REFRESH_GRACE_SECONDS;
    return { ...(inGrace ? payload : record.payload), jti: id };
  }

  /**
   * The library checks and consumes in two steps. Of two requests that both pass its check with one code,
   * one loses here. A refresh token keeps the time of its first use, so a repeat does not prolong its grace.
   */
  async consume(id: string): Promise<void> {
    const { store, clock } = this.#platform;
    const lock = recordIdOf(this.#kind, id);
    const won = await store.transact(
      async (tx) => {
        const record = await tx.get(oauthRecords, lock);
        if (!record) return false;
        if (record.payload.consumed) return this.#kind === "RefreshToken";
        const consumed = Math.floor(clock.now() / 1000);
        tx.put(oauthRecords, { ...record, payload: { ...record.payload, consumed } });
        return true;
      },
      { lock, durable: true },
    );
    if (!won) throw new errors.InvalidGrant("already used");
  }

  destroy(id: string): Promise<void> {
    return this.#delete([recordIdOf(this.#kind, id)]);
  }

  async revokeByGrantId(grantId: string): Promise<void> {
    const found = queryAll(this.#platform.store, oauthRecords, "grant", { prefix: [grantId], limit: 500 });
    await this.#delete(await Array.fromAsync(found, ({ id }) => id));
  }

  /** Sessions and device codes are not kept. */
  async findByUid(): Promise<undefined> {}
  async findByUserCode(): Promise<undefined> {}

  async #delete(ids: readonly string[]): Promise<void> {
    await this.#platform.store.transact(
      (tx) => {
        for (const id of ids) tx.delete(oauthRecords, id);
      },
      { durable: true },
    );
  }
}

/** Keeps a client's registration, or the copy of its document, for as long as a grant to it can last. */
export async function keepClient(
  { store, clock }: Platform,
  clientId: string,
  seconds: number,
): Promise<void> {
  await store.transact(async (tx) => {
    const record =
      (await tx.get(oauthRecords, recordIdOf("Client", clientId))) ??
      (await tx.get(oauthRecords, recordIdOf("ClientDocument", clientId)));
    if (record?.expiresAt) tx.put(oauthRecords, { ...record, expiresAt: clock.now() + seconds * 1000 });
  });
}
