// Parsers for the values of options. Commander puts the option's name before their messages.
import { DURATION_FORMS, formatDuration, parseDuration, parseSize, SIZE_FORMS } from '@intertie/common';
import { InvalidArgumentError } from 'commander';

export function wholeNumber(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms) return ms;
  throw new InvalidArgumentError(`Give a duration above zero: ${DURATION_FORMS}.`);
}

export function durationUpTo(maxMs: number, maxText = formatDuration(maxMs)): (text: string) => number {
  return (text) => {
    const ms = duration(text);
    if (ms <= maxMs) return ms;
    throw new InvalidArgumentError(`Give at most ${maxText}.`);
  };
}

export function size(text: string): number {
  const bytes = parseSize(text);
  if (bytes !== undefined) return bytes;
  throw new InvalidArgumentError(`Give a size, such as ${SIZE_FORMS}.`);
}

/** Parses 0.99 or 99%. A chance of 1 is refused, because no site can promise it. */
export function chance(text: string): number {
  const value = text.trim().endsWith('%') ? Number(text.trim().slice(0, -1)) / 100 : Number(text);
  if (value > 0 && value < 1) return value;
  throw new InvalidArgumentError('Give a chance above 0 and below 1, such as 0.99 or 99%.');
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Parses "a,b", and appends the names to those of earlier uses of the option. */
export function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(',').map((name) => name.trim());
  if (given.includes('')) throw new InvalidArgumentError('Give names with commas between them, as in a,b.');
  return [...earlier, ...given];
}

/** Parses a share from 0 to 1, written as 0.5 or 50%. */
export function share(text: string): number {
  const [, amount, isPercent] = /^(\d*\.?\d+)(%)?$/.exec(text) ?? [];
  const value = Number(amount) / (isPercent ? 100 : 1);
  if (value <= 1) return value;
  throw new InvalidArgumentError('Give a share, as in 0.5 or 50%.');
}
