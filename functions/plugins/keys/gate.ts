import { hash, timingSafeEqual } from "node:crypto";
import { BullpenError, type Caller, derivedId, OPERATOR, OPERATOR_CALLER, type Store } from "../../lib.ts";
import { invalidKey, keyIdOf, liveKey, looksLikeKey } from "./keys.ts";

const digest = (secret: string) => hash("sha256", secret, "buffer");

/** Turns credentials into callers. It caches nothing, so a revocation holds at once in every instance. */
export class Gate {
  readonly #store: Store;
  readonly #tokenDigest: Buffer;
  readonly #operatorPass: string;

  constructor(store: Store, operatorToken: string) {
    this.#store = store;
    this.#tokenDigest = digest(operatorToken);
    this.#operatorPass = derivedId("pass", operatorToken);
  }

  /** Whether the text is meant as one of Bullpen's keys, valid or not. */
  isKey(text: string): boolean {
    return looksLikeKey(text) || timingSafeEqual(digest(text), this.#tokenDigest);
  }

  /** A shared key's caller is a guest. `countRequest` later gives each guest conversation its own owner. */
  async fromKey(text: string): Promise<Caller> {
    if (timingSafeEqual(digest(text), this.#tokenDigest)) return OPERATOR_CALLER;
    if (!looksLikeKey(text)) throw invalidKey();
    return this.#holderOf(keyIdOf(text));
  }

  /** A pass is what a sign-in stores in place of the key. It is not secret, so never take one from a request. */
  passFor(keyId: string): string {
    return keyId === OPERATOR ? this.#operatorPass : keyId;
  }

  /** Fails once the key is revoked or the operator's token changes. A sign-in never has the operator's role. */
  async fromPass(pass: string): Promise<Caller> {
    if (pass === this.#operatorPass) return { ...OPERATOR_CALLER, role: "owner" };
    const caller = await this.#holderOf(pass);
    if (caller.role === "guest")
      throw new BullpenError("unauthorized", "A shared key cannot sign in. Use a personal key.");
    return caller;
  }

  async #holderOf(keyId: string): Promise<Caller> {
    const { name, shared } = await liveKey(this.#store, keyId);
    return { owner: name, keyId, role: shared ? "guest" : "owner" };
  }
}
