/** Numbers, times and enum values as people read them. The API leaves zeros out, and sends 64-bit numbers as strings. */

export type Count = string | number | undefined;

const formatter = (options: Intl.NumberFormatOptions) => {
  let made: Intl.NumberFormat | undefined;
  return (value: Count): string => (made ??= new Intl.NumberFormat("en", options)).format(num(value));
};

export const num = (value: Count): number => Number(value ?? 0);
export const sum = (values: Count[]): number => values.reduce<number>((total, value) => total + num(value), 0);
export const grouped = formatter({});
export const compact = formatter({ notation: "compact", maximumFractionDigits: 1 });
const cents = formatter({ style: "currency", currency: "USD" });
export const dollars = (value: Count): string => (num(value) > 0 && num(value) < 0.005 ? "<$0.01" : cents(value));
export const count = (value: Count, noun: string): string => `${grouped(value)} ${noun}${num(value) === 1 ? "" : "s"}`;

/** The daemon counts what needs a person up to a thousand. */
export const capped = (value: Count): string => grouped(value) + (num(value) >= 1_000 ? "+" : "");

export const percent = (part: number, whole: number): string => `${whole > 0 ? (100 * part) / whole : 0}%`;

export const millis = (duration = "0s"): number => parseFloat(duration) * 1000;
export const instant = (time?: string): number => (time ? Date.parse(time) : NaN);

export function span(ms: number): string {
  const seconds = Math.max(0, Math.round(ms / 1000));
  const [minutes, hours] = [Math.floor(seconds / 60), Math.floor(seconds / 3600)];
  if (minutes < 1) return `${seconds}s`;
  if (hours < 1) return `${minutes}m`;
  if (hours >= 48) return `${Math.floor(hours / 24)}d`;
  return minutes % 60 ? `${hours}h ${minutes % 60}m` : `${hours}h`;
}

const clocks = new Map<string, Intl.DateTimeFormat>();

/** A time of day, as exact as suits a chart that covers `rangeMs`. */
export function clock(ms: number, rangeMs = 3_600_000): string {
  const extra = rangeMs < 600_000 ? "second" : rangeMs > 86_400_000 ? "date" : "none";
  const options = { second: { second: "2-digit" }, date: { month: "short", day: "numeric" }, none: {} } as const;
  const made =
    clocks.get(extra) ?? new Intl.DateTimeFormat([], { hour: "numeric", minute: "2-digit", ...options[extra] });
  clocks.set(extra, made);
  return made.format(ms);
}

/** `words("TURN_STATE_RUNNING", "TURN_STATE")` is "running". */
export function words<P extends string>(value: `${P}_${string}` | undefined, prefix: P): string {
  return (value?.slice(prefix.length + 1) ?? "").toLowerCase().replaceAll("_", " ");
}

export const capital = (text = ""): string => text.charAt(0).toUpperCase() + text.slice(1);
