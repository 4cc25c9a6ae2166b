// A task has an empty home of its own, so "~/ref" names a carried path only through a link.
import { homedir } from 'node:os';
import { dirname, relative } from 'node:path';
import { quoted } from '@intertie/common';
import { isInside } from '../files/paths.ts';

/** Lines of shell that link these paths into the task's home, if the job's script or command mentions its home. */
export function homeLinkLines(paths: string[], text: string, home = homedir()): string[] {
  if (!/~\/|\$\{?HOME\b/.test(text)) return [];
  const inHome = (path: string): string => `"$HOME"/${quoted(relative(home, path))}`;
  // The ranks of a task may all try this at once, so a link that exists already is no error.
  return paths
    .filter((path) => isInside(home, path))
    .map(
      (path) =>
        `[ -e ${inHome(path)} ] || { mkdir -p ${inHome(dirname(path))} && ln -sn ${quoted(path)} ${inHome(path)}; } 2>/dev/null`,
    );
}
