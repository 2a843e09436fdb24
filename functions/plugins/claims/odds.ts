// How likely it is that a figure is backed. Each reading of a figure is something that its words may refer to, and
// gets a weight from its clues. The odds are the weight of the readings with its value, against that of the rest.
import { readFileSync } from "node:fs";

/** What each clue adds to the logarithm of a reading's weight. `npm run claims -- fit` fits them to labelled answers. */
export type Weights = ReadonlyMap<string, number>;

/** Clues that several readings may share, with their summed weights. */
export interface Clues {
  names: readonly string[];
  weight: number;
}

export interface Reading {
  clues: readonly Clues[];
  /** What is known of the match, if the reading has the figure's value. */
  match?: Clues | undefined;
}

export interface Trial<Kind extends Reading = Reading> {
  readings: Kind[];
  /** The clues that the figure refers to none of the readings. */
  doubt: Clues;
}

export const WEIGHTS_FILE = new URL("./weights.json", import.meta.url);

/** A lower bar lets more wrong figures pass, and a higher one flags more honest ones. */
const LEAST_ODDS = 0.2;

let fitted: Weights | undefined;

export function fittedWeights(): Weights {
  fitted ??= new Map(Object.entries<number>(JSON.parse(readFileSync(WEIGHTS_FILE, "utf8"))));
  return fitted;
}

export function weigh(names: readonly string[], weights: Weights): Clues {
  let weight = 0;
  for (const name of names) weight += weights.get(name) ?? 0;
  return { names, weight };
}

const byHeading = new WeakMap<Weights, Map<string, Weights>>();

/** The weights of the clues named `heading: clue`, by the clue alone. */
function weightsUnder(heading: string, weights: Weights): Weights {
  const headings = byHeading.get(weights);
  const known = headings?.get(heading);
  if (known) return known;
  const prefix = `${heading}: `;
  const under = new Map<string, number>();
  for (const [name, weight] of weights)
    if (name.startsWith(prefix)) under.set(name.slice(prefix.length), weight);
  byHeading.set(weights, new Map(headings).set(heading, under));
  return under;
}

/** Weighs each clue as `heading: clue` under every heading. Only a fit reads those names, and they are slow to build. */
export function weighUnder(headings: readonly string[], clues: readonly string[], weights: Weights): Clues {
  const tables = headings.map((heading) => weightsUnder(heading, weights));
  // The sum runs in the order of the names, since its rounding decides between operands that fit equally well.
  let weight = 0;
  for (const clue of clues) for (const table of tables) weight += table.get(clue) ?? 0;
  return {
    get names() {
      return clues.flatMap((clue) => headings.map((heading) => `${heading}: ${clue}`));
    },
    weight,
  };
}

/**
 * A reading with the figure's value, and beside it the chance that the figure is a slip for that reading. The two
 * share their clues, so however well the words fit, the odds stay as low as the `flaws` make them.
 */
export function matchAndSlip<Kind extends Reading>(
  reading: Kind,
  match: readonly string[],
  flaws: readonly string[],
  weights: Weights,
): Kind[] {
  const slip = weighUnder(["slip"], [...flaws, ...match], weights);
  return [
    { ...reading, match: weigh(match, weights) },
    { ...reading, clues: [...reading.clues, slip] },
  ];
}

export const weightOf = ({ clues, match }: Reading) =>
  Math.exp(clues.reduce((sum, { weight }) => sum + weight, match?.weight ?? 0));

export const strongestOf = <Kind extends Reading>(readings: readonly Kind[]) =>
  readings.reduce<Kind | undefined>(
    (best, one) => (best && weightOf(best) >= weightOf(one) ? best : one),
    undefined,
  );

/** The likeliest reading with the figure's value, if the odds are good enough. */
export function verdictOf<Kind extends Reading>({ readings, doubt }: Trial<Kind>): Kind | undefined {
  const { forIt = [], against = [] } = Object.groupBy(readings, ({ match }) => (match ? "forIt" : "against"));
  const total = (some: Kind[]) => some.reduce((sum, reading) => sum + weightOf(reading), 0);
  return total(forIt) / (total(against) + Math.exp(doubt.weight)) >= LEAST_ODDS
    ? strongestOf(forIt)
    : undefined;
}

/** Names a number by the power of `base` that it is nearest to, so that each such range has a weight of its own. */
export const nearestPower = (value: number, base: number, most: number) =>
  Math.max(-most, Math.min(most, Math.round(Math.log(value) / Math.log(base))));
