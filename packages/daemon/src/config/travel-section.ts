import { posix } from 'node:path';
import { flag, listOf, setting } from '@intertie/common';
import { absolutePath } from '@intertie/execution';
import { LIMITS, tagSchema } from '@intertie/protocol';
import * as z from 'zod';

const MAX_PATHS = 1_000;

const paths = listOf(
  absolutePath.transform((path) => posix.resolve(path)),
  MAX_PATHS,
);

const slurmOption = z
  .string()
  .regex(
    /^((constraint|nodelist|licenses|reservation|gres)=.+|task-prolog)$/,
    'must be "constraint=", "nodelist=", "licenses=", "reservation=" or "gres=" and its value, in quotes, or task-prolog',
  );

export const travelSection = z
  .strictObject({
    enabled: flag.default(true).describe('If false, no job of `intertie sbatch` leaves this site.'),
    export: paths
      .refine((trees) => !trees.includes('/'), 'must not hold "/". Name the trees of software')
      .prefault([])
      .meta({
        description:
          "Trees of software that partners may be sent. The shell's start-up files and the module files in /etc need no entry.",
        example: ['/opt/apps', '/opt/modulefiles'],
      }),
    never_leave: listOf(
      z
        .string('must be a path or a glob, in quotes')
        .min(1)
        .refine((glob) => !/\{.*,.*\}/.test(glob), 'may hold no list in braces: give each glob by itself'),
      MAX_PATHS,
    )
      .prefault([])
      .meta({
        description: 'Paths and globs that never leave, whatever is exported or a user allows.',
        example: ['/opt/apps/matlab', '/data/patients'],
      }),
    shared: paths.prefault([]).meta({
      description:
        'File systems that look the same on login nodes and compute nodes, so that a file which a copy missed can be looked for there.',
      example: ['/home', '/scratch'],
    }),
    node_local: paths.prefault([]).meta({
      description:
        'Directories that each compute node has for itself, and that jobs use only for temporary files.',
      example: ['/scratch/local'],
    }),
    option_tags: setting
      .table(slurmOption, listOf(z.string().pipe(tagSchema), LIMITS.tags), '{ "constraint=avx2" = ["avx2"] }')
      .prefault({})
      .meta({
        description: 'For an option of sbatch that names something here, the tags that a host needs instead.',
        form: 'a table of options, each with a list of tags',
        example: { 'constraint=a100': ['a100'] },
      }),
    delivery_partition: z
      .string("must be a partition's name, in quotes")
      .regex(/^[\w.+-]+$/, "must be a partition's name")
      .optional()
      .meta({
        description: 'Where the small Slurm jobs run that put results in place.',
        defaultText: "the job's own",
        example: 'short',
      }),
  })
  .prefault({})
  .meta({ description: 'What the jobs of `intertie sbatch` may take to partners.', reloadable: true });
