import { existsSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { isInSystem } from '../files/paths.ts';
import { condaNameOf } from './environment.ts';

/** For a job without an environment, whose program this shell takes from the one that is active in it. */
export function activeEnvironmentHints([program = '']: string[]): string[] {
  const { PATH = '', VIRTUAL_ENV, CONDA_PREFIX } = process.env;
  if (!VIRTUAL_ENV && !CONDA_PREFIX) return [];
  const places = program.includes('/')
    ? [program]
    : PATH.split(':').map((directory) => join(directory, program));
  const found = places.filter((path) => path.startsWith('/') && existsSync(path));
  // The system's program of that name may be what is meant, and a script that calls us expects a quiet stderr.
  if (found.some(isInSystem) && !process.stderr.isTTY) return [];
  const isFrom = (prefix: string | undefined): prefix is string =>
    prefix !== undefined && dirname(found[0] ?? '') === join(prefix, 'bin');
  const option = isFrom(VIRTUAL_ENV)
    ? `--venv ${VIRTUAL_ENV}`
    : isFrom(CONDA_PREFIX) && `--conda ${condaNameOf(CONDA_PREFIX)}`;
  return option
    ? [`Here ${program} comes from your active environment, which a task has only with ${option}.`]
    : [];
}
