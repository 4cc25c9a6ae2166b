// Where a result waits, and where what it replaces is kept. Both must be a rename away from the target directory.
import { mkdirSync, renameSync, symlinkSync } from 'node:fs';
import { dirname, join } from 'node:path';
import { errorCode } from '@intertie/common';
import { STAGING_PREFIX } from '@intertie/core';
import { attempt } from 'es-toolkit';
import { isInside } from '../../files/paths.ts';
import { privateDirectory } from '../state/travel-state.ts';

/** The rename of a directory fails so across file systems, and across projects that have quotas. */
const ELSEWHERE = ['EXDEV', 'EACCES', 'EPERM', 'EROFS'];

/** It holds "staged" and "replaced". */
export interface HoldingDirectory {
  path: string;
  /** A link to it from the user's state, if it lies elsewhere. */
  link?: string;
}

export class HoldingDirectories {
  readonly #used = new Map<string, HoldingDirectory>();
  readonly #candidates = new Map<string, HoldingDirectory>();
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
    mkdirSync(holding.path, { mode: 0o700 });
    if (holding.link) symlinkSync(holding.path, holding.link);
    mkdirSync(join(holding.path, 'staged'), { mode: 0o700 });
    this.#used.set(holding.path, holding);
  }

  #birthplace(target: string): string {
    return join(target, `${STAGING_PREFIX}${this.name}.new`);
  }

  #candidatesFor(target: string): HoldingDirectory[] {
    const root = this.allowed.find((dir) => isInside(dir, target)) ?? target;
    const hidden = [root, target].map((dir) => join(dir, STAGING_PREFIX + this.name));
    return [join(this.replacedDir, this.name), ...hidden].map((path) => {
      const link = join(this.replacedDir, `${this.name}.${this.#candidates.size}`);
      const holding =
        this.#candidates.get(path) ?? (dirname(path) === this.replacedDir ? { path } : { path, link });
      this.#candidates.set(path, holding);
      return holding;
    });
  }
}
