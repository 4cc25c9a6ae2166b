import { basename } from 'node:path';
import { attempt, compact } from 'es-toolkit';
import { isBase, isCondaEnvironment, rootOf } from '../../environments/environment.ts';
import { installedEnvironments } from '../../environments/find-conda.ts';
import type { Call } from './script-reader.ts';
import type { WantedQueue } from './wanted-queue.ts';

/** Queues the environments that a job activates, and conda's own installation. */
export function wantCondaEnvironments(queue: WantedQueue, calls: Call[], env: Record<string, string>): void {
  const ofConda = calls.filter(isOfConda);
  if (ofConda.length === 0) return;
  for (const path of compact([env.CONDA_EXE, env.MAMBA_EXE])) queue.addWord(path, 'needed', 'open');
  // A script may source an installation that none of its variables names.
  const bases = [...queue.selection.software.keys()].filter((top) => isCondaEnvironment(top) && isBase(top));
  const installed = [...bases, env.CONDA_ROOT].flatMap(
    (CONDA_ROOT) => attempt(() => installedEnvironments({ ...env, CONDA_ROOT }))[1] ?? [],
  );
  for (const name of compact(ofConda.map(environmentOf))) {
    const named = installed.filter((each) => each.name === name);
    const prefix = name.includes('/') ? name : (named.find((each) => each.isConfigured) ?? named[0])?.prefix;
    for (const path of prefix ? [prefix, rootOf(prefix)] : []) queue.addWord(path, 'needed', 'open');
  }
}

/** A venv has an `activate` too, but that one is sourced by its path, and takes no name. */
function isOfConda({ program, args: [file = '', name] }: Call): boolean {
  if (program === '.') return file === 'activate' || (file.endsWith('/activate') && name !== undefined);
  return /^(conda|mamba|micromamba)$/.test(basename(program));
}

function environmentOf({ args: [command = '', ...rest] }: Call): string | undefined {
  if (command === 'run') return rest.find((_, at) => /^(-n|-p|--name|--prefix)$/.test(rest[at - 1] ?? ''));
  return command.endsWith('activate') ? rest.find((word) => !word.startsWith('-')) : undefined;
}
