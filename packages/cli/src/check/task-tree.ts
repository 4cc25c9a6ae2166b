import { posix } from 'node:path';
import { parentsOf, withParents } from '@intertie/protocol';
import { entriesOf, type JobInputs } from '../job/inputs.ts';
import type { JobPlan } from '../job/plan.ts';
import { UNKNOWN } from './scope.ts';
import { START_DIR } from './trace.ts';

const GLOB_OR_BRACES = /[*?[]|\{(?!index\})/;

/** Tracks every path that may exist in any task's directory as the script proceeds. */
export class TaskTree {
  readonly #paths = new Set<string>();
  /** The same paths with their numbers blanked, so that data/{index}.txt matches data/7.txt. */
  readonly #numberless = new Set<string>();
  /** Nothing is known of what lies beneath a link. */
  readonly #links = new Set<string>();
  #hasIndexes = false;
  #mayHoldAnything: boolean;

  constructor({ request }: JobPlan, inputs: JobInputs) {
    // An earlier job may write what this one reads.
    this.#mayHoldAnything = Boolean(
      request.after?.length || request.afterAny?.length || request.fromJobs?.length,
    );
    for (const { path, kind } of entriesOf(inputs)) {
      this.#addPath(path);
      if (kind === 'link') this.#links.add(path);
    }
    // The directories of an --out are made before the task starts.
    for (const pattern of request.outputs ?? []) this.#addPath(pattern);
  }

  add(absolute: string): void {
    if (absolute.includes(UNKNOWN) || GLOB_OR_BRACES.test(absolute)) this.#mayHoldAnything = true;
    else if (absolute.startsWith(`${START_DIR}/`)) this.#addPath(posix.relative(START_DIR, absolute));
  }

  /** Returns the path relative to the task's directory if no task can have it, and otherwise undefined. */
  lacks(absolute: string): string | undefined {
    if (this.#mayHoldAnything || !absolute.startsWith(`${START_DIR}/`)) return undefined;
    const path = posix.relative(START_DIR, absolute);
    if (path === '' || GLOB_OR_BRACES.test(path) || parentsOf(path).some((parent) => this.#links.has(parent)))
      return undefined;
    const isThere =
      path.includes('{index}') || this.#hasIndexes
        ? this.#numberless.has(withoutNumbers(path))
        : this.#paths.has(path);
    return isThere ? undefined : path;
  }

  hasNameStarting(absolute: string): boolean {
    const start = withoutNumbers(posix.relative(START_DIR, absolute)).replace(/\.\w*$/, '');
    return !absolute.startsWith(START_DIR) || [...this.#numberless].some((path) => path.startsWith(start));
  }

  #addPath(path: string): void {
    this.#hasIndexes ||= path.includes('{index}');
    for (const each of withParents(path)) {
      this.#paths.add(each);
      this.#numberless.add(withoutNumbers(each));
    }
  }
}

function withoutNumbers(path: string): string {
  return path.replace(/(\{index\}|\d)+/g, '0');
}
