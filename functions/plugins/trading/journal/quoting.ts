import { firstWords } from "../../../lib.ts";

const LINKS = /\b(?:https?:\/\/|www\.)\S+/gi;
/** A digit inside a word, as in "Q3", is no figure. */
const FIGURES = /(?<![\p{L}\d])\d(?:[\d,.]*\d)?/gu;

/**
 * A rationale for an agent to read. The claim check counts whatever a brief or a tool says as evidence, so the links
 * and figures are left out. So are line breaks and tags, with which a text could pose as another part of the prompt.
 */
export function withoutClaims(rationale: string, maxLength: number): string {
  const plain = rationale.replace(LINKS, "(link)").replace(FIGURES, "#").replace(/[<>]/g, " ");
  return firstWords(plain, maxLength);
}
