// Kinds of setting that several sections have.
import { setting } from '@intertie/api';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';

export const size = setting.size();
export const flag = z.boolean('must be true or false, without quotes');

export function duration(minMs: number): z.ZodType<number, string> {
  return setting.duration(minMs, LIMITS.durationMs);
}

/** A list, or its one item alone. */
export function listOf<Item>(item: z.ZodType<Item, string>, max: number): z.ZodType<Item[]> {
  return z.preprocess(
    (value) => (typeof value === 'string' ? [value] : value),
    z.array(item, 'must be a list, as in ["a", "b"]').max(max, `may have at most ${max} items`),
  );
}
