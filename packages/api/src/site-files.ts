import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { wordsOf } from '@intertie/common';
import type { Endpoint } from './endpoint.ts';
import { UnreachableError } from './errors.ts';

/** The files in a site's directory through which commands find its daemon. */
export const SITE_FILES = {
  config: 'intertie.toml',
  token: 'admin.token',
  metricsToken: 'metrics.token',
  store: 'store',
  /** These two exist only while the daemon runs, or after it was killed. */
  pid: 'daemon.pid',
  url: 'api.url',
} as const;

/** Read anew for each call, since a restarted daemon may listen on another port. */
export function endpointOf(dir: string): Endpoint {
  const token = readFileSync(join(dir, SITE_FILES.token), 'utf8').trim();
  // A killed daemon leaves its address behind, and whoever has that port now must not get the token.
  if (daemonPid(dir) === undefined) throw new UnreachableError(`No daemon is running in ${dir}.`, dir);
  try {
    return { url: readFileSync(join(dir, SITE_FILES.url), 'utf8').trim(), token };
  } catch {
    throw new UnreachableError(`The daemon in ${dir} has yet to finish starting.`, dir);
  }
}

/**
 * The process id of the daemon, if one runs. Only a daemon that holds this site's store counts, and not an id
 * that was copied with the directory, or that another process has since been given.
 */
export function daemonPid(dir: string): number | undefined {
  try {
    const pid = Number(readFileSync(join(dir, SITE_FILES.pid), 'utf8'));
    const holdsStore = hasOpen(pid, join(dir, SITE_FILES.store, 'LOCK'));
    return (holdsStore ?? wordsOf(pid).includes('daemon')) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/** Undefined if the file is gone, or if we may not look into the process, as with another user's. */
function hasOpen(pid: number, path: string): boolean | undefined {
  try {
    const { dev, ino } = statSync(path);
    return readdirSync(`/proc/${pid}/fd`).some((fd) => {
      const held = statSync(`/proc/${pid}/fd/${fd}`, { throwIfNoEntry: false });
      return held?.ino === ino && held.dev === dev;
    });
  } catch {
    return undefined;
  }
}
