// Parsers for the values of options. Commander puts the option's name before their messages.
import { DURATION_FORMS, parseDuration, parseSize, SIZE_FORMS } from '@intertie/api';
import { InvalidArgumentError } from 'commander';

export function whole(min: number, max: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text.trim()) && Number(text) >= min && Number(text) <= max) return Number(text);
    throw new InvalidArgumentError(`Give a whole number from ${min} to ${max}.`);
  };
}

export function duration(text: string): number {
  const ms = parseDuration(text);
  if (ms && Number.isSafeInteger(ms)) return ms;
  throw new InvalidArgumentError(`Give a duration above zero: ${DURATION_FORMS}.`);
}

export function size(text: string): number {
  const bytes = parseSize(text);
  if (bytes !== undefined) return bytes;
  throw new InvalidArgumentError(`Give a size, such as ${SIZE_FORMS}.`);
}

export function repeated(text: string, earlier: string[] = []): string[] {
  return [...earlier, text];
}

/** Comma-separated, and repeatable too. */
export function names(text: string, earlier: string[] = []): string[] {
  const given = text.split(',').map((name) => name.trim());
  if (given.includes('')) throw new InvalidArgumentError('Give names with commas between them, as in a,b.');
  return [...earlier, ...given];
}
