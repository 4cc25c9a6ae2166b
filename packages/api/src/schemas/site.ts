import * as z from 'zod';

export const nodeClassInfo = z.object({
  nodes: z.int(),
  cpus: z.int(),
  memoryBytes: z.int(),
  gpus: z.int(),
  platform: z.string(),
  cpuLevel: z
    .string()
    .optional()
    .describe('Its instruction set level, such as "x86-64-v3", if that is known.'),
  libc: z.string().optional().describe('Its C library, such as "glibc-2.36", if that is known.'),
  system: z.string().optional().describe('The fingerprint of its system, if that is known.'),
  cpuModel: z.string().optional().describe('Its kind of CPU, if that is known.'),
});
export type NodeClassInfo = z.output<typeof nodeClassInfo>;

const drain = z.enum(['guests', 'all']).nullable().describe('Whose tasks the site has stopped starting.');

export const siteInfo = z.object({
  name: z.string(),
  peerId: z.string(),
  addresses: z.array(z.string()),
  pid: z.int(),
  sandboxed: z.boolean(),
  takesGuests: z.boolean(),
  copies: z
    .enum(['taken', 'refused', 'untraceable'])
    .optional()
    .describe(
      "Whether it runs copies of partners' Slurm jobs, or else whether its rules or its machines are why not.",
    ),
  drain,
  rollback: z
    .object({
      witness: z.string().describe('The partner that knows of work which the store lacks.'),
      proven: z.boolean().describe('False if the partner gave no proof.'),
      noticedAt: z.iso.datetime(),
    })
    .optional()
    .describe('For a week after the site has noticed that its directory was rolled back to a snapshot.'),
  forwardsTo: z
    .array(z.string())
    .describe("The partners to which the site's rules let the caller send jobs."),
  nodeClasses: z.array(nodeClassInfo),
  tags: z.array(z.string()),
  unknownSites: z.array(z.string()).optional().describe("Names in the rules that are no member's."),
  user: z.string().describe('The user whose token came with the request.'),
  backend: z.object({
    kind: z.string(),
    problem: z.string().nullable().describe('Why it can start nothing just now.'),
    network: z.boolean().describe('Whether sandboxed tasks may reach the network.'),
    spoolFreeBytes: z.int(),
    disk: z.enum(['ok', 'low', 'full']).describe('When low the site takes no guests, and when full no jobs.'),
  }),
});
export type SiteInfo = z.output<typeof siteInfo>;

export const drainRequest = z.strictObject({
  all: z.boolean().default(false).describe("Start none of this site's own tasks here either."),
  now: z.boolean().default(false).describe('End the running guests, which their sites then place again.'),
});
export type DrainRequest = z.input<typeof drainRequest>;

export const drainInfo = z.object({
  drain,
  guests: z.int(),
  uncollected: z.int().describe("Guests' results that their sites have yet to fetch."),
  ownTasks: z.int().describe("This site's own tasks that its back end holds."),
});
export type DrainInfo = z.output<typeof drainInfo>;

export const reloadInfo = z.object({
  changed: z.array(z.string()).describe('The settings that have taken effect.'),
  needRestart: z.array(z.string()).describe('The settings that take effect only after a restart.'),
  unknownSites: z.array(z.string()).describe("Names in the rules that are no member's."),
  unknownUsers: z.array(z.string()),
});
export type ReloadInfo = z.output<typeof reloadInfo>;

export const healthInfo = z.object({
  ok: z.boolean(),
  failing: z.array(z.string()).describe('Any of "store", "backend", "spool" and "disk".'),
});
export type HealthInfo = z.output<typeof healthInfo>;
