import { flag, listOf } from '@intertie/common';
import { nameSchema } from '@intertie/protocol';
import * as z from 'zod';
import { absolutePath } from '../../backend/config.ts';
import { batchKeys } from '../config.ts';

const slurmName = z
  .string('must be a name, in quotes')
  .regex(/^\w[\w.,+-]*$/, 'must be a name that Slurm knows, with no spaces')
  .optional()
  .meta({ defaultText: "Slurm's default" });

const queue = z.strictObject({
  partition: slurmName.meta({
    description: 'The partition that tasks go to. Several may be given, with commas.',
    example: 'batch',
  }),
  account: slurmName.meta({ description: 'The account that tasks are charged to.', example: 'physics' }),
  qos: slurmName.meta({ description: 'The quality of service that tasks ask for.', example: 'normal' }),
});

export const slurmSection = z
  .strictObject({
    ...queue.shape,
    options: listOf(
      z.string().regex(/^--[a-z]/, 'must be a long option of sbatch, such as "--constraint=avx2"'),
      64,
    )
      .prefault([])
      .meta({
        description: 'More options for every `sbatch`. Gaps take no account of them.',
        example: ['--constraint=avx2'],
      }),
    bin: absolutePath
      .optional()
      .meta({ description: "The directory of Slurm's commands.", defaultText: '$PATH' }),
    conf: absolutePath
      .optional()
      .meta({ description: "The cluster's slurm.conf.", defaultText: '$SLURM_CONF' }),
    ...batchKeys.shape,
    mpi_for_guests: flag
      .default(false)
      .describe('Whether guests that span nodes get PMI, which is a way out of the sandbox.'),
    users: z
      .record(nameSchema, queue)
      .default({})
      .describe("Where one user's tasks go, if not as in [slurm]."),
    guests: queue.prefault({}).describe("Where partners' tasks go, if not as in [slurm]."),
    peers: z
      .record(nameSchema, queue)
      .default({})
      .describe("Where one partner's tasks go, if not as in [slurm.guests]."),
  })
  .prefault({});

export type SlurmConfig = z.output<typeof slurmSection>;

export interface SlurmSections {
  slurm: SlurmConfig;
}
