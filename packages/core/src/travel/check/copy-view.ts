import { isWithin } from '../rules/path-rules.ts';
import type { SnapshotEntry } from '../snapshot/snapshot.ts';
import type { Comparison } from './comparison.ts';
import type { Context } from './context.ts';
import { type Step, walk } from './paths.ts';

/** What a path led to in the copy. */
export type Target = { path: string } & (
  | { kind: 'given'; shown: SnapshotEntry }
  /** The copy made it where it had been given nothing. */
  | { kind: 'made' }
  /** The copy has replaced or removed what it was given there, or a directory above that. */
  | { kind: 'replaced' }
  /** `gap` is the first part of the path that the copy did not have. */
  | { kind: 'absent'; gap: string }
  /** The way ended early, at a file or in a loop of links, and it would at home too. */
  | { kind: 'blocked' }
  | { kind: 'made-up' }
  | { kind: 'system' }
  | { kind: 'kernel' }
  | { kind: 'log' }
  /** A cache, or a file that is not home's. */
  | { kind: 'exempt' }
);

/** These links lead to a process's own directories, which nothing at home can resolve. */
const PROCESS_LINK = /^\/(proc\/.+\/(cwd|root|fd\/\d+)|dev\/fd\/\d+)$/;

/** The copy's file system at one point of its trace. */
export class CopyView {
  readonly made = new Set<string>();
  readonly replaced = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
  ) {}

  /** Resolves a path as the copy's kernel did, and demands that home would show the same at each step. */
  resolve(spelled: string, followsLink: boolean): Target {
    let replacedDir: string | undefined;
    const isReplaced = (path: string): boolean => {
      if (replacedDir !== undefined && isWithin(replacedDir, path)) return true;
      replacedDir = this.replaced.has(path) ? path : undefined;
      return replacedDir !== undefined;
    };
    const { last, path } = walk(spelled, followsLink, (step, isLast) => {
      this.context.spend(step.length);
      return isReplaced(step) ? 'on' : this.#step(step, isLast);
    });
    const { places, copy } = this.context;
    if (places.isLog(path)) return { kind: 'log', path };
    if (isReplaced(last)) return { kind: 'replaced', path };
    const source = places.sourceOf(last);
    if (source === 'own' || places.isCache(path)) return { kind: 'exempt', path };
    if (source === 'kernel' || source === 'system') return { kind: source, path };
    const shown = source === 'snapshot' ? copy.snapshot.entryAt(last) : undefined;
    if (shown) return last === path ? { kind: 'given', path, shown } : { kind: 'blocked', path };
    if (this.made.has(last)) return { kind: 'made', path };
    const isMadeUp = places.isMountParent(last) || places.isMadeUp(last);
    return isMadeUp ? { kind: 'made-up', path } : { kind: 'absent', path, gap: last };
  }

  #step(path: string, isLast: boolean): Step {
    const { places, copy, home, findings } = this.context;
    switch (places.sourceOf(path)) {
      case 'own':
        return 'on';
      case 'kernel':
        if (!isLast && PROCESS_LINK.test(path))
          findings.add('side-effect', { kind: 'untraceable', subject: path });
        return 'on';
      case 'system': {
        // The copy's system is home's, so home's links say where it went.
        const entry = home.entryAt(path);
        if (entry?.link !== undefined) return { link: entry.link };
        return entry || places.isMountParent(path) || places.isMadeUp(path) ? 'on' : 'end';
      }
      case 'snapshot': {
        const shown = copy.snapshot.entryAt(path);
        if (!shown) break;
        if (!places.isCache(path) && !places.isLog(path)) this.comparison.entry(path, shown);
        if (shown.link !== undefined) return { link: shown.link };
        return isLast || shown.type === 'directory' ? 'on' : 'end';
      }
    }
    if (places.isMountParent(path)) {
      if (home.entryAt(path)?.type !== 'directory') this.comparison.changed(path);
      return 'on';
    }
    return this.made.has(path) || places.isMadeUp(path) ? 'on' : 'end';
  }
}
