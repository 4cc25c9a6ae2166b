// Finds the script of a call where sbatch would.
import { readFileSync, statSync } from 'node:fs';
import { basename, resolve } from 'node:path';
import { buffer } from 'node:stream/consumers';
import type { HomeReason } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { isProgram } from './programs.ts';
import { byName, type ReadWords } from './sbatch-options.ts';

export type BatchScript = { bytes: Buffer; defaultName?: string } & (
  | { source: 'stdin' | 'wrap' }
  | { source: 'file'; path: string }
);

/** Undefined where only sbatch can tell what it will read. Then nothing has been consumed. */
export async function readBatchScript({
  options,
  rest: [name],
}: ReadWords): Promise<BatchScript | undefined> {
  const { wrap, chdir } = byName(options);
  if (wrap !== undefined) {
    const bytes = Buffer.from(`#!/bin/sh\n# This script was created by sbatch --wrap.\n\n${wrap}\n`);
    // Versions differ on whether they read directives in there.
    return name === undefined && !/^#SBATCH/m.test(wrap)
      ? { source: 'wrap', bytes, defaultName: 'wrap' }
      : undefined;
  }
  if (name === undefined) return { source: 'stdin', bytes: await buffer(process.stdin) };
  if (chdir !== undefined && hasNamesake(name, chdir)) return undefined;
  const [, bytes] = attempt(() => statSync(name).isFile() && readFileSync(name));
  return bytes ? { source: 'file', path: resolve(name), bytes, defaultName: basename(name) } : undefined;
}

/** With --chdir, some versions look in that directory and on the PATH before they look here. */
function hasNamesake(name: string, chdir: string): boolean {
  const identity = (dir: string): string | null =>
    attempt(() => statSync(resolve(dir, name)))[1]?.ino.toString() ?? null;
  const found = [chdir, ...(process.env.PATH ?? '').split(':')].map(identity).find(Boolean);
  return Boolean(found) && found !== identity('.');
}

/** A script that Slurm refuses or cannot start must get Slurm's own error, which the wrapper would hide. */
export function whyNotStarted(text: string): HomeReason | undefined {
  const [, interpreter] = /^#![ \t]*([^ \t\n]*)/.exec(text) ?? [];
  if (interpreter === undefined || /\0|\r\n/.test(text))
    return { kind: 'not-understood', subject: 'its script' };
  return interpreter.startsWith('/') && isProgram(interpreter)
    ? undefined
    : { kind: 'no-interpreter', subject: interpreter };
}
