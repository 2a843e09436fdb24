// Which way a figure points: to a rise or a profit, or to a fall or a loss.

const UP = String.raw`(?<!(?:ma[kd]es?|making|add(?:s|ed|ing)?|takes?|took|ended|set|g[ia]ve[sn]?|picked|tied|piled|break|guiding) )up(?! to)|r[io]se[ns]?|rising
  |gr[eo]w(?:s|n|th|ing)?|gain(?:s|ed|ing)?|increas\w+|jump\w*|climb\w*|surg\w+|soar\w*|rall\w+|advanc\w+|higher|profit|expand\w*
  |strengthen\w*|improv\w+|rais\w+|lift\w*|boost\w*|hik\w+|pop(?:ped)?|leap\w*|spik\w+|swell\w*|rebound\w*|widen\w*|appreciat\w+
  |outperform\w*|inflows?|green|positive(?: at)?`;
const DOWN = String.raw`down|f[ae]ll(?:s|en|ing)?|drop\w*|declin\w+|decreas\w+|los[ts]|loses?|losses|losing|slip\w*|slid\w*|s(?:hr)?[aiu]nk\w*|collaps\w+|halv\w+
  |plung\w+|plummet\w*|tumbl\w+|dip(?:s|ped)?|lower\w*|shed\w*|sag\w*|slump\w*|crash\w*|contract(?:ed|ing|ion)|weaken\w*|cut\w*|reduc\w+
  |slash\w*|eas(?:ed|ing)|retreat\w*|narrow\w*|g[ia]ve[sn]? (?:up|back)|(?<!la(?:y|id|ying|ys) )off|negative|minus|burn\w*|deficit|underperform\w*
  |soften\w*|erod\w+|trim\w*|bled|withdr[ae]w\w*|outflows?|red|underwater|drawdown|behind(?= (?:by |almost |about )*$)`;
/** These say less: "it made $5" may be a sale's proceeds, and "it cost $5" a loss. */
const LEANS_UP = String.raw`earn(?:ed|s)|made|return(?:ed|s)|add(?:ed|s)|ahead(?! of)|contribut\w+|generat\w+`;

const words = (...lists: string[]) => lists.map((list) => `(${list.replace(/\n */g, "")})`).join("|");
const DIRECTIONS = new RegExp(String.raw`\b(?:${words(UP, DOWN, LEANS_UP)})\b`, "gi");
const FILLER =
  /^(?: (?:by|of|about|around|roughly|nearly|almost|over|just|some|only|another|an?|is|was|approximately|you|further|more than))*[ ~(:]*$/i;
/** After one of these a figure is a level, as in "rose to 5%". */
const LEVEL = /\b(?:to|at|from|near|reach\w*|hit|for|on)(?: (?:about|around|roughly|nearly|just|an?))?\W*$/i;
const LOSS = /\b(?:net|operating|a) (?:loss|deficit)(?: \w+ed| was| of)(?: to)?\W*$/i;
const FOLLOWING =
  /^(?: \w+)?? (?:(gain|increase|rise|jump|growth|higher|above|profit|more|better|ahead|pop|premium|rally)|loss|decrease|decline|drop|fall|lower|below|less|cheaper|worse|behind|fewer|discount|slide|cut|shy|short|off|in losses)\b/i;

/** 1 for a rise or a profit, -1 for a fall or a loss, half of that where the words only suggest it, and otherwise 0. */
export function signIn(before: string, after: string, isPercentage: boolean, ofPrevious = 0): number {
  const last = [...before.matchAll(DIRECTIONS)].at(-1);
  const sign = last ? (last[2] ? -1 : 1) : 0;
  const isNext = last !== undefined && FILLER.test(before.slice(last.index + last[0].length));
  const following = FOLLOWING.exec(after);
  if (isNext && !last[3] && !(following && /^profit/i.test(last[0]))) return sign;
  if (following) return following[1] ? 1 : -1;
  if (!isPercentage && LOSS.test(before.slice(-50))) return -1;
  if (LEVEL.test(before) || !(isNext || isPercentage)) return 0;
  return (last?.[3] && !isNext ? 0 : sign || Math.sign(ofPrevious)) / 2;
}

export const tellsOfFall = (text: string) => text.matchAll(DIRECTIONS).some((match) => match[2]);

const CHANGE = /\b(?:chang\w+|above|below|under|more|less|exceed\w*|behind|yoy|than)\b/i;

export const tellsOfChange = (text: string) => CHANGE.test(text) || text.search(DIRECTIONS) >= 0;
