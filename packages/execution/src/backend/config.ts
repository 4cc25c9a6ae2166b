// The sections of intertie.toml that every back end obeys.

import { isAbsolute } from 'node:path';
import { flag, setting, size } from '@intertie/common';
import { nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import type { Tag } from '../attempt/task-rules.ts';
import { RUNTIMES } from '../runtime/runtimes.ts';

export const absolutePath = z
  .string('must be a path, in quotes')
  .refine(isAbsolute, 'must be an absolute path')
  .meta({ form: 'an absolute path' });

const ticketCount = setting.count(1, 1_000_000);

/** The keys of [backend], except `kind`, whose values depend on the list of back ends. */
export const backendKeys = z.strictObject({
  isolation: setting
    .oneOf(Object.keys(RUNTIMES) as [keyof typeof RUNTIMES])
    .default('bubblewrap')
    .describe('With "none", tasks run with all the rights of the daemon\'s account, guests included.'),
  network: flag.default(false).describe('Whether sandboxed tasks, guests included, may reach the network.'),
  spool: absolutePath.optional().meta({
    description: "Where tasks and their files are kept. A batch system's nodes must have it too.",
    defaultText: "the site's directory",
    example: '/shared/intertie',
  }),
});

export const ticketsSection = z
  .strictObject({
    default: ticketCount.default(100).describe('The tickets of everybody who is not named below.'),
    users: z
      .record(nameSchema, ticketCount)
      .default({})
      .meta({ description: 'The tickets of single users.', example: { ada: 300 } }),
    peers: z
      .record(nameSchema, ticketCount)
      .default({})
      .meta({ description: 'The tickets of single partners.', example: { physics: 200 } }),
  })
  .prefault({})
  .meta({
    description:
      'Users and partners get CPU time in proportion to their tickets. Under a batch system, tickets divide only what our users get at partners.',
    reloadable: true,
  });

export const limitsSection = z
  .strictObject({
    task_disk: size
      .prefault('100G')
      .describe(
        'What one task may write here, logs included. It also caps the results that we fetch of one of our tasks that ran elsewhere.',
      ),
    task_processes: setting
      .count(1, 1_000_000)
      .default(4_096)
      .describe('How many processes and threads one task may have.'),
  })
  .prefault({});

/** The part of a site's configuration that every back end may read. A reload replaces `tickets`, so keep no copy of it. */
export interface ExecutionConfig {
  name: string;
  backend: z.output<typeof backendKeys>;
  tickets: z.output<typeof ticketsSection>;
  limits: z.output<typeof limitsSection>;
  tags: Record<string, Tag>;
  guests: { span_nodes: boolean };
}
