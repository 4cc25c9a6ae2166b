// The [tags] section of intertie.toml.

import { realpathSync } from 'node:fs';
import { posix } from 'node:path';
import { flag, listOf } from '@intertie/common';
import { isAmong } from '@intertie/core';
import { LIMITS, nameSchema, splitTag, tagSchema } from '@intertie/protocol';
import { attempt, mapValues } from 'es-toolkit';
import * as z from 'zod';
import { SYSTEM_DIRS } from '../runtime/system-files.ts';
import { absolutePath } from './config.ts';

const shellLine = z.string('must be a line of shell, in quotes').default('');

const tag = z.strictObject({
  paths: listOf(absolutePath, 256)
    .prefault([])
    .meta({
      description: 'What such a task sees, read-only, at the same path.',
      example: ['/opt/bwa-0.7.17'],
    }),
  setup: shellLine.meta({
    description:
      'What /bin/sh runs inside the sandbox, before the command. If it fails, the cause is `setup-failed`, and the task is placed elsewhere.',
    example: 'export PATH=/opt/bwa-0.7.17/bin:$PATH',
  }),
  launcher: shellLine.describe(
    'For an MPI, what starts a parallel job\'s ranks on one machine, such as "mpiexec -n". The count and the command follow it. Tasks see it as INTERTIE_LAUNCHER.',
  ),
  default: flag.optional().meta({
    description:
      'Whether a job that several versions of the tag would suit gets this one, and not the newest.',
    defaultText: 'false',
    example: true,
    reloadable: true,
  }),
  partners: listOf(
    z.string("must be a site's name, in quotes").pipe(nameSchema).meta({ form: "a site's name" }),
    LIMITS.members,
  )
    .optional()
    .meta({
      description:
        "The only partners that may use the tag, or learn of it. With [], it is for this site's own users.",
      defaultText: 'every member',
      example: ['physics'],
      reloadable: true,
    }),
});

export const tagsSection = z
  .record(tagSchema, tag)
  .refine((tags) => Object.keys(tags).length <= LIMITS.tags, `may have at most ${LIMITS.tags} tags`)
  .superRefine((tags, context) => {
    // A sandbox mounts what a symbolic link leads to.
    const resolved = Object.values(tags).some(({ partners }) => partners) ? withRealPaths(tags) : tags;
    for (const name of Object.keys(tags)) {
      const message = secondDefault(name, tags) ?? leak(name, tags) ?? leak(name, resolved);
      if (message) context.addIssue({ code: 'custom', path: [name], message });
    }
  })
  .default({})
  .meta({
    description:
      'Software or data that jobs ask for with --needs NAME. Partners see only its name. A name with a version needs quotes, as in [tags."samtools/1.19"].',
    exampleName: 'bwa',
  });

type Tags = Record<string, z.output<typeof tag>>;

function secondDefault(name: string, tags: Tags): string | undefined {
  const isDefault = (other: string): boolean =>
    tags[other]?.default === true && splitTag(other).name === splitTag(name).name;
  const first = Object.keys(tags).find(isDefault);
  return isDefault(name) && first !== name ? `is a second default, beside ${first}. Keep one` : undefined;
}

function isAtOrBeneath(path: string, dir: string): boolean {
  return posix.relative(dir, path).split('/')[0] !== '..';
}

/** The gateway may lack a path that only the nodes have, and such a path stays as it is written. */
function withRealPaths(tags: Tags): Tags {
  const real = (path: string): string => attempt(() => realpathSync(path))[1] ?? path;
  return mapValues(tags, (each) => ({ ...each, paths: each.paths.map(real) }));
}

/**
 * How a partner could see the files of a tag that is kept from it. Other tags may list the same path, such as that of a
 * compiler's libraries, as long as the kept one has a path that none of them shows.
 */
function leak(name: string, tags: Tags): string | undefined {
  const { paths = [], partners } = tags[name] ?? {};
  if (!partners) return undefined;
  const inSystem = paths.find((path) => SYSTEM_DIRS.some((dir) => isAtOrBeneath(path, dir)));
  if (inSystem)
    return `cannot keep ${inSystem} from partners, since every task sees the system's directories. Move it, as to /opt`;
  // A task may ask for several tags, so the paths of all that are open to more partners count together.
  const exposures = Object.entries(tags)
    .filter(([, wider]) => !wider.partners?.every((partner) => isAmong(partners, partner)))
    .flatMap(([other, wider]) =>
      paths
        .filter((path) => wider.paths.some((dir) => isAtOrBeneath(path, dir)))
        .map((path) => ({ other, path, isListed: wider.paths.includes(path) })),
    );
  const hasOwnPath = paths.some((own) => !exposures.some(({ path }) => path === own));
  const exposure = exposures.find(({ isListed }) => !(isListed && hasOwnPath));
  if (!exposure) return undefined;
  const { other, path } = exposure;
  return `cannot keep ${path} from partners, since the tag ${other} shows it to more of them. Narrow the paths or the partners of ${other}`;
}
