import { readdirSync, readFileSync, readlinkSync } from 'node:fs';
import { resolve } from 'node:path';

/** The directory that a process runs `intertie daemon` in, if it does. */
function siteOf(pid: string): string | undefined {
  try {
    const words = readFileSync(`/proc/${pid}/cmdline`, 'utf8').split('\0');
    if (!words.includes('daemon') || !words.some((word) => word.includes('intertie'))) return undefined;
    const variables = readFileSync(`/proc/${pid}/environ`, 'utf8').split('\0');
    const dir = words.includes('--dir')
      ? words[words.indexOf('--dir') + 1]
      : [...words, ...variables].find((word) => /^(--dir|INTERTIE_DIR)=/.test(word))?.replace(/^.*?=/, '');
    return dir && resolve(readlinkSync(`/proc/${pid}/cwd`), dir);
  } catch {
    return undefined;
  }
}

/** Finds one that has yet to write its process id, as just after `intertie daemon &`. */
export function hasDaemonProcess(dir: string): boolean {
  return readdirSync('/proc').some((pid) => /^\d+$/.test(pid) && siteOf(pid) === resolve(dir));
}
