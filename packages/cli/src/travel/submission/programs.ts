import { accessSync, closeSync, constants, openSync, readSync, realpathSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { attempt } from 'es-toolkit';

/** A script that calls this command says so near its top. It is also a pattern for grep -E. */
export const CALLS_THIS_COMMAND = /intertie(\.js)?["']? +sbatch/;
export const SCRIPT_TOP_BYTES = 4096;

export function isProgram(path: string): boolean {
  return attempt(() => accessSync(path, constants.X_OK))[0] === null && statSync(path).isFile();
}

/** Every program of this name, in the order of the PATH. */
export function programsNamed(name: string, searchPath = '/usr/bin:/bin'): string[] {
  return searchPath
    .split(':')
    .map((dir) => resolve(dir, name))
    .filter(isProgram);
}

/** Passes over links to this command and scripts that call it, of any installation. */
export function findRealSbatch(): string | undefined {
  return programsNamed('sbatch', process.env.PATH).find(
    (path) => basename(realpathSync(path)) !== 'intertie.js' && !CALLS_THIS_COMMAND.test(topOf(path)),
  );
}

function topOf(path: string): string {
  const top = Buffer.alloc(SCRIPT_TOP_BYTES);
  attempt(() => {
    const file = openSync(path, 'r');
    readSync(file, top);
    closeSync(file);
  });
  return top.toString('latin1');
}
