// Where a result waits, and where what it replaces is kept. Both must be a rename away from the target directory.
import { constants, lstatSync, mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '@intertie/common';
import { STAGING_PREFIX } from '@intertie/core';
import { attempt, memoize, uniq } from 'es-toolkit';
import { isInside } from '../../files/paths.ts';
import { privateDirectory } from '../state/travel-state.ts';

/** The rename of a directory fails so across file systems, and across projects that have quotas. */
const ELSEWHERE = ['EXDEV', 'EACCES', 'EPERM', 'EROFS'];

/** All deliveries to one file system share a directory of this name, so that its user sees one and not thousands. */
const SHARED_NAME = `${STAGING_PREFIX}files`;

/** A holding directory has the two directories "staged" and "replaced". */
export interface HoldingDirectory {
  path: string;
  /** A link to it from the user's state, if it lies elsewhere. */
  link?: string;
}

export class HoldingDirectories {
  readonly #used = new Map<string, HoldingDirectory>();
  readonly #candidates = new Map<string, HoldingDirectory>();
  readonly #sharedDirAbove = memoize(sharedDirAbove);
  #stages = 0;

  /** `name` is unique to the delivery. */
  constructor(
    private readonly name: string,
    private readonly replacedDir: string,
    private readonly allowed: string[],
  ) {}

  get used(): HoldingDirectory[] {
    return [...this.#used.values()];
  }

  /** All that `stageFor` may make for these targets, so that it can be recorded before any of it exists. */
  pathsFor(targets: string[]): string[] {
    const holding = new Set(targets.flatMap((target) => this.#candidatesFor(target)));
    const paths = [...holding].flatMap(({ path, link }) => (link ? [path, link] : path));
    return [...targets.map((target) => this.#birthplace(target)), ...paths];
  }

  /** Whichever delivery leaves one of these empty removes it. */
  sharedDirsFor(targets: string[]): string[] {
    return uniq(targets.flatMap((target) => this.#sharedDirAbove(this.#rootOf(target)) ?? []));
  }

  /**
   * Makes an empty directory within the target, so that it and all that is made in it get the target's group and
   * default ACL. It is then moved as far out of the user's way as a rename can take it.
   */
  stageFor(target: string): { stage: string; kept: string } {
    const born = this.#birthplace(target);
    mkdirSync(born);
    let failure: unknown;
    for (const holding of this.#candidatesFor(target)) {
      const stage = join(holding.path, 'staged', String(this.#stages++));
      [failure] = attempt(() => {
        this.#make(holding);
        renameSync(born, stage);
      });
      if (!failure) return { stage, kept: join(holding.path, 'replaced', target) };
      if (!ELSEWHERE.includes(errorCode(failure) ?? '')) break;
    }
    throw failure;
  }

  #make(holding: HoldingDirectory): void {
    if (this.#used.has(holding.path)) return;
    privateDirectory(this.replacedDir);
    privateDirectory(holding.path);
    if (holding.link) symlinkSync(holding.path, holding.link);
    mkdirSync(join(holding.path, 'staged'), { mode: 0o700 });
    this.#used.set(holding.path, holding);
  }

  #birthplace(target: string): string {
    return join(target, `${STAGING_PREFIX}${this.name}.new`);
  }

  #rootOf(target: string): string {
    return this.allowed.find((dir) => isInside(dir, target)) ?? target;
  }

  #candidatesFor(target: string): HoldingDirectory[] {
    const shared = [this.replacedDir, ...this.sharedDirsFor([target])].map((dir) => join(dir, this.name));
    const single = [this.#rootOf(target), target].map((dir) => join(dir, STAGING_PREFIX + this.name));
    return [...shared, ...single].map((path) => {
      const link = join(this.replacedDir, `${this.name}.${this.#candidates.size}`);
      const holding =
        this.#candidates.get(path) ?? (dirname(path) === this.replacedDir ? { path } : { path, link });
      this.#candidates.set(path, holding);
      return holding;
    });
  }
}

/** The shared directory lies at the top of the user's own part of the file system, such as /scratch/ada. */
function sharedDirAbove(root: string): string | undefined {
  const { dev } = lstatSync(root);
  const isOwn = (dir: string): boolean => {
    const stats = lstatSync(dir);
    const isPublic = (stats.mode & constants.S_IWOTH) !== 0;
    return stats.isDirectory() && stats.dev === dev && stats.uid === process.getuid?.() && !isPublic;
  };
  let top: string | undefined;
  for (let dir = root; dir !== '/' && isOwn(dir); dir = dirname(dir)) top = dir;
  return top && join(top, SHARED_NAME);
}
