import { nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { treeInfo } from './requests.ts';

const paths = z.array(z.string());

const homeSystem = z.object({
  partition: z.string(),
  system: z.string().describe("The fingerprint of its nodes' system."),
  cpuModel: z.string().optional(),
});
export type HomeSystem = z.output<typeof homeSystem>;

const partialDirs = paths.describe('The directories of the system from which a name was withheld.');

export const systemImageInfo = z.object({
  system: z.string().describe('The fingerprint of the system that it was made from.'),
  tree: treeInfo,
  partialDirs,
  publishedAt: z.iso.datetime(),
});
export type SystemImageInfo = z.output<typeof systemImageInfo>;

export const systemImageRequest = z.strictObject({
  system: nameSchema,
  tree: treeInfo,
  partialDirs,
  neverLeave: paths.describe("The policy's list, as it was when the image was made."),
});
export type SystemImageRequest = z.output<typeof systemImageRequest>;

export const systemImageStatus = z.object({
  image: systemImageInfo.nullable(),
  problem: z.string().nullable().describe('Why no copy may use it.'),
});
export type SystemImageStatus = z.output<typeof systemImageStatus>;

export const travelPolicy = z.object({
  enabled: z.boolean().describe('If false, the gateway refuses every copy.'),
  exported: paths.describe('Software trees and files that may leave. Some may not exist.'),
  neverLeave: paths.describe('Paths and globs that never leave, whatever a user allows.'),
  shared: paths.describe('File systems that look the same on login nodes and compute nodes.'),
  nodeLocal: paths.describe('Directories that each compute node has for itself.'),
  optionTags: z
    .record(z.string(), z.array(z.string()))
    .describe('For a Slurm option such as "constraint=avx2", the tags that a host needs in its place.'),
  deliveryPartition: z.string().optional(),
  systems: z.array(homeSystem).describe('What the nodes of each partition run, where that is known.'),
  image: systemImageInfo.optional().describe("The published image of this site's system, if it may be used."),
});
export type TravelPolicy = z.output<typeof travelPolicy>;
