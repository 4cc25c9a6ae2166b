import { existsSync } from 'node:fs';
import { dirname } from 'node:path';
import { hasImage } from '@intertie/protocol';
import { isCredentialPath } from '../files/credentials.ts';
import { isInSystem } from '../files/paths.ts';
import { isCarried } from '../trees/carried-tree.ts';
import { absolutePathOf, carryProblem } from '../trees/carry.ts';
import { PathResolver, type ResolvedPath } from '../trees/path-resolver.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import { asGlob } from './scope.ts';

/** The path up to its first part that is computed or a pattern: "/data/*.fq" gives "/data". */
export function fixedPartOf(path: string): string {
  return asGlob(path).replace(/\/[^/]*[*?[{].*$/s, '');
}

/** Compares the paths that a script names with the trees that its job carries. */
export class CarriedPaths {
  readonly #resolver = new PathResolver();

  constructor(private readonly trees: TreeSource[]) {}

  get hasImage(): boolean {
    return hasImage(this.trees);
  }

  /** Whether tasks see what the path names here. Its name must lead there through links that they see too. */
  shows(path: string): boolean {
    const resolved = this.#resolve(path);
    if (!resolved) return false;
    const isShown = (each: string): boolean =>
      this.trees.some((tree) => isCarried(tree) && tree.paths.has(each));
    return isShown(resolved.real) && resolved.links.every((link) => isShown(link) || isInSystem(link));
  }

  /** Whether the path is carried, or would be made in a directory that is. */
  isReadOnly(path: string): boolean {
    return this.shows(path) || this.shows(dirname(path));
  }

  /** Whether the path names something here that --carry would take. */
  canCarry(path: string): boolean {
    const resolved = this.#resolve(path);
    if (!resolved || carryProblem(resolved.real)) return false;
    return !isCredentialPath(resolved.real);
  }

  isDirectoryHere(path: string): boolean {
    const resolved = this.#resolve(path);
    return resolved !== undefined && existsSync(`${resolved.real}/`);
  }

  #resolve(path: string): ResolvedPath | undefined {
    const fixed = fixedPartOf(path);
    return /^[/~]/.test(fixed) ? this.#resolver.resolve(absolutePathOf(fixed)) : undefined;
  }
}
