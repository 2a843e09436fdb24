import Big from "big.js";

export type Decimal = Big;

/** This is a separate copy of the constructor, so that these settings affect no other user of big.js. */
export const decimal = Big();
decimal.RM = Big.roundDown;
// These turn exponents off, so that `String(value)` is always a plain decimal.
decimal.NE = -1e6;
decimal.PE = 1e6;

export const ZERO = decimal(0);

export const toCents = (dollars: Decimal): Decimal => dollars.round(2, Big.roundHalfUp);

export const toQuantity = (shares: Decimal): Decimal => shares.round(8, Big.roundDown);

/** Division is slow, and takes as long as the decimals that it works out. */
function dividerTo(places: number) {
  const Short = Object.assign(Big(), { DP: places, RM: Big.roundDown });
  return (amount: Big.BigSource, by: Big.BigSource): Decimal => decimal(Short(amount).div(by));
}

/** The quantity that dollars come to at a price. */
export const sharesFor = dividerTo(8);

/** Rounds down to the cent. */
export const divideDollars = dividerTo(2);

export const sum = (values: readonly Big.BigSource[]): Decimal =>
  values.reduce<Decimal>((total, value) => total.plus(value), ZERO);

export const least = (left: Decimal, right: Decimal): Decimal => (left.lt(right) ? left : right);

export const greatest = (left: Decimal, right: Decimal): Decimal => (left.gt(right) ? left : right);

export const cashText = (dollars: Big.BigSource): string => toCents(decimal(dollars)).toFixed(2);

/** Shows at least the cents, and up to twelve digits, since a coin can cost far less than a cent. */
export function priceText(price: Big.BigSource): string {
  const value = decimal(price).prec(12, Big.roundHalfUp);
  return value.eq(value.round(2)) ? value.toFixed(2) : String(value);
}
