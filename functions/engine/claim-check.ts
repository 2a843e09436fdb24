// What the engine and a plug-in that checks claims say to each other.

/** Something that a tool returned, or that the user wrote. */
export type Evidence = string;

export interface CheckedClaims {
  verified: string[];
  unverified: string[];
}

/** Sorts the claims in a model's text by whether the evidence backs them. */
export type ClaimCheck = (text: string, evidence: () => readonly Evidence[]) => CheckedClaims;
