// What the gateway needs in order to bring a job's inputs up to date with the outputs of earlier jobs.
import { existsSync } from 'node:fs';
import { relative } from 'node:path';
import type { JobRequest } from '@intertie/api';
import { glob, isDynamicPattern } from 'tinyglobby';
import type { JobOptions } from '../arguments/job-options.ts';
import type { LocalEntry } from '../files/gather.ts';
import { taskRelativePath } from '../files/paths.ts';

export type InputNames = NonNullable<JobRequest['inputNames']>;

/** Rewrites a glob as the gateway reads it: "*.{png,csv}" becomes two patterns, and "." becomes `everything`. */
export function patternsOf(given: string, option: string, everything: string): string[] {
  const pattern = taskRelativePath(given, option).replace(/^\.$/, everything);
  const [, before, choices, after] = /^(.*?)\{([^{}]*,[^{}]*)\}(.*)$/s.exec(pattern) ?? [];
  return choices?.split(',').map((choice) => `${before}${choice}${after}`) ?? [pattern];
}

/** Returns undefined for a job with no --after and no --after-any, since no earlier job can change its inputs. */
export function inputNamesOf({ after = [], afterAny = [], ...options }: JobOptions): InputNames | undefined {
  if (after.length + afterAny.length === 0) return undefined;
  return {
    patterns: options.in?.flatMap((path) => patternsOf(path, '--in', '**')),
    each: options.each?.flatMap((path) => patternsOf(path, '--each', '**')),
  };
}

/** Records the inputs that do not exist yet, which is allowed when an earlier job may still write them. */
export class AbsentInputs {
  readonly #absent = new Set<string>();

  constructor(private readonly names: InputNames | undefined) {}

  /** Returns the paths that are to be sent now, with their placeholders filled in by `filledIn`. */
  async present(paths: string[], filledIn = (path: string): string => path): Promise<string[]> {
    const present: string[] = [];
    for (const given of paths) {
      if (!this.names || (await matchesAny(taskRelativePath(filledIn(given), '--in'))))
        present.push(filledIn(given));
      else this.#absent.add(given);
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
    const absent = [...this.#absent].flatMap((path) => patternsOf(path, '--in', '**'));
    return { ...this.names, absent, links: [...links] };
  }
}

async function matchesAny(path: string): Promise<boolean> {
  return existsSync(path) || (isDynamicPattern(path) && (await glob(path)).length > 0);
}
