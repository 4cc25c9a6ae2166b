import { spawn } from 'node:child_process';
import { once } from 'node:events';
import { appendFileSync, mkdirSync, renameSync, rmSync, statfsSync, symlinkSync } from 'node:fs';
import { WITH_OWN_MOUNTS } from '@intertie/sim-harness';

/**
 * Moves `dir` onto a small tmpfs, which needs no root. `dir` becomes a link into the mount namespace that holds it,
 * so the test reads it as before. A program that runs tasks there must be started under `enter`.
 */
export async function moveToSmallDisk(dir, mountOptions) {
  const [mount, moved] = [`${dir}.disk`, `${dir}.moved`];
  mkdirSync(dir, { recursive: true });
  renameSync(dir, moved);
  mkdirSync(mount);
  const script = `mount -t tmpfs -o ${mountOptions} tmpfs "$1" && cp -a "$2" "$1/dir" && echo && read -r _`;
  const [program, ...words] = [...WITH_OWN_MOUNTS, 'sh', '-c', script, 'sh', mount, moved];
  const holder = spawn(program, words, { stdio: ['pipe', 'pipe', 'inherit'] });
  await once(holder.stdout, 'data');
  const root = `/proc/${holder.pid}/root${mount}`;
  symlinkSync(`${root}/dir`, dir);
  const freeBytes = () => statfsSync(root).bavail * statfsSync(root).bsize;
  // A sandbox may not follow the link, so the program is given the real path in its place.
  const unlinked = `for word; do shift; [ "$word" != '${dir}' ] || word='${mount}/dir'; set -- "$@" "$word"; done; exec "$@"`;
  return {
    enter: [
      'nsenter',
      `--target=${holder.pid}`,
      '--user',
      '--mount',
      '--preserve-credentials',
      'sh',
      '-c',
      unlinked,
      'sh',
    ],
    freeBytes,
    /** Takes all that is free now. */
    fill() {
      try {
        appendFileSync(`${root}/ballast`, Buffer.alloc(freeBytes()));
      } catch (error) {
        if (error.code !== 'ENOSPC') throw error;
      }
    },
    free: () => rmSync(`${root}/ballast`, { force: true }),
    close: () => holder.stdin.end(),
  };
}
