// What the gateway needs in order to bring a job's inputs up to date with the outputs of earlier jobs.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { JobRequest } from '@intertie/api';
import { fillIn, type TaskValues } from '@intertie/protocol';
import { escapePath, glob, isDynamicPattern } from 'tinyglobby';
import type { JobOptions } from '../arguments/job-options.ts';
import type { LocalEntry } from '../files/local-entry.ts';
import { expandGlobs, taskRelativePath } from '../files/paths.ts';

export type InputNames = NonNullable<JobRequest['inputNames']>;

/**
 * Rewrites a glob as the gateway reads it: "*.{png,csv}" becomes two patterns, and "." becomes `everything`. The name of
 * one of the `columns` may hold a comma too.
 */
export function patternsOf(
  given: string,
  option: string,
  everything: string,
  columns: string[] = [],
): string[] {
  const pattern = taskRelativePath(given, option).replace(/^\.$/, everything);
  const list = [...pattern.matchAll(/\{([^{}]*,[^{}]*)\}/g)].find(([, name = '']) => !columns.includes(name));
  if (!list) return [pattern];
  const [before, after] = [pattern.slice(0, list.index), pattern.slice(list.index + list[0].length)];
  return (list[1] ?? '').split(',').map((choice) => `${before}${choice}${after}`);
}

/** Returns undefined for a job that waits for no other, since no earlier job can change its inputs. */
export function inputNamesOf(options: JobOptions, columns?: string[]): InputNames | undefined {
  const { after = [], afterAny = [], fromJobs = [] } = options;
  if (after.length + afterAny.length + fromJobs.length === 0) return undefined;
  return {
    patterns: options.in?.flatMap((path) => patternsOf(path, '--in', '**', columns)),
    each: options.each?.flatMap((path) => patternsOf(path, '--each', '**')),
  };
}

/** Inputs by how they were chosen, since a credential is sent only if the user typed its name. */
export interface PresentInputs {
  typed: string[];
  matched: string[];
  /** The paths that a cell or a file of --each gave. */
  listed: string[];
}

/** Records the inputs that do not exist yet, which is allowed when an earlier job may still write them. */
export class AbsentInputs {
  readonly #absent = new Set<string>();

  constructor(
    private readonly names: InputNames | undefined,
    private readonly columns: string[] | undefined,
  ) {}

  /** Returns the paths that are to be sent now, with the placeholders of one task filled in. */
  async present(paths: string[], index = 0, values: TaskValues = {}): Promise<PresentInputs> {
    const present: PresentInputs = { typed: [], matched: [], listed: [] };
    for (const given of paths) {
      const literal = taskRelativePath(fillIn(given, index, values), '--in');
      // Only the user's own wildcards count. A "*" in a cell or in a file's name is a part of that name.
      const isGlob = isDynamicPattern(fillIn(given, index, values, () => 'x')) && !existsSync(literal);
      const pattern = taskRelativePath(fillIn(given, index, values, escapePath), '--in');
      if (this.names && !(isGlob ? (await glob(pattern)).length > 0 : existsSync(literal)))
        this.#absent.add(given);
      else if (isGlob) for (const match of await expandGlobs([pattern], '--in')) present.matched.push(match);
      else if (fillIn(given, index, values) !== fillIn(given, index)) present.listed.push(literal);
      else present.typed.push(literal);
    }
    return present;
  }

  /** The request's `inputNames`. Call this once all of the job's `entries` have been gathered. */
  namesWith(entries: LocalEntry[]): InputNames | undefined {
    if (!this.names) return undefined;
    const links = new Map<string, string>();
    for (const entry of entries) {
      if (entry.kind !== 'file' || typeof entry.source !== 'string') continue;
      const real = relative(process.cwd(), entry.source);
      if (real !== entry.path) links.set(entry.path, real);
    }
    const absent = [...this.#absent].flatMap((path) => patternsOf(path, '--in', '**', this.columns));
    return { ...this.names, absent, links: [...links] };
  }
}
