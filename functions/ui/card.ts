// A card shows an action's reply inside a chat host. It is written with the same components as a page.

/** What the default export of an action's `card` module is given. */
export interface CardProps<Reply> {
  reply: Reply;
  /** When the server gave the reply, in milliseconds. A host may show the card again days later. */
  repliedAt: number | undefined;
  /** Leaves a note for the host's next turn, if the host takes notes. Its model trusts it, so quote no outside text. */
  tellModel(note: string): void;
}

type CallThroughHost = (name: string, input: object, signal?: AbortSignal) => Promise<unknown>;

/** Set in a card, which reaches the server only through its host. */
export let callThroughHost: CallThroughHost | undefined;

export function runAsCard(call: CallThroughHost): void {
  callThroughHost = call;
}

/** A card only reads, so a component leaves out there whatever would change something. */
export const isCard = () => callThroughHost !== undefined;
