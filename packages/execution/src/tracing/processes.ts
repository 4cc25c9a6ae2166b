// Follows each process's working directory, which strace prints only for some calls, and only from version 5.15.
//
// A line begins with the host's id of its process, but clone returns the sandbox's, so the log does not say whose
// child a new process is. It is the child of one of the clones that are still unaccounted for. Nearly always these
// agree on the directory. Where they do not, the process has several possible ones until a call shows which is right.
import type { Place } from './file-tree.ts';
import { TraceError } from './strace-text.ts';

/** Threads have one of these between them. */
interface WorkingDirectory {
  possible: Place[];
  /** It is not known whether this and some other one are the same. */
  mayBeShared: boolean;
}

export interface Process {
  /** False for bubblewrap, the command script, and what they start for themselves. */
  isTask: boolean;
  directory: WorkingDirectory;
  /** The files that it was seen to open, by descriptor. */
  descriptors: Map<number, Place>;
}

/** What the children of the unaccounted clones may have inherited. */
class Inheritance {
  readonly copied = new Set<Place>();
  readonly shared = new Set<WorkingDirectory>();
  hasFork = false;
  hasTask = false;
  descriptors: Map<number, Place> | undefined;
}

export class Processes {
  readonly #live = new Map<number, Process>();
  #inheritance = new Inheritance();
  /** The first process is nobody's child. */
  #unaccounted = 1;

  of(pid: number): Process {
    const process = this.#live.get(pid) ?? this.#child();
    this.#live.set(pid, process);
    return process;
  }

  ended(pid: number): void {
    this.#live.delete(pid);
  }

  /** Call when a clone begins, since its child may show up before it returns. `call` is its text so far. */
  cloning(parent: Process, call: string): void {
    const inheritance = this.#inheritance;
    const { copied, shared } = inheritance;
    const descriptors = call.includes('CLONE_FILES') ? parent.descriptors : new Map(parent.descriptors);
    inheritance.descriptors = this.#unaccounted++ === 0 ? descriptors : undefined;
    inheritance.hasTask ||= parent.isTask;
    if (call.includes('CLONE_FS')) shared.add(parent.directory);
    else {
      inheritance.hasFork = true;
      for (const place of parent.directory.possible) copied.add(place);
    }
  }

  cloneFailed(): void {
    this.#account();
  }

  changeDirectory({ directory }: Process, possible: Place[]): void {
    directory.possible = possible;
    if (!directory.mayBeShared) return;
    for (const { directory: other } of this.#live.values())
      if (other.mayBeShared) other.possible = [...new Set([...other.possible, ...possible])];
  }

  /** A program starts with no other thread. */
  executed(process: Process): void {
    process.directory = { possible: process.directory.possible, mayBeShared: false };
  }

  #child(): Process {
    const { copied, shared, hasFork, hasTask, descriptors = new Map() } = this.#inheritance;
    this.#account();
    const [only, ...others] = shared;
    if (only && others.length === 0 && !hasFork) return { isTask: hasTask, directory: only, descriptors };
    for (const directory of shared) directory.mayBeShared = true;
    const possible = [...new Set([...copied, ...[...shared].flatMap((directory) => directory.possible)])];
    return { isTask: hasTask, directory: { possible, mayBeShared: shared.size > 0 }, descriptors };
  }

  #account(): void {
    if (--this.#unaccounted < 0) throw new TraceError('a process appeared that no other had started');
    if (this.#unaccounted === 0) this.#inheritance = new Inheritance();
  }
}
