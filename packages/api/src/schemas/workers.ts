import * as z from 'zod';
import { nodeClassInfo } from './site.ts';

export const workerInfo = z
  .object({
    name: z.string(),
    peerId: z.string(),
    connected: z.boolean(),
    suspended: z.boolean().describe('Since a restore or a roll-back, until an admin confirms it.'),
    paused: z.string().nullable().describe('Why it takes no tasks just now.'),
    node: nodeClassInfo.nullable().describe('Null until it has first connected.'),
    tags: z.array(z.string()),
    tasks: z.int(),
    rating: z
      .number()
      .describe('The chance that a sound task succeeds there, from two counts that fade with time.'),
    successes: z.number(),
    failures: z.number(),
    speed: z.number().describe("Above one if it is quicker than the pool's other workers."),
    leftOut: z
      .object({ forMs: z.number(), failures: z.int(), cause: z.string() })
      .nullable()
      .describe(
        "Set while it gets no tasks: for how much longer, after how many failures in a row, and the last one's cause.",
      ),
  })
  .meta({ id: 'WorkerInfo' });
export type WorkerInfo = z.output<typeof workerInfo>;
