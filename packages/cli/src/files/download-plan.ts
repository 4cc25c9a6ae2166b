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
export interface Producer {
  /** The module is set only when several modules are fetched together. */
  module?: string;
  index: number;
}

export type Planned = FileEntry & Producer;
export type PlannedFile = Planned & { content: Blob };

export interface Conflict {
  path: string;
  tasks: [number, number];
  /** The modules of the two tasks, in a modular job. */
  modules?: [string, string];
}

/** Decides where each output goes. If two tasks wrote different files at one path, neither is fetched. */
export class DownloadPlan {
  readonly #byPath = new Map<string, Planned>();
  readonly #conflicts = new Map<string, Conflict>();

  constructor(private readonly perTask: boolean) {}

  /** `after` names the modules whose outputs this task had as inputs. The task's version of a file replaces theirs. */
  add({ index, files }: TaskOutputs, module?: string, after: readonly string[] = []): void {
    for (const file of files) {
      const problem = pathProblem(file.path) ?? (file.link && linkProblem(file.path, file.link));
      if (problem)
        throw new UserError(
          `The output ${JSON.stringify(file.path)} ${problem}, and is refused. Tell the administrator.`,
        );
      const path = this.perTask ? `${module ? `${module}/` : ''}${index}/${file.path}` : file.path;
      for (const parent of parentsOf(path))
        this.#addEntry({ module, index, path: parent, executable: false }, after);
      this.#addEntry({ ...file, module, index, path }, after);
    }
  }

  get conflicts(): Conflict[] {
    return [...this.#conflicts.values()];
  }

  /** Every directory comes before what it holds. */
  get entries(): Planned[] {
    const isInConflict = (path: string): boolean =>
      withParents(path).some((part) => this.#conflicts.has(part));
    return [...this.#byPath.values()].filter(({ path }) => !isInConflict(path));
  }

  #addEntry(entry: Planned, after: readonly string[]): void {
    const { path, module, index, mtimeUs = Number.POSITIVE_INFINITY } = entry;
    const first = this.#byPath.get(path);
    const isNewVersion = first?.module !== undefined && after.includes(first.module) && !isDirectory(first);
    if (!first || isNewVersion) this.#byPath.set(path, entry);
    else if (haveSameContent(first, entry)) {
      // The oldest time is kept, so that anything that a task made from this file stays newer than it.
      if (mtimeUs < (first.mtimeUs ?? Number.POSITIVE_INFINITY)) this.#byPath.set(path, entry);
    } else if (!this.#conflicts.has(path)) {
      const modules: Conflict['modules'] = first.module && module ? [first.module, module] : undefined;
      this.#conflicts.set(path, { path, tasks: [first.index, index], modules });
    }
  }
}
