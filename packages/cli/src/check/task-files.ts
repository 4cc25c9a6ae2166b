import { existsSync } from 'node:fs';
import { fillIn, IndexSet, normaliseRanges } from '@intertie/core';
import { globMatcher, withParents } from '@intertie/protocol';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { LocalEntry } from '../files/gather.ts';
import type { JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import { asGlob } from './scope.ts';

/** Enough to tell a pattern's meaning, in a sweep of any size. */
const TASKS_LOOKED_AT = 1000;

export interface Presence {
  /** Whether any task would find it, in the directory that the job is submitted from. */
  isHere: boolean;
  /** One that some task would not find. */
  missing: string | undefined;
  /** Whether every task is sent all that is here. */
  isSent: boolean;
}

/** Compares the paths that a script names with the disk, and with what its tasks are sent. */
export class TaskFiles {
  readonly firstIndex: number;
  readonly #shared: Set<string>;
  readonly #presences = new Map<string, Presence>();
  readonly #tasks: { index: number; own: Set<string> }[];

  constructor({ indices }: JobPlan, { shared, own }: JobInputs) {
    const all = new IndexSet(normaliseRanges(indices));
    this.firstIndex = all.at(0);
    this.#shared = pathsOf([...shared.values()]);
    this.#tasks = Array.from({ length: Math.min(all.size, TASKS_LOOKED_AT) }, (_, position) => ({
      index: all.at(position),
      own: pathsOf(own[position] ?? []),
    }));
  }

  async presenceOf(path: string): Promise<Presence> {
    const known = this.#presences.get(path);
    if (known) return known;
    const presence: Presence = { isHere: false, missing: undefined, isSent: true };
    // Which of the files that it could mean a task does open, only the user knows.
    const isVague = asGlob(path) !== path;
    for (const { index, own } of path.includes('{index}') ? this.#tasks : this.#tasks.slice(0, 1)) {
      const pattern = fillIn(asGlob(path), index);
      const found = existsSync(pattern) ? [pattern] : isDynamicPattern(pattern) ? await glob(pattern) : [];
      if (found.length === 0) presence.missing ??= pattern;
      else {
        presence.isHere = true;
        presence.isSent &&= found[isVague ? 'some' : 'every'](
          (file) => own.has(file) || this.#shared.has(file),
        );
      }
    }
    this.#presences.set(path, presence);
    return presence;
  }

  isDirectoryHere(path: string): boolean {
    return existsSync(`${fillIn(path, this.firstIndex)}/`);
  }

  /** Whether the inputs bring a directory with them. */
  hasDirectory(path: string): boolean {
    return this.#tasks.every(({ index, own }) =>
      [own, this.#shared].some((paths) => paths.has(fillIn(path, index))),
    );
  }
}

function pathsOf(entries: LocalEntry[]): Set<string> {
  return new Set(entries.flatMap(({ path }) => withParents(path)));
}

/** Whether a pattern of --out, or a path that the script made, takes in `path`. */
export function covers(pattern: string, path: string): boolean {
  const [wanted, given] = [asGlob(pattern), asGlob(path)];
  // Every path is compared with every other, so the plain ones must be cheap.
  if (/[*?[]/.test(wanted)) return globMatcher(wanted)(given);
  return given.startsWith(wanted) && (given[wanted.length] ?? '/') === '/';
}
