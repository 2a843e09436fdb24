// What the engine and a plug-in that checks claims say to each other.

/** A text that a task's claims can rest on. */
export interface Evidence {
  /**
   * Where it came from. A `receipt` is JSON with a list for each kind of receipt. `verified` is one entry that a
   * check listed as verified, in an earlier task, in a task that this one asked, or in the task that sent this one.
   * `unverified` is one that it flagged in the answer of a task that this one asked, and backs nothing.
   */
  readonly from: "tool" | "receipt" | "brief" | "instructions" | "user" | "verified" | "unverified";
  readonly text: string;
  /** The call that a tool's result answers. A model wrote the arguments, so they back nothing. */
  readonly call?: { readonly name: string; readonly arguments: string };
  /** It is from an earlier task on the thread. */
  readonly isEarlier?: boolean;
}

export interface CheckedClaims {
  /** One line for each backed claim, in any form that the same check can read back as evidence. */
  verified: string[];
  /** The other claims, as they were written. */
  unverified: string[];
}

/** Sorts the claims in a model's text by whether the evidence backs them. */
export type ClaimCheck = (text: string, evidence: () => readonly Evidence[]) => CheckedClaims;
