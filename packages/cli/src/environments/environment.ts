import { existsSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { absolutePath, realPathOf } from './local-files.ts';

/** The files of a conda installation that scripts source or run. */
export const CONDA_SET_UP =
  /\/(etc\/profile\.d\/(conda|mamba|micromamba)\.sh|(conda)?bin\/(activate|conda|mamba|micromamba))$/;

/** A conda environment or a venv on this machine. */
export interface Environment {
  kind: 'conda' | 'venv';
  /** The option that asked for it, such as "--conda bio". */
  label: string;
  /** Its absolute path, with links left as the user or conda spelt them. */
  prefix: string;
}

export function environmentAt(kind: Environment['kind'], given: string, prefix: string): Environment {
  return { kind, label: `--${kind} ${given}`, prefix };
}

export function isCondaEnvironment(prefix: string): boolean {
  return existsSync(join(prefix, 'conda-meta'));
}

/** A base environment is the installation itself, which also holds the package cache and the other environments. */
export function isBase(prefix: string): boolean {
  return (
    basename(dirname(prefix)) !== 'envs' &&
    ['condabin', 'envs', 'pkgs'].some((dir) => existsSync(join(prefix, dir)))
  );
}

/** The installation that holds an environment in its `envs`, or else the environment itself. */
export function rootOf(prefix: string): string {
  return basename(dirname(prefix)) === 'envs' ? dirname(dirname(prefix)) : prefix;
}

export function isVenv(prefix: string): boolean {
  return existsSync(join(prefix, 'pyvenv.cfg'));
}

/** The name that conda shows for an environment. */
export function condaNameOf(prefix: string): string {
  if (isBase(prefix)) return 'base';
  return basename(dirname(prefix)) === 'envs' ? basename(prefix) : prefix;
}

/** Whether `conda activate WORD` means this environment. */
export function isNameOf({ label, prefix }: Environment, word: string): boolean {
  if (word.includes('/')) return realPathOf(absolutePath(word)) === realPathOf(prefix);
  const name = condaNameOf(prefix);
  return label === `--conda ${word}` || word === basename(name);
}

/** Whether a module of this name is loaded only to reach such an environment, as "anaconda3" and "python/3.11" are. */
export function replacesModule({ kind }: Pick<Environment, 'kind'>, name: string): boolean {
  return (
    /^((ana|mini)?conda|miniforge|(micro)?mamba(forge)?)\d?$/.test(name) ||
    (kind === 'venv' && /^python\d?$/.test(name))
  );
}
