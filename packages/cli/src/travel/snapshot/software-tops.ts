// Finds the piece of software that a path belongs to, so that it is sent whole, and no more than it.
import { basename, dirname } from 'node:path';
import { childPath, isWithin, type PathRules } from '@intertie/core';
import { withParents } from '@intertie/protocol';
import { attempt, memoize } from 'es-toolkit';
import { isBase, isCondaEnvironment } from '../../environments/environment.ts';
import { isDirectory } from '../../environments/local-files.ts';
import { isRPackage, softwareAt } from '../allow/software-kind.ts';
import { readDirectory } from './home-reader.ts';

const PROGRAM_DIRECTORIES = ['bin', 'sbin', 'lib', 'lib64', 'libexec'];
/** A library is known by one of its first few entries, and a stack by a package a few levels down. */
const PROBES = { names: 20, depth: 3 };

export class SoftwareFinder {
  /** `written` are the directories in which the job certainly writes, which no read-only tree may hold. */
  constructor(
    private readonly rules: PathRules,
    private readonly written: string[],
  ) {}

  /** The trees that make up the outermost software at or above the real path, or none if it is no software. */
  topsAround(path: string): string[] {
    const place = this.rules.placeOf(path);
    const dirs = place ? withParents(path).filter((dir) => isWithin(place.top, dir)) : [];
    let apart: string[] = [];
    for (const [depth, dir] of dirs.entries()) {
      const tops = this.topsAt(dir);
      if (!tops.some((top) => isWithin(top, path))) continue;
      const next = dirs[depth + 1];
      if (next === undefined || !this.isApart(next)) return tops;
      // The rest of the software is not wanted for this path, but would hide it.
      apart = [dirs[depth + 2] ?? path].filter((top) => top !== next || !isDirectory(top));
    }
    return apart;
  }

  readonly topsAt = memoize((dir: string): string[] => {
    const own = softwareAt(dir);
    const isWhole =
      /^(site|dist)-packages$/.test(basename(dir)) ||
      (this.#isExported(dir) && isPackage(dir)) ||
      isRLibrary(dir);
    const tops = own.length > 0 ? own : isWhole ? [dir] : [];
    return tops.filter((top) => !this.written.some((path) => isWithin(top, path)));
  });

  /** Whether a directory at the top of some software holds other software, as conda's `envs` and `pkgs` do. */
  readonly isApart = memoize((dir: string): boolean => {
    const [top, name] = [dirname(dir), basename(dir)];
    if (isCondaEnvironment(top)) return isBase(top) && /^(envs|pkgs|conda-bld)$/.test(name);
    if (!this.#isExported(top) || !isPackage(top) || PROGRAM_DIRECTORIES.includes(name)) return false;
    return (name !== 'share' || this.rules.placeOf(top)?.top === top) && holdsPackage(dir, PROBES.depth);
  });

  #isExported(dir: string): boolean {
    return this.rules.placeOf(dir)?.isAllowed === false;
  }
}

function isPackage(dir: string): boolean {
  return PROGRAM_DIRECTORIES.some((name) => isDirectory(`${dir}/${name}`));
}

function holdsPackage(dir: string, depth: number): boolean {
  if (isDirectory(`${dir}/bin`)) return true;
  return depth > 1 && someDirectoriesIn(dir).some((child) => holdsPackage(child, depth - 1));
}

/** R leaves a lock behind when an installation fails. */
function isRLibrary(dir: string): boolean {
  const packages = someDirectoriesIn(dir).filter((child) => !/\/(00LOCK|[._])[^/]*$/.test(child));
  return packages.length > 0 && packages.every(isRPackage);
}

function someDirectoriesIn(dir: string): string[] {
  const found = attempt(() => readDirectory(dir, PROBES.names))[1] ?? [];
  return found.flatMap((entry) => (entry.isFile() ? [] : childPath(dir, entry.name)));
}
