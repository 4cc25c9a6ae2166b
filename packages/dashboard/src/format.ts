const WHOLE = new Intl.NumberFormat('en', { maximumFractionDigits: 0 });
const COMPACT = new Intl.NumberFormat('en', { notation: 'compact', maximumSignificantDigits: 3 });
const FIGURE = new Intl.NumberFormat('en', { maximumSignificantDigits: 2 });
const CLOCK = new Intl.DateTimeFormat(undefined, { timeStyle: 'medium', hourCycle: 'h23' });
const MOMENT = new Intl.DateTimeFormat(undefined, {
  dateStyle: 'medium',
  timeStyle: 'medium',
  hourCycle: 'h23',
});
const DAY = new Intl.DateTimeFormat(undefined, { dateStyle: 'medium', timeZone: 'UTC' });

const UNITS = [
  { name: 'd', ms: 86_400_000, fromMs: 172_800_000 },
  { name: 'h', ms: 3_600_000, fromMs: 3_600_000 },
  { name: 'min', ms: 60_000, fromMs: 60_000 },
  { name: 's', ms: 1000, fromMs: 999.5 },
];

/** Replaces control characters. Peers and users write much of the text, and must not be able to hide or reorder any of it. */
export function sanitised(text: string): string {
  return text.replace(/(?![\n\t])[\p{Cc}\u202a-\u202e\u2066-\u2069]/gu, '\ufffd');
}

export function whole(value: number): string {
  return WHOLE.format(value);
}

export function compact(value: number): string {
  return COMPACT.format(value);
}

export function figure(value: number): string {
  return value < 10 ? FIGURE.format(Number(value.toFixed(3))) : whole(value);
}

export function counted(count: number, noun: string): string {
  return `${whole(count)} ${noun}${count === 1 ? '' : 's'}`;
}

export function percent(share: number): string {
  return `${Math.round(100 * share)}%`;
}

export function factor(value: number): string {
  return `${value.toFixed(2)}×`;
}

export function duration(ms: number): string {
  const unit = UNITS.find(({ fromMs }) => ms >= fromMs);
  if (!unit) return `${Math.round(ms)} ms`;
  const amount = ms / unit.ms;
  return `${Number(amount.toFixed(amount < 10 ? 1 : 0))} ${unit.name}`;
}

export function size(bytes: number): string {
  const power = Math.min(5, Math.floor(Math.log2(Math.max(bytes, 1)) / 10));
  return `${Number((bytes / 1024 ** power).toFixed(1))} ${['B', 'KiB', 'MiB', 'GiB', 'TiB', 'PiB'][power]}`;
}

export function clock(at: string | number): string {
  return CLOCK.format(new Date(at));
}

/** Formats a date that is given as 2026-03-02. */
export function day(date: string): string {
  return DAY.format(new Date(date));
}

/** The date is left out if it is today's. */
export function moment(at: string): string {
  const date = new Date(at);
  return (date.toDateString() === new Date().toDateString() ? CLOCK : MOMENT).format(date);
}

export function elapsed(from: string, to: string): string {
  return duration(Math.max(0, Date.parse(to) - Date.parse(from)));
}

/** Quotes the words as they would be typed into a shell. */
export function commandLine(words: readonly string[]): string {
  return words
    .map((word) => (/^[\w@%+=:,./{}-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`))
    .join(' ');
}

export function shortened(text: string, maxChars: number): string {
  return text.length > maxChars ? `${text.slice(0, maxChars - 1)}…` : text;
}
