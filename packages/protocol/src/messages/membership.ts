import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { addresses, count, name, optionalList, siteId, uint64 } from './fields.ts';
import { tags, version } from './gossip.ts';

export const hello = z.object({ addresses, relays: z.boolean().optional() });

export const terms = z.object({
  version,
  accepts: z.boolean(),
  draining: z.boolean(),
  maxCpus: count(2 ** 32 - 1).optional(),
  maxTimeMs: uint64(LIMITS.durationMs, 1).optional(),
  maxInputBytes: uint64().optional(),
  diskFull: z.boolean().optional(),
  suspended: z.boolean().optional(),
  tags: optionalList(tags),
});
export type Terms = z.output<typeof terms>;

const introduction = z.object({ site: siteId, name, addresses });
export type Introduction = z.output<typeof introduction>;

export const introductions = z.object({
  members: z.array(introduction).max(LIMITS.introductionsPerMessage),
});
