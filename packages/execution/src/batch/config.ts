import { duration, setting, timerDuration } from '@intertie/common';
import type { Queue } from '@intertie/core';
import { CPU_LEVELS, nameSchema } from '@intertie/protocol';
import * as z from 'zod';

/** Keys for every batch system to spread into its own section of intertie.toml. */
export const batchKeys = z.strictObject({
  platform: nameSchema.optional().meta({
    description: 'The platform of the nodes, such as "linux-arm64".',
    defaultText: "the gateway's own",
  }),
  cpu_level: setting
    .oneOf(CPU_LEVELS as [string])
    .optional()
    .meta({
      description: 'The instruction set level that all the nodes have. No node is advertised as having more.',
      defaultText: 'learnt from each node when it runs a task',
      example: 'x86-64-v3',
    }),
  libc: z
    .string('must be a text in quotes')
    .regex(
      /^(glibc|musl)-\d{1,4}(\.\d{1,4}){1,2}$/,
      'must be a C library and its version, such as "glibc-2.28"',
    )
    .optional()
    .meta({
      description: 'The oldest C library among the nodes.',
      defaultText: 'learnt from each node when it runs a task',
      example: 'glibc-2.28',
    }),
  poll: timerDuration(200)
    .prefault('10s')
    .describe('How often the batch system is asked for its nodes and jobs.'),
  patience: duration(1_000)
    .prefault('1m')
    .describe("How long a guest's job may take to start, and any job may go unlisted."),
  window: setting
    .count(1, 100_000)
    .default(200)
    .describe("How many of our own tasks may wait in the batch system's queue."),
});

/** What the shared code reads from a batch system's section. Each system has its own rules for the names in a `Queue`. */
export interface BatchSection extends z.output<typeof batchKeys> {
  /** Where jobs go, unless one of the entries below says otherwise. */
  queue: Queue;
  users: Record<string, Queue>;
  guests: Queue;
  peers: Record<string, Queue>;
}
