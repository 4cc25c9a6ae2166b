import { type Access, LIMITS, SANDBOX_DIRS, type SideEffect, type Trace } from '@intertie/protocol';
import { TraceError } from './strace-text.ts';

export type TracedCalls = Pick<Trace, 'accesses' | 'sideEffects' | 'incomplete'>;

/** This leaves half of a trace's bytes for the files that the task wrote. */
const MAX_PATH_BYTES = LIMITS.manifestBytes / 2;
const LONGEST_PATH = 4096;

/** Collects a task's accesses and side effects, each once, within the limits of a trace. */
export class Findings {
  readonly calls: TracedCalls = { accesses: [], sideEffects: [], incomplete: false };
  /** For each path, a bit for each kind of access that it has had, with and without following a link. */
  readonly #seen = new Map<string, number>();
  readonly #bits = new Map<Access['kind'], number>();
  #pathBytes = 0;

  access(kind: Access['kind'], path: string, followsLink = false): void {
    if (`${path}/`.startsWith(`${SANDBOX_DIRS.own}/`)) return;
    if (!this.#bits.has(kind)) this.#bits.set(kind, 1 << (2 * this.#bits.size));
    const [seen, bit] = [this.#seen.get(path) ?? 0, (this.#bits.get(kind) ?? 0) << Number(followsLink)];
    if (seen & bit) return;
    const { accesses } = this.calls;
    this.#pathBytes += Buffer.byteLength(path);
    if (
      accesses.length >= LIMITS.accessesPerTrace ||
      this.#pathBytes > MAX_PATH_BYTES ||
      path.length > LONGEST_PATH
    )
      throw new TraceError('the task used more paths, or longer ones, than a trace can hold');
    this.#seen.set(path, seen | bit);
    accesses.push({ kind, path: path || '/', followsLink });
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
