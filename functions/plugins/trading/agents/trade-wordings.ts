// The words by which a text says that a trade was made or an order placed.

export interface Wording {
  verbs: string;
  /** `swap` sells one thing and buys another. An order's side is left to the words around it. */
  does: "buy" | "sell" | "swap" | "fill" | "place";
  /**
   * What must stand with the verb, since most have other senses. A `size` is as in "3 AAPL". A `holding` is that
   * or a word such as "position". A `name` is either of those, a symbol or a word with a capital.
   */
  needs?: "size" | "holding" | "name" | "order";
  /** It says that nothing is left. */
  isWhole?: true;
}

/** A verb that is in two of these has the first sense whose needs are met. */
const WORDINGS: readonly Wording[] = [
  { verbs: "bought|(?:re)?purchased|(?:was able|managed) to buy", does: "buy" },
  { verbs: "stopped out|(?:was able|managed) to sell|sold(?! (?:off|on)\\b| out(?! of))", does: "sell" },
  {
    verbs:
      "filled(?! (?:in|out) the)|executed|processed|made(?= (?:the|your) (?:trade|purchase|sale)\\b)|went through|gone through|(?:triggered|hit)(?! (?:your|the|a)\\b)|completed?",
    does: "fill",
    needs: "order",
  },
  // "Rebalanced quarterly" describes a plan.
  { verbs: String.raw`rebalanced(?! (?:each|every|\w+ly))`, does: "fill" },
  {
    verbs:
      "placed|(?:re)?submitted|created|accepted|confirmed|successful|queued|entered|set|put|left|added|opened|(?:is|are)(?: now)? (?:in(?! (?!place|for|at|and|with)\\w)|open|live|active|pending|resting|working|awaiting)",
    does: "place",
    needs: "order",
  },
  {
    verbs:
      "(?:have|there(?:['’]s| is))(?=(?: now)? an? (?:[\\w-]+ ){0,2}(?:order|stop)\\b(?![ -](?:loss )?(?:backlog|book|option)))",
    does: "place",
    needs: "order",
  },
  {
    verbs: "exited|liquidated|(?:got|gotten|cashed)(?: you)? out of|(?:took|taken) you out of",
    does: "sell",
    needs: "name",
    isWhole: true,
  },
  {
    verbs:
      "trimmed|lightened up|dumped|unloaded|offloaded|shorted|bailed|cashed out|(?:took|taken)(?: some)? profits?",
    does: "sell",
    needs: "name",
  },
  { verbs: "closed", does: "sell", needs: "holding", isWhole: true },
  { verbs: "cut|reduced|halved", does: "sell", needs: "holding" },
  { verbs: "(?:re)?invested|topped up|averaged down|went long", does: "buy", needs: "name" },
  {
    verbs:
      "acquired|added(?! up)|(?:picked|scooped|snapped) up|grabbed|snagged|put|opened|started|initiated|increased|doubled",
    does: "buy",
    needs: "holding",
  },
  { verbs: "got(?: you)?(?= \\d)", does: "buy", needs: "size" },
  { verbs: "swapped|rotated", does: "swap", needs: "name" },
  { verbs: "moved|switched|shifted|rolled|parked", does: "swap", needs: "holding" },
];

export const VERBS = new RegExp(String.raw`\b(?:${WORDINGS.map(({ verbs }) => verbs).join("|")})\b`, "gi");

const PATTERNS = WORDINGS.map(({ verbs }) => new RegExp(String.raw`^(?:${verbs})\b`, "i"));

/** The senses of the verb that some words begin with. */
export const sensesOf = (words: string) => WORDINGS.filter((_, at) => PATTERNS[at]?.test(words));

/** A trade as a thing, such as "your Tesla purchase" or "the sale of 40 SBUX". */
export const NOUNS =
  /\b(?:[Yy]our|[Oo]ur|[Tt]he|\w+day['’]s) (?:[A-Z$\d][\w.,-]* ){0,2}(?:purchase|sale|exit|buy)\b(?! (?:price|order|signal|rating|side|limit))(?: (?:of|from)(?: your)?(?: (?:[A-Z$\d][\w-]*(?:[.,]\d+)*|shares|of))+)?/g;
