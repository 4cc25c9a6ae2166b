import * as z from 'zod';
import type { Page } from '../constants.ts';

export const emptyReply = z.object({}).describe('Done.');

export const errorReply = z
  .object({ error: z.string().describe('The cause and the cure, in words for the user.') })
  .meta({ id: 'ErrorReply' });
export type ErrorReply = z.output<typeof errorReply>;

export function pageOf<Item>(item: z.ZodType<Item>): z.ZodType<Page<Item>> {
  return z.object({
    items: z.array(item),
    next: z.int().nullable().describe('The `from` of the next page. Only null means that there is no more.'),
  });
}
