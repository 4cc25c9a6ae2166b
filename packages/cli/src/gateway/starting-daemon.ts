import { readlinkSync, statfsSync } from 'node:fs';
import { resolve } from 'node:path';
import { allProcesses, argvOf, readProc } from '@intertie/common';

/** With less free space than this, a daemon may be unable to open its store. */
const FULL_DISK_BYTES = 5 * 2 ** 20;

/** The site's directory, if the process is an `intertie daemon`. */
function siteOf(pid: number): string | undefined {
  try {
    const words = argvOf(pid);
    if (!words.includes('daemon') || !words.some((word) => word.includes('intertie'))) return undefined;
    const variables = readProc(pid, 'environ').split('\0');
    const dir = words.includes('--dir')
      ? words[words.indexOf('--dir') + 1]
      : [...words, ...variables].find((word) => /^(--dir|INTERTIE_DIR)=/.test(word))?.replace(/^.*?=/, '');
    return dir && resolve(readlinkSync(`/proc/${pid}/cwd`), dir);
  } catch {
    return undefined;
  }
}

/** Finds even a daemon that has not written its process id yet, as just after `intertie daemon &`. */
export function hasDaemonProcess(dir: string): boolean {
  return allProcesses().some(({ pid }) => siteOf(pid) === resolve(dir));
}

export function isOnFullDisk(dir: string): boolean {
  const { blocks, bavail, bsize } = statfsSync(dir);
  return blocks > 0 && bavail * bsize < FULL_DISK_BYTES;
}
