// Amounts arrive as decimal strings, which Intl formats without passing them through a float.
type Amount = string | number;

function numbers(options: Intl.NumberFormatOptions) {
  const format = new Intl.NumberFormat("en-US", options);
  return (value: Amount) => format.format(value as Intl.StringNumericLiteral).replace("-", "−");
}

const USD = { style: "currency", currency: "USD" } as const;
const FRACTION = { style: "percent", minimumFractionDigits: 2 } as const;

export const dollars = numbers(USD);
export const signedDollars = numbers({ ...USD, signDisplay: "exceptZero" });
export const roundDollars = numbers({ ...USD, minimumFractionDigits: 0, maximumFractionDigits: 2 });
export const percent = numbers({ ...FRACTION, minimumFractionDigits: 1 });
export const signedPercent = numbers({ ...FRACTION, signDisplay: "exceptZero" });
export const count = numbers({ maximumFractionDigits: 8 });
export const ratio = numbers({ minimumFractionDigits: 2, maximumFractionDigits: 2 });
const fineDollars = numbers({ ...USD, maximumSignificantDigits: 4 });
const modelDollars = numbers({ ...USD, minimumFractionDigits: 4 });

/** A coin can cost less than a cent. */
export const price = (value: Amount) => (Number(value) < 1 ? fineDollars(value) : dollars(value));

/** What model calls cost. A model without a known price must not look free. */
export function cost({
  dollars: spent,
  unpriced_calls,
}: {
  dollars: string;
  unpriced_calls?: number;
}): string {
  const known = Number(spent) < 1 && Number(spent) > 0 ? modelDollars(spent) : dollars(spent);
  if (!unpriced_calls) return known;
  return Number(spent) > 0 ? `over ${known}` : "unknown";
}

export const plural = (number: number, noun: string) => `${count(number)} ${noun}${number === 1 ? "" : "s"}`;

export const sentence = (name: string) => name.charAt(0).toUpperCase() + name.slice(1).replaceAll("_", " ");

/** The class that colours a gain or a loss. */
export const trend = (value: Amount) => (Number(value) > 0 ? "up" : Number(value) < 0 ? "down" : "");

export function duration(ms: number): string {
  if (ms < 1000) return `${Math.max(0, Math.round(ms))} ms`;
  if (ms < 60_000) return `${(ms / 1000).toFixed(1)} s`;
  const seconds = Math.round(ms / 1000);
  const minutes = Math.floor(seconds / 60);
  return minutes < 60
    ? `${minutes} min ${seconds % 60} s`
    : `${Math.floor(minutes / 60)} h ${minutes % 60} min`;
}

const MOMENT = { month: "short", day: "numeric", hour: "numeric", minute: "2-digit" } as const;
const thisYear = new Intl.DateTimeFormat("en-US", MOMENT);
const anyYear = new Intl.DateTimeFormat("en-US", { ...MOMENT, year: "numeric" });
const calendarDay = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

/** A time in the reader's zone. */
export function moment(iso: string): string {
  const time = new Date(iso);
  return (time.getFullYear() === new Date().getFullYear() ? thisYear : anyYear).format(time);
}

/** A date, which is the same in every zone. */
export const day = (date: string) => calendarDay.format(new Date(date));

/** Indents JSON, and leaves other text as it is. */
export function readable(text: string): string {
  try {
    return /^[[{]/.test(text) ? JSON.stringify(JSON.parse(text), null, 2) : text;
  } catch {
    return text;
  }
}
