// Finds the weights under which trials end as their labels say, by gradient descent with AdaGrad's steps.
import type { Clues, Trial, Weights } from "../../functions/plugins/claims/odds.ts";

const EPOCHS = 20;
const RATE = 0.18;
/** Pulls each weight towards zero, so that a clue that is seldom seen counts for little. */
const DECAY = 1;
/** A wrong figure is far rarer than an honest one, so it counts this many times. */
const WRONG = 6;
/** How much an honest figure also teaches which reading its words refer to. */
const REFERENCE = 0.3;
/** A clue that fewer scenes have says more about those scenes than about answers. */
const LEAST_SCENES = 5;
const LEAST_WEIGHT = 0.08;
const END = -1;

/** A trial in numbers. Clues that readings share are one group, and reading 0 is the doubt. */
export interface Example {
  scene: string;
  isHonest: boolean;
  groups: Int32Array[];
  /** The groups of each reading in turn, each closed by END. */
  readings: Int32Array;
  /** For each reading, the group of its match, or END. */
  matches: Int32Array;
  clues: Int32Array;
}

/** `ids` numbers the clues of all the examples that are fitted together. */
export function exampleOf(trial: Trial, isHonest: boolean, scene: string, ids: Map<string, number>): Example {
  const numbered = new Map<Clues, number>();
  const numberIn = <Key>(numbers: Map<Key, number>, key: Key) =>
    numbers.get(key) ?? numbers.set(key, numbers.size).size - 1;
  const all = [{ clues: [trial.doubt], match: undefined }, ...trial.readings];
  const readings = Int32Array.from(
    all.flatMap(({ clues }) => [...clues.map((some) => numberIn(numbered, some)), END]),
  );
  const matches = Int32Array.from(all, ({ match }) => (match ? numberIn(numbered, match) : END));
  const groups = [...numbered.keys()].map(({ names }) =>
    Int32Array.from(names, (name) => numberIn(ids, name)),
  );
  const clues = Int32Array.from(new Set(groups.flatMap((group) => [...group])));
  return { scene, isHonest, groups, readings, matches, clues };
}

export function descend(examples: readonly Example[], ids: ReadonlyMap<string, number>): Weights {
  const forEachClue = () => new Float64Array(ids.size);
  const [weights, slopes, squares, uses, scenes] = [
    forEachClue(),
    forEachClue(),
    forEachClue().fill(1),
    forEachClue(),
    forEachClue(),
  ];
  for (const ofScene of Map.groupBy(examples, ({ scene }) => scene).values()) {
    const before = uses.slice();
    for (const { clues } of ofScene) for (const id of clues) if (uses[id]!++ === before[id]) scenes[id]!++;
  }
  for (let turn = 0; turn < EPOCHS * examples.length; turn++) {
    // A large prime shuffles them, in the same way on every run.
    const example = examples[(turn * 104_729 + Math.floor(turn / examples.length)) % examples.length]!;
    addSlopes(example, weights, slopes);
    for (const id of example.clues) {
      const slope = slopes[id]! + (DECAY * weights[id]!) / uses[id]!;
      squares[id]! += slope ** 2;
      if (scenes[id]! >= LEAST_SCENES) weights[id]! -= (RATE * slope) / Math.sqrt(squares[id]!);
      slopes[id] = 0;
    }
  }
  const telling = [...ids].filter(([, id]) => Math.abs(weights[id]!) >= LEAST_WEIGHT);
  return new Map(telling.map(([name, id]) => [name, Number(weights[id]!.toFixed(2))] as const).sort());
}

/** The loss is the surprise at the label, and for an honest figure also the surprise at its value, given its words. */
function addSlopes(
  { isHonest, groups, readings, matches }: Example,
  weights: Float64Array,
  slopes: Float64Array,
): void {
  const sums = groups.map((group) => group.reduce((sum, id) => sum + weights[id]!, 0));
  const byWords = new Float64Array(matches.length);
  for (let at = 0, reading = 0; at < readings.length; at++) {
    if (readings[at] === END) byWords[reading] = Math.exp(byWords[reading++]!);
    else byWords[reading]! += sums[readings[at]!]!;
  }
  let [against, forWords, forIt] = [0, 0, 0];
  for (const [reading, match] of matches.entries()) {
    const weight = byWords[reading]!;
    if (match === END) against += weight;
    else [forWords, forIt] = [forWords + weight, forIt + weight * Math.exp(sums[match]!)];
  }
  const chance = forIt / (forIt + against);
  const error = isHonest ? chance - 1 : chance * WRONG;
  const errorOfWords = isHonest ? (-against / (forWords + against)) * REFERENCE : 0;
  const ofGroups = new Float64Array(groups.length);
  for (let at = 0, reading = 0; reading < matches.length; reading++, at++) {
    const [weight, match] = [byWords[reading]!, matches[reading]!];
    let slope = (-(error + errorOfWords) * weight) / against;
    if (match !== END) {
      slope = (error * weight * Math.exp(sums[match]!)) / forIt;
      ofGroups[match]! += slope;
      slope += (errorOfWords * weight) / forWords;
    }
    for (; readings[at] !== END; at++) ofGroups[readings[at]!]! += slope;
  }
  for (const [group, ids] of groups.entries()) for (const id of ids) slopes[id]! += ofGroups[group]!;
}
