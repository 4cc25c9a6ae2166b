import * as z from 'zod';
import { LIMITS } from '../limits.ts';
import { wireTag } from '../tags.ts';
import { bytes, count, name, siteId, uint64 } from './fields.ts';

export const signed = z.object({ author: siteId, payload: bytes, signature: bytes });

export const version = z.object({
  epoch: count(2 ** 32 - 1),
  sequence: uint64(),
  proof: uint64().optional(),
});
export type Version = z.output<typeof version>;

export const resources = { cpus: count(LIMITS.cpus), memoryBytes: uint64(), gpus: count(LIMITS.gpus) };
const observations = z.number().min(0).max(1e9);

const nodes = count(1_000_000, 1);

/** What a compiled program needs of a machine, or what a machine has: as in "x86-64-v3" and "glibc-2.36". */
export const abi = z.object({ cpuLevel: name.optional(), libc: name.optional() });
export type Abi = z.output<typeof abi>;

/** The fingerprint of a machine's system, and its kind of CPU. Each is only ever compared for equality. */
export const systemIdentity = z.object({ system: name.optional(), cpuModel: name.optional() });
export type SystemIdentity = z.output<typeof systemIdentity>;

export const nodeClass = z.object({
  nodes,
  ...resources,
  platform: name,
  ...abi.shape,
  ...systemIdentity.shape,
});
export type NodeClass = z.output<typeof nodeClass>;

export const features = z.array(name).max(LIMITS.tags);

export const tags = z.array(wireTag).max(LIMITS.tags);

const profile = z.object({
  nodeClasses: z.array(nodeClass).max(LIMITS.nodeClasses),
  tags,
  takesGuests: z.boolean(),
  maxInputBytes: uint64(),
  spansNodes: z.boolean().optional(),
  features: features.optional(),
});
export type Profile = z.output<typeof profile>;

const gap = z.object({
  nodeClass: count(LIMITS.nodeClasses - 1),
  ...resources,
  forMs: uint64().optional(),
  nodes: nodes.optional(),
});
export type Gap = z.output<typeof gap>;

export const load = z.object({
  version,
  gaps: z.array(gap).max(LIMITS.gaps),
  waitMs: uint64(),
  queueOpen: z.boolean(),
  busyCpus: uint64().optional(),
});
export type Load = z.output<typeof load>;

const runtimeEstimate = z.object({
  workload: count(2 ** 32 - 1),
  medianMs: z.number().min(1).max(LIMITS.durationMs),
  spread: z.number().min(0).max(30),
  samples: observations.min(1),
});
export type RuntimeEstimate = z.output<typeof runtimeEstimate>;

const perHour = z.number().min(0).max(1e6);
const failureRates = z.object({
  nodePerHour: perHour,
  software: z.number().min(0).max(1),
  linkPerHour: perHour,
  nodeCpus: count(LIMITS.cpus, 1),
});
export type FailureRates = z.output<typeof failureRates>;

export const advert = z.object({
  profile,
  load,
  runtimes: z.array(runtimeEstimate).max(LIMITS.runtimeEstimates),
  failureRates,
});
export type Advert = z.output<typeof advert>;

const rating = z.object({
  site: siteId,
  successes: observations,
  failures: observations,
  right: observations,
  wrong: observations,
  succeededAgoMs: uint64().optional(),
});
export type Rating = z.output<typeof rating>;

export const ratings = z.object({ version, ratings: z.array(rating).max(LIMITS.ratings) });
export type Ratings = z.output<typeof ratings>;

export function isNewer(candidate: Version, known: Version | undefined): boolean {
  if (!known) return true;
  return candidate.epoch === known.epoch
    ? candidate.sequence > known.sequence
    : candidate.epoch > known.epoch;
}
