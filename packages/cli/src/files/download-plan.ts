import type { FileEntry, TaskOutputs } from '@intertie/api';
import { UserError } from '@intertie/common';
import {
  type Blob,
  haveSameContent,
  isDirectory,
  linkProblem,
  parentsOf,
  pathProblem,
  withParents,
} from '@intertie/protocol';

/** The task that made a file. */
interface Producer {
  /** Where several are fetched together. */
  module?: string;
  index: number;
}

export type Planned = FileEntry & Producer;

export interface Conflict {
  path: string;
  tasks: [number, number];
  /** Those of the two tasks, in a modular job. */
  modules?: [string, string];
}

/** Where each output goes. A path that two tasks disagree on goes nowhere: neither copy is the right one. */
export class DownloadPlan {
  readonly #byPath = new Map<string, Planned>();
  readonly #conflicts = new Map<string, Conflict>();

  constructor(private readonly perTask: boolean) {}

  /** `after` names the modules whose outputs the task had as inputs. Its version of such a file replaces theirs. */
  add({ index, files }: TaskOutputs, module?: string, after: readonly string[] = []): void {
    for (const file of files) {
      const problem = pathProblem(file.path) ?? (file.link && linkProblem(file.path, file.link));
      if (problem)
        throw new UserError(
          `The output ${JSON.stringify(file.path)} ${problem}, and is refused. Tell the administrator.`,
        );
      const path = this.perTask ? `${module ? `${module}/` : ''}${index}/${file.path}` : file.path;
      for (const parent of parentsOf(path))
        this.#claim({ module, index, path: parent, executable: false }, after);
      this.#claim({ ...file, module, index, path }, after);
    }
  }

  get conflicts(): Conflict[] {
    return [...this.#conflicts.values()];
  }

  /** Every directory comes before what it holds. */
  get entries(): Planned[] {
    const isContested = (path: string): boolean =>
      withParents(path).some((part) => this.#conflicts.has(part));
    return [...this.#byPath.values()].filter(({ path }) => !isContested(path));
  }

  #claim(entry: Planned, after: readonly string[]): void {
    const { path, module, index, mtimeUs = Number.POSITIVE_INFINITY } = entry;
    const first = this.#byPath.get(path);
    const isNewVersion = first?.module !== undefined && after.includes(first.module) && !isDirectory(first);
    if (!first || isNewVersion) this.#byPath.set(path, entry);
    else if (haveSameContent(first, entry)) {
      // The oldest time stands, so that whatever any task made from the file is newer than it.
      if (mtimeUs < (first.mtimeUs ?? Number.POSITIVE_INFINITY)) this.#byPath.set(path, entry);
    } else if (!this.#conflicts.has(path)) {
      const modules: Conflict['modules'] = first.module && module ? [first.module, module] : undefined;
      this.#conflicts.set(path, { path, tasks: [first.index, index], modules });
    }
  }
}

export type PlannedFile = Planned & { content: Blob };
