import * as z from 'zod';

export const nodeClassInfo = z.object({
  nodes: z.int(),
  cpus: z.int(),
  memoryBytes: z.int(),
  gpus: z.int(),
  platform: z.string(),
});
export type NodeClassInfo = z.output<typeof nodeClassInfo>;

export const siteInfo = z.object({
  name: z.string(),
  peerId: z.string(),
  addresses: z.array(z.string()),
  pid: z.int(),
  sandboxed: z.boolean(),
  takesGuests: z.boolean(),
  draining: z.boolean(),
  nodeClasses: z.array(nodeClassInfo),
  tags: z.array(z.string()),
  user: z.string().describe('Whose token asked.'),
  backend: z.object({
    kind: z.string(),
    problem: z.string().nullable().describe('Why it can start nothing just now.'),
    network: z.boolean().describe('Whether sandboxed tasks may reach the network.'),
    spoolFreeBytes: z.int(),
  }),
});
export type SiteInfo = z.output<typeof siteInfo>;
