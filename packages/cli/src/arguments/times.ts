// Parsers for --since and --until. All times are in UTC, so that the reports of two sites can be compared.
import { parseDuration } from '@intertie/common';
import { InvalidArgumentError } from 'commander';

const CALENDAR =
  /^(\d{4})(?:-(\d\d)(?:-(\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?) ?(Z|[+-]\d\d:?\d\d)?)?)?)?$/;

function calendarMs([, year, month = '01', day = '01', clock = '00:00', zone = 'Z']: string[]): number {
  const date = `${year}-${month}-${day}`;
  // Date.parse would take 30 February for a day in March.
  const exists = new Date(date).toJSON()?.startsWith(date);
  return exists ? Date.parse(`${date}T${clock}${zone}`) : Number.NaN;
}

function agoMs(text: string): number {
  // A unit is required, because Slurm's forms would read "03:00" as three minutes ago.
  return Date.now() - ((/[a-z]$/.test(text) ? parseDuration(text) : undefined) ?? Number.NaN);
}

/** Reads "2026-03-02T14:30" or "7d", and returns an ISO time. */
export function parseTime(text: string): string {
  const calendar = CALENDAR.exec(text.trim());
  const wallMs = calendar ? calendarMs(calendar) : agoMs(text.trim());
  if (wallMs >= 0) return new Date(wallMs).toISOString();
  throw new InvalidArgumentError(
    'Give a date or time in UTC, such as 2026-03, 2026-03-02 or 2026-03-02T14:30, or how long ago, such as 7d.',
  );
}

/** Reads "2026-03-02" or "7d", and returns an ISO date. */
export function parseDate(text: string): string {
  if (text.includes(':'))
    throw new InvalidArgumentError('Usage is kept by the day. Give a date, such as 2026-03-02.');
  return parseTime(text).slice(0, 'YYYY-MM-DD'.length);
}
