/** The server's limit on a rebalance or a backtest. */
export const MAX_TARGETS = 50;

/** Times a power of ten, without the noise that makes 0.07 × 100 more than 7. */
export const scaled = (value: number, exponent: number) => Number((value * 10 ** exponent).toPrecision(15));

/** A saved amount as a person would type it, so that "50.00" is not taken for a change of "50". */
export const typed = (amount: string | undefined) => amount?.replace(/(\.\d*[1-9])0+$|\.0+$/, "$1");

/** For a field that takes shares, or a price that may be a fraction of a cent. */
export const ANY_NUMBER = { type: "number", min: "0", step: "any", inputMode: "decimal" } as const;
