// Schemas for the kinds of setting that several sections of the configuration share.

import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';
import { setting } from './toml.ts';

const WEEK_MS = 7 * 24 * 3_600_000;

export const size = setting.size();
export const flag = setting.flag();

export function duration(minMs: number): z.ZodType<number, string> {
  return setting.duration(minMs, LIMITS.durationMs);
}

/** A timer's duration is limited to a week, because Node.js fires a timer of over 24 days at once. */
export function timerDuration(minMs: number): z.ZodType<number, string> {
  return setting.duration(minMs, WEEK_MS);
}

/** Accepts a list, or a single item that is written without brackets. */
export function listOf<Item>(item: z.ZodType<Item, string>, max: number): z.ZodType<Item[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(item, 'must be a list, as in ["a", "b"]').max(max, `may have at most ${max} items`),
  );
}

/** Looks a name up in a table of the configuration. A plain index would find an entry for "constructor". */
export function entryOf<Value>(table: Record<string, Value>, name: string): Value | undefined {
  return Object.hasOwn(table, name) ? table[name] : undefined;
}
