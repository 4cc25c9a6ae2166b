import { isWithin, PRIORITIES, type Priority, type Wanted } from '@intertie/core';
import { realPathOf } from '../../environments/local-files.ts';
import { absoluteFrom } from './named-paths.ts';
import type { Selection } from './selection.ts';

const MAX_WANTED = 50_000;
/** A glob with more matches than this stands for samples, whose contents name nothing. */
const MAX_READ_MATCHES = 50;
/** A word that is in more of a glob's matches than this is not the name of a sample. */
const MAX_FILES_OF_SAMPLE = 4;

/** Hands wanted paths to a selection, the surest first, so that those get the budget and choose the sites. */
export class WantedQueue {
  /** Words that set this task of an array apart, such as the cells on its line of a sample list. */
  readonly taskWords = new Set<string>();
  readonly #queues: Record<Priority, (Wanted & { isGlob: boolean })[]> = {
    needed: [],
    nearby: [],
    likely: [],
  };
  readonly #seen = new Set<string>();

  constructor(
    readonly selection: Selection,
    readonly workDir: string,
    readonly homeDir: string,
  ) {}

  get hasNeeded(): boolean {
    return this.#queues.needed.length > 0;
  }

  add(wanted: Wanted, isGlob = false): void {
    const key = `${wanted.priority} ${wanted.use} ${wanted.path}`;
    if (this.#seen.has(key) || (this.#seen.size >= MAX_WANTED && wanted.priority !== 'needed')) return;
    this.#seen.add(key);
    this.#queues[wanted.priority].push({ ...wanted, isGlob });
  }

  /** Adds a word of a script, which may be relative to `dir`, start with "~", or be a glob. */
  addWord(word: string, priority: Priority, use: Wanted['use'], dir = this.workDir): void {
    const path = absoluteFrom(dir, word, this.homeDir);
    if (path === undefined) return;
    const real = realPathOf(path);
    // To name the job's own directory, or one above it, says nothing of what the job reads there.
    if (real && isWithin(real, this.workDir)) this.add({ path, priority, use: 'exists' });
    else if (!real && /[*?[]/.test(path)) this.add({ path, priority: 'likely', use }, true);
    else this.add({ path, priority, use });
  }

  /** Empties the queues down to `lowest`. `read` gets the real path of each sent file that may name others. */
  async drain(lowest: Priority, read: (file: string, priority: Priority) => Promise<void>): Promise<void> {
    const queues = PRIORITIES.slice(0, PRIORITIES.indexOf(lowest) + 1).map(
      (priority) => this.#queues[priority],
    );
    for (;;) {
      for (const lead of this.selection.leads.splice(0)) this.add(lead);
      const next = queues.find((queue) => queue.length > 0)?.shift();
      if (!next) return;
      const file = next.isGlob ? await this.#expand(next) : await this.selection.add(next);
      if (file && next.use === 'read') await read(file, next.priority);
    }
  }

  async #expand({ path: glob, use }: Wanted): Promise<undefined> {
    const matches = await this.selection.expand(glob);
    const ofTask = [...this.taskWords].flatMap((word) => {
      const named = matches.filter((path) => holdsWord(path, word));
      return named.length <= MAX_FILES_OF_SAMPLE ? named : [];
    });
    for (const path of ofTask) this.add({ path, priority: 'needed', use });
    const isMany = matches.length > MAX_READ_MATCHES && use === 'read';
    for (const path of matches) this.add({ path, priority: 'likely', use: isMany ? 'search' : use });
  }
}

/** "S1" is a word of "raw/S1_R2.fq", but not of "raw/S10_R2.fq". */
function holdsWord(path: string, word: string): boolean {
  const at = path.lastIndexOf(word);
  return at > 0 && !/[A-Za-z\d]/.test(path.charAt(at - 1) + path.charAt(at + word.length));
}
