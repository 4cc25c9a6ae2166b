import { lstatSync, readdirSync, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import type { MountedTree } from './runtime.ts';

/** The sandbox has its own of these, whatever an image holds. */
const OWN = ['/proc', '/dev', '/sys', '/tmp', '/task', '/run', '/etc/passwd', '/etc/group', '/etc/hosts'];

/** Bubblewrap's options for a mount. An image is shown entry by entry, so that mount points can be added to it. */
export function mountOptions({ path, source }: MountedTree): string[] {
  if (OWN.includes(path) || path === '/etc/resolv.conf') return [];
  if (lstatSync(source).isSymbolicLink()) return ['--symlink', readlinkSync(source), path];
  if (path !== '/' && path !== '/etc') return ['--ro-bind', source, path];
  return readdirSync(source).flatMap((name) =>
    mountOptions({ path: join(path, name), source: join(source, name) }),
  );
}
