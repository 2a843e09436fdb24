// What the server and a card's page agree on. The page imports this too, so it imports no server code.
import type { Session } from "./session-view.ts";

/** Written into the page. A host may keep the page and show it to any of its users, so it names no owner. */
export interface CardSetup extends Omit<Session, "owner" | "command"> {
  /** The actions that a card may call: the chat's that change nothing. */
  readable: string[];
}

/** The key, in a result's `_meta`, of the time at which it was given. */
export const REPLIED_AT = "bullpen/repliedAt";
