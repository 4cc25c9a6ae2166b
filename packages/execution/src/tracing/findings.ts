import { type Access, LIMITS, SANDBOX_DIRS, type SideEffect, type Trace } from '@intertie/protocol';
import { notUnderstood, TraceError } from './strace-text.ts';

export type TracedCalls = Pick<Trace, 'accesses' | 'sideEffects' | 'incomplete'>;

/** This leaves half of a trace's bytes for the files that the task wrote. */
const MAX_PATH_BYTES = LIMITS.manifestBytes / 2;
const LONGEST_PATH = 4096;

/** Collects a task's accesses and side effects, each once, within the limits of a trace. */
export class Findings {
  readonly calls: TracedCalls = { accesses: [], sideEffects: [], incomplete: false };
  /** For each path, a bit for each manner in which it has been used. A number has room for 32. */
  readonly #seen = new Map<string, number>();
  readonly #bits = new Map<string, number>();
  #pathBytes = 0;

  access(kind: Access['kind'], path: string, followsLink = false): void {
    this.#add({ kind, path, followsLink });
  }

  renamedTo(path: string): void {
    this.#add({ kind: 'written', path, followsLink: false, byRename: true });
  }

  #add(access: Access): void {
    const { kind, path, followsLink, byRename } = access;
    if (`${path}/`.startsWith(`${SANDBOX_DIRS.own}/`)) return;
    const manner = `${kind} ${followsLink} ${byRename}`;
    const [seen, bit] = [this.#seen.get(path) ?? 0, this.#bits.get(manner) ?? 1 << this.#bits.size];
    this.#bits.set(manner, bit);
    if (seen & bit) return;
    if (path.includes('\0')) notUnderstood(path);
    const { accesses } = this.calls;
    this.#pathBytes += Buffer.byteLength(path);
    if (
      accesses.length >= LIMITS.accessesPerTrace ||
      this.#pathBytes > MAX_PATH_BYTES ||
      path.length > LONGEST_PATH
    )
      throw new TraceError('the task used more paths, or longer ones, than a trace can hold');
    this.#seen.set(path, seen | bit);
    accesses.push(path ? access : { ...access, path: '/' });
  }

  /** The first few may all be harmless, so a trace with no room for another is incomplete. */
  sideEffect(kind: SideEffect['kind'], text: string): void {
    const { sideEffects } = this.calls;
    const subject = text.slice(0, LIMITS.detailChars);
    if (sideEffects.some((each) => each.kind === kind && each.subject === subject)) return;
    if (sideEffects.length < LIMITS.sideEffectsPerTrace) sideEffects.push({ kind, subject });
    else this.calls.incomplete = true;
  }
}
