import { readdirSync, readFileSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { argvOf } from './os/processes.ts';

/** The files in a site's directory through which commands find its daemon. */
export const SITE_FILES = {
  config: 'intertie.toml',
  token: 'admin.token',
  metricsToken: 'metrics.token',
  store: 'store',
  /** The `pid` and `url` files exist only while the daemon runs, or after it was killed. */
  pid: 'daemon.pid',
  url: 'api.url',
} as const;

/**
 * The process id of the site's daemon, if it runs. The process must hold this site's store open, because the pid file
 * may have been copied with the directory, or its pid may have been reused.
 */
export function daemonPid(dir: string): number | undefined {
  try {
    const pid = Number(readFileSync(join(dir, SITE_FILES.pid), 'utf8'));
    const holdsStore = hasOpen(pid, join(dir, SITE_FILES.store, 'LOCK'));
    return (holdsStore ?? argvOf(pid).includes('daemon')) ? pid : undefined;
  } catch {
    return undefined;
  }
}

/** Whether a process has a file open. Undefined if the file is gone, or if we may not inspect the process. */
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
