import { availableParallelism } from 'node:os';
import { machineMemoryBytes, setting, size } from '@intertie/common';
import { LIMITS } from '@intertie/protocol';
import * as z from 'zod';

export const resourcesSection = z
  .strictObject({
    cpus: setting.count(1, LIMITS.cpus).default(availableParallelism).meta({
      description: 'The CPUs that tasks may use.',
      defaultText: "all of the machine's",
      example: 16,
    }),
    memory: size.default(machineMemoryBytes).meta({
      description:
        'The memory that tasks may claim with --mem. It is also the limit of a task that claims none, and of all guests together.',
      defaultText: "all of the machine's, or of its cgroup's",
      example: '64G',
    }),
    gpus: setting
      .count(0, LIMITS.gpus)
      .default(0)
      .meta({ description: 'The GPUs that tasks may use, from /dev/nvidia0 up.', example: 2 }),
  })
  .prefault({})
  .describe('What tasks may use of this machine. Only the process back end reads it.');

export interface ProcessSections {
  resources: z.output<typeof resourcesSection>;
}
