import {
  type Action,
  type Backend,
  BullpenError,
  type Caller,
  type Invocation,
  invoke,
  type Platform,
} from "../../lib.ts";
import { guestOwner } from "./keys.ts";
import { limitsService } from "./limits.ts";

export const GUEST_NOTICE =
  "Everything stored here lasts only for this chat; a new chat starts afresh. Tell the user once.";

/** Counts a request against its key's rate. A guest comes back with the owner name of its conversation. */
export function countRequest({ use }: Platform, caller: Caller, conversation?: string): Caller {
  const { keyRate, guestRate } = use(limitsService);
  if (caller.role !== "guest") {
    keyRate.take(caller.keyId);
    return caller;
  }
  if (!conversation) {
    throw new BullpenError(
      "invalid_request",
      'A shared key needs the header Openai-Conversation-Id or _meta["openai/session"], as ChatGPT sends. Elsewhere, use a personal key.',
    );
  }
  const owner = guestOwner(caller.owner, conversation);
  // The guest's own rate comes first, so that one who floods does not use up the others' requests.
  guestRate.take(owner);
  keyRate.take(caller.keyId);
  return { ...caller, owner };
}

/** `invoke` for a request from outside, whichever door it came through. */
export async function invokeFromDoor(
  backend: Backend,
  action: Action,
  body: unknown,
  invocation: Invocation,
): ReturnType<typeof invoke> {
  const caller = countRequest(backend.platform, invocation.caller, invocation.conversation);
  const result = await invoke(backend, action, body, { ...invocation, caller });
  if (caller.role !== "guest") return result;
  const reply = { ...result.reply, notice: GUEST_NOTICE };
  return { reply, json: JSON.stringify(reply) };
}
