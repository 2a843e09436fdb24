// What a source of prices knows of the day's movers.

export const MOVER_LISTS = ["gainers", "losers", "most_active"] as const;
export type MoverList = (typeof MOVER_LISTS)[number];

export interface Mover {
  symbol: string;
  name: string;
  price: number;
  /** In today's shares. */
  previousClose: number;
  volume: number;
  asOf: number;
  source: string;
  marketCap?: number | undefined;
  /** Over the last twelve months' earnings. */
  priceToEarnings?: number | undefined;
}

export interface Movers {
  /** In any order. They may include stocks that do not belong on the list. */
  candidates: Mover[];
  /** Which stocks were looked at, for the reader. */
  covers: string;
  /** Whether the candidates come with market caps and earnings. */
  hasValuations?: boolean;
}

export const changeOf = ({ price, previousClose }: Mover): number => price / previousClose - 1;

/** Those that belong on the list, in its order. */
export function ranked(list: MoverList, candidates: readonly Mover[]): Mover[] {
  const score = {
    gainers: changeOf,
    losers: (mover: Mover) => -changeOf(mover),
    most_active: ({ volume }: Mover) => volume,
  }[list];
  return candidates
    .filter((mover) => mover.price > 0 && mover.previousClose > 0 && score(mover) > 0)
    .sort((a, b) => score(b) - score(a) || a.symbol.localeCompare(b.symbol));
}
