// Amounts arrive as decimal strings, which Intl formats without passing them through a float.
type Amount = string | number;

function numbers(options: Intl.NumberFormatOptions) {
  const format = new Intl.NumberFormat("en-US", { signDisplay: "negative", ...options });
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

/** A figure that may be missing. */
export const orDash = (value: number | null | undefined, format: (value: number) => string) =>
  typeof value === "number" ? format(value) : "–";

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

export const plural = (number: Amount, noun: string, nouns = `${noun}s`) =>
  `${count(number)} ${count(number) === "1" ? noun : nouns}`;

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

const MOMENT = {
  month: "short",
  day: "numeric",
  hour: "numeric",
  minute: "2-digit",
  timeZoneName: "short",
} as const;
const calendarDay = new Intl.DateTimeFormat("en-US", { dateStyle: "medium", timeZone: "UTC" });

/** A time with its zone, which is the reader's unless one is given. A date without a time stays that date. */
export function moment(iso: string, timeZone?: string): string {
  if (!iso.includes("T")) return day(iso);
  const time = new Date(iso);
  const year = time.getFullYear() === new Date().getFullYear() ? undefined : "numeric";
  return time.toLocaleString("en-US", { ...MOMENT, year, timeZone });
}

/** A price from a file has only a date, which arrives as midnight UTC: the evening before, in New York. */
export const priceTime = (iso: string) => (/T00:00:00(\.0+)?Z$/.test(iso) ? day(iso) : moment(iso));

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
