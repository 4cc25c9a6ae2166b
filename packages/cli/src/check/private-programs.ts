import { existsSync } from 'node:fs';
import { isSystemPath } from './outside-paths.ts';

const HAS_SHIM = /^(srun|module|ml|conda|mamba|micromamba)$/;

/** The directory of a program that is found only through this user's own PATH. */
export function privateDirectoryOf(program: string): string | undefined {
  if (!/^\w[\w.+-]*$/.test(program) || HAS_SHIM.test(program)) return undefined;
  const directories = (process.env.PATH ?? '')
    .split(':')
    .filter((dir) => dir.startsWith('/') && existsSync(`${dir}/${program}`));
  return directories.some((dir) => isSystemPath(dir)) ? undefined : directories[0];
}
