import type { JobRequest, MountRequest } from '@intertie/api';
import { HASH_CHARS } from '@intertie/common';
import { union } from 'es-toolkit';
import type { LocalFile } from '../files/local-entry.ts';
import type { TreeSource } from '../trees/tree-source.ts';

/** What an image, an environment or a carried path adds to a job. */
export interface Software {
  trees: TreeSource[];
  /** Files for the task's directory, which are sent from memory. */
  inputs?: LocalFile[];
  /** Each as NAME=VALUE. The user's --env overrides them. */
  env?: string[];
  /** Words that go before the command, such as a shell that activates an environment. */
  commandPrefix?: string[];
  /** What runs if the user gives no command. */
  defaultCommand?: string[];
  needs?: Pick<JobRequest, 'platform' | 'tags' | 'programs'>;
}

/** Each part lies within those before it, as an environment does within an image, so its variables win. */
export function combineSoftware(parts: Software[]): Software {
  return {
    trees: parts.flatMap(({ trees }) => trees),
    inputs: parts.flatMap(({ inputs = [] }) => inputs),
    env: parts.flatMap(({ env = [] }) => env),
    commandPrefix: parts.flatMap(({ commandPrefix = [] }) => commandPrefix),
    defaultCommand: parts.findLast(({ defaultCommand }) => defaultCommand)?.defaultCommand,
    needs: parts.reduce<Software['needs']>((all, { needs }) => combineNeeds(all, needs), {}),
  };
}

/** Adds the software to the request. Its trees are not read yet, so the mounts serve only to check the job. */
export function withSoftware(
  request: JobRequest,
  { trees, env = [], commandPrefix, needs }: Software,
): JobRequest {
  const variables = [...env, ...(request.env ?? [])].map((text) => [text.split('=')[0], text] as const);
  return {
    ...request,
    ...combineNeeds(needs, request),
    mounts: trees.length > 0 ? trees.map(unreadMount) : undefined,
    env: [...new Map(variables).values()],
    commandPrefix: commandPrefix?.length ? commandPrefix : undefined,
  };
}

function unreadMount({ path, label, bytes = 0 }: TreeSource): MountRequest {
  return { path, label, tree: { manifest: { hash: '0'.repeat(HASH_CHARS), bytes: 0 }, bytes } };
}

function combineNeeds(earlier: Software['needs'] = {}, later: Software['needs'] = {}): Software['needs'] {
  return {
    platform: later.platform ?? earlier.platform,
    tags: union(earlier.tags ?? [], later.tags ?? []),
    programs: later.programs ?? earlier.programs,
  };
}
