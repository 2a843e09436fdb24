import { BullpenError } from "../core/errors.ts";
import { lines } from "../core/text.ts";

/** The failure of a call that may have changed something before its result was lost. It is never retried. */
export function unknownOutcome(event: string, { detail, cause }: { detail?: string; cause?: unknown } = {}) {
  const advice = "The outcome is unknown: check whether the call took effect before repeating it.";
  return new BullpenError("outcome_unknown", lines(`${event} ${advice}`, detail), { cause });
}
