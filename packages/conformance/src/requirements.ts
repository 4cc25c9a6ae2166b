import { FILE } from './cases/file.ts';
import { FRAME } from './cases/frame.ts';
import { GOSSIP } from './cases/gossip.ts';
import { HOST } from './cases/host.ts';
import { JOIN } from './cases/join.ts';
import { LEASE } from './cases/lease.ts';
import { LINK } from './cases/link.ts';
import { MOUNT } from './cases/mount.ts';
import { ORIGIN } from './cases/origin.ts';
import { PREFETCH } from './cases/prefetch.ts';
import { TASK } from './cases/task.ts';
import { TRACE } from './cases/trace.ts';
import { VERSION } from './cases/version.ts';
import type { Requirement } from './requirement.ts';

/** The requirements are listed in the order of the specification. */
export const REQUIREMENTS: readonly Requirement[] = [
  FRAME,
  VERSION,
  JOIN,
  LINK,
  GOSSIP,
  HOST,
  ORIGIN,
  LEASE,
  TASK,
  FILE,
  MOUNT,
  TRACE,
  PREFETCH,
].flat();

export function groupOf(id: string): string {
  return id.replace(/-\d+$/, '');
}

/** `name` is an id, such as HOST-3, or a group, such as HOST. */
export function requirementsNamed(name: string): Requirement[] {
  return REQUIREMENTS.filter(({ id }) => [id, groupOf(id)].includes(name.toUpperCase()));
}
