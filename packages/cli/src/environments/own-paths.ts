import { closeSync, openSync, readSync } from 'node:fs';
import { join, resolve } from 'node:path';
import { attempt, uniq } from 'es-toolkit';
import type { CarriedPath } from '../trees/carry.ts';
import { type Environment, isBase } from './environment.ts';
import { namesIn, realPathOf, textOf } from './local-files.ts';

/** pip clones the projects that it installs as editable into `src`. */
const LEFT_OUT = /^(\/src\/[^/]+)?\/\.git$/;
const LEFT_OUT_OF_BASE = /^\/(pkgs|envs|conda-bld)$/;
const PART_OF_VENV =
  /^(bin|lib|lib64|include|share|etc|man|nltk_data|pyvenv\.cfg|pip\.conf|\.gitignore|\.lock|CACHEDIR\.TAG)$/;
const HEAD_BYTES = 4096;

/** The environment's directory, under each name that it is known by. */
export function ownPaths({ kind, label, prefix }: Environment): CarriedPath[] {
  const real = realPathOf(prefix) ?? prefix;
  const leftOut = kind === 'conda' && isBase(prefix) ? LEFT_OUT_OF_BASE : LEFT_OUT;
  const skips = (path: string): boolean => leftOut.test(path.slice(real.length));
  const parts = kind === 'venv' ? partsOfVenv(real) : [''];
  return uniq([prefix, ...recordedPrefixes(real)]).flatMap((top) =>
    parts.map((part) => ({ path: join(top, part), label, skips })),
  );
}

/**
 * `python -m venv .` makes a venv in a project's own directory, beside the project's data. The result names what the
 * venv and its packages put there, or is [""] if that is all.
 */
function partsOfVenv(prefix: string): string[] {
  const names = namesIn(prefix);
  if (names.every((name) => PART_OF_VENV.test(name))) return [''];
  const sites = namesIn(join(prefix, 'lib')).map((python) => join(prefix, 'lib', python, 'site-packages'));
  const records = sites.flatMap((site) => namesIn(site).map((name) => textOf(join(site, name, 'RECORD'))));
  const installed = new Set(records.join('\n').match(/(?<=^(\.\.\/){3})[^/,]+/gm));
  return names.filter((name) => PART_OF_VENV.test(name) || installed.has(name));
}

/** An environment that was made through a link has that spelling in its scripts, whichever the user gives now. */
function recordedPrefixes(real: string): string[] {
  const heads = namesIn(join(real, 'bin')).map(
    (name) => attempt(() => headOf(join(real, 'bin', name)))[1] ?? '',
  );
  const scripts = heads.filter((head) => head.startsWith('#'));
  const named = scripts.flatMap((head) => [
    ...head.matchAll(/(\/[^\s"':=]+?)\/(?:bin|lib)\b|VIRTUAL_ENV=["']?(\/[^"'\n]+)/g),
  ]);
  return uniq(named.map(([, a, b = '']) => resolve(a ?? b))).filter((path) => realPathOf(path) === real);
}

function headOf(path: string): string {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(HEAD_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}
