import { existsSync } from 'node:fs';
import { IndexSet, normaliseRanges } from '@intertie/core';
import { fillIn, globMatcher, withParents } from '@intertie/protocol';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { LocalEntry } from '../files/local-entry.ts';
import type { JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import { asGlob } from './scope.ts';

/** Only the first tasks of an array are checked, since they are enough to show what a pattern matches. */
const SAMPLED_TASKS = 1000;

export interface Presence {
  /** Whether the path exists for any task, in the directory that the job is submitted from. */
  isHere: boolean;
  /** The first path that does not exist, with its task's index filled in. */
  missing: string | undefined;
  /** Whether every task is sent all of its matching files. */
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
    this.#tasks = Array.from({ length: Math.min(all.size, SAMPLED_TASKS) }, (_, position) => ({
      index: all.at(position),
      own: pathsOf(own[position] ?? []),
    }));
  }

  async presenceOf(path: string): Promise<Presence> {
    const known = this.#presences.get(path);
    if (known) return known;
    const presence: Presence = { isHere: false, missing: undefined, isSent: true };
    // If part of the name is computed, only the user knows which matching files a task opens, so one is enough.
    const isComputed = asGlob(path) !== path;
    for (const { index, own } of path.includes('{index}') ? this.#tasks : this.#tasks.slice(0, 1)) {
      const pattern = fillIn(asGlob(path), index);
      const found = existsSync(pattern) ? [pattern] : isDynamicPattern(pattern) ? await glob(pattern) : [];
      if (found.length === 0) presence.missing ??= pattern;
      else {
        presence.isHere = true;
        presence.isSent &&= found[isComputed ? 'some' : 'every'](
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

  /** Whether every task has this directory among its inputs. */
  hasDirectory(path: string): boolean {
    return this.#tasks.every(({ index, own }) =>
      [own, this.#shared].some((paths) => paths.has(fillIn(path, index))),
    );
  }
}

function pathsOf(entries: LocalEntry[]): Set<string> {
  return new Set(entries.flatMap(({ path }) => withParents(path)));
}

/** Whether `pattern`, which is an --out or a path that the script made, matches `path` or one of its parents. */
export function covers(pattern: string, path: string): boolean {
  const [wanted, given] = [asGlob(pattern), asGlob(path)];
  // Every path is compared with every other, so patterns without wildcards take a fast path.
  if (/[*?[]/.test(wanted)) return globMatcher(wanted)(given);
  return given.startsWith(wanted) && (given[wanted.length] ?? '/') === '/';
}
