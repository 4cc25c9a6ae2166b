import { accessSync, constants, lstatSync, realpathSync, statSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { type CopyLogs, type HomeReason, logNamesOf, type WaitingJob } from '@intertie/core';
import { attempt } from 'es-toolkit';

/** Slurm fails a job whose log it cannot open, so such a job has to run at home. */
export function logsOf(job: WaitingJob): CopyLogs | HomeReason {
  const names = logNamesOf(job);
  if ('kind' in names) return names;
  // A partner chooses the text of a log, and an earlier result may have left the link.
  const link = [names.stdout, names.stderr].find((name) => attempt(() => isLinkToFile(name))[1]);
  if (link) return { kind: 'log-is-link', subject: link };
  const [stdout, stderr] = [names.stdout, names.stderr].map((name) => attempt(() => writablePath(name))[1]);
  if (stdout && stderr) return { stdout, stderr };
  return { kind: 'unwritable-log', subject: stdout ? names.stderr : names.stdout };
}

function isLinkToFile(name: string): boolean {
  return lstatSync(name).isSymbolicLink() && statSync(name).isFile();
}

function writablePath(name: string): string | undefined {
  if (name.endsWith('/')) return undefined;
  if (!lstatSync(name, { throwIfNoEntry: false })) {
    const dir = realpathSync.native(dirname(name));
    accessSync(dir, constants.W_OK);
    return join(dir, basename(name));
  }
  const path = realpathSync.native(name);
  accessSync(path, constants.W_OK);
  return path === '/dev/null' || statSync(path).isFile() ? path : undefined;
}
