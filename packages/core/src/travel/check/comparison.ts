import type { PathRules } from '../rules/path-rules.ts';
import { childPath } from '../snapshot/listing.ts';
import type { Snapshot, SnapshotEntry } from '../snapshot/snapshot.ts';
import { slurmUseOf } from '../submission/slurm-use.ts';
import type { Context } from './context.ts';
import type { HomeEntry, HomeFiles } from './home-files.ts';
import { nameOf, parentOf, type WalkEnd, walk } from './paths.ts';

const OWNER_MAY = { read: 0o400, execute: 0o100 } as const;
const DEFAULT_LOG = /^slurm-\d+(_\d+)?\.out$/;
const withoutNumbers = (path: string): string => path.replaceAll(/\d+/g, '0');

/** Where a path leads at home. If there is no entry, `last` is the first part of it that is missing. */
export function lookAtHome(
  home: HomeFiles,
  path: string,
  followsLink: boolean,
): WalkEnd & { entry?: HomeEntry } {
  const end = walk(path, followsLink, (step, isLast) => {
    const entry = home.entryAt(step);
    if (entry?.link !== undefined) return { link: entry.link };
    return entry && (isLast || entry.type === 'directory') ? 'on' : 'end';
  });
  return { ...end, entry: end.last === end.path ? home.entryAt(end.path) : undefined };
}

/** Compares what a copy was shown with what home shows now, and notes each difference as a fault. */
export class Comparison {
  readonly #snapshot: Snapshot;
  readonly #home: HomeFiles;
  readonly #rules: PathRules;
  readonly #compared = new Set<string>();
  readonly #read = new Set<string>();

  constructor(private readonly context: Context) {
    this.#snapshot = context.copy.snapshot;
    this.#home = context.home;
    this.#rules = context.rules;
  }

  /** A directory's size and times are left out, since every job that runs in it changes them. */
  entry(path: string, shown: SnapshotEntry): void {
    if (this.#compared.has(path)) return;
    this.#compared.add(path);
    const { places, preconditions, findings } = this.context;
    const now = this.#home.entryAt(path);
    if (shown.type === 'directory') {
      if (now?.type !== 'directory' || ((now.mode ^ shown.mode) & 0o777) !== 0) this.changed(path);
    } else {
      if (now?.version !== shown.version) this.changed(path);
      preconditions.prefer(
        { kind: 'unchanged', path, version: shown.version },
        !places.isInWritableMount(path),
      );
    }
    // The copy owns all its files, so the owner's bits decided what it could do.
    if (!now || now.isUsers || now.type === 'link') return;
    const needed = now.type === 'directory' ? (['execute'] as const) : (['read', 'execute'] as const);
    if (needed.some((what) => this.#home.permits(path, what) !== ((shown.mode & OWNER_MAY[what]) !== 0)))
      findings.add('withheld', { kind: 'other-rights', subject: path });
  }

  /** The bytes of a file must have been sent, and so must everything in a directory that was moved. */
  content(path: string, shown: SnapshotEntry): void {
    this.entry(path, shown);
    if (shown.type === 'link' || this.#read.has(path)) return;
    this.#read.add(path);
    if (shown.type === 'directory') {
      this.names(path, shown);
      for (const [child, entry] of this.childrenOf(path)) this.content(child, entry);
    } else this.#demandComplete(path, shown);
  }

  get readPaths(): ReadonlySet<string> {
    return this.#read;
  }

  /** `shown` is absent for a directory that the copy made, and that another job may have made too. */
  listing(path: string, shown?: SnapshotEntry): void {
    if (shown && !this.#demandComplete(path, shown)) return;
    const differing = this.#differences(path, shown).filter((child) => !this.#isNoise(child));
    const isFromOtherJob = (child: string): boolean =>
      this.#home.isFromOtherJob(child) || (!this.#home.entryAt(child) && this.#home.isFromOtherJob(path));
    if (!differing.every(isFromOtherJob))
      this.context.findings.add('changed', { kind: 'listing-changed', subject: path });
  }

  /** A directory that is moved or removed takes other jobs' files along, so here only caches may differ. */
  names(path: string, shown: SnapshotEntry): void {
    if (!this.#demandComplete(path, shown)) return;
    const differing = this.#differences(path, shown).find((child) => !this.context.places.isCache(child));
    if (differing !== undefined) this.changed(differing);
  }

  /** What the copy was shown in a directory, apart from caches. */
  childrenOf(path: string): [string, SnapshotEntry][] {
    return this.#snapshot.namesIn(path).flatMap((name): [string, SnapshotEntry][] => {
      const child = childPath(path, name);
      const entry = this.#snapshot.entryAt(child);
      return entry && !this.context.places.isCache(child) ? [[child, entry]] : [];
    });
  }

  /** Home has something at a path where the copy had nothing. */
  unexpected(path: string): void {
    if (this.isNew(path)) {
      this.context.findings.missed.add(path);
      this.context.findings.add('changed', { kind: 'appeared', subject: path });
    } else this.miss(path);
  }

  /** Whether the snapshot proves that home had nothing at the path then. */
  isNew(path: string): boolean {
    if (path === '/' || this.#snapshot.entryAt(path) || this.#rules.isOwn(path)) return false;
    const parent = this.#snapshot.entryAt(parentOf(path));
    return parent ? parent.isComplete : this.isNew(parentOf(path));
  }

  /** The copy needed something that home has, and did not get it. */
  miss(path: string, shown?: SnapshotEntry): void {
    const { findings, places } = this.context;
    const reason = shown?.withheld
      ? { kind: shown.withheld, subject: path }
      : this.#rules.whyNotSent(path, this.#snapshot.sites);
    const sendable = reason ? this.#sendableBeneath(path) : [path];
    const slurmUse = slurmUseOf([{ kind: 'executed', path, followsLink: true }]);
    for (const each of sendable) findings.missed.add(each);
    if (!reason || sendable.length > 0) findings.add('unsent', { kind: 'not-sent', subject: path });
    else if (slurmUse) findings.add('scheduler', slurmUse);
    else if (reason.kind === 'not-allowed' && places.sourceOf(path) === 'system')
      findings.add('other-system', { kind: 'system-file', subject: path });
    else findings.add('withheld', reason);
  }

  changed(path: string): void {
    this.context.findings.add('changed', { kind: 'input-changed', subject: path });
  }

  #demandComplete(path: string, shown: SnapshotEntry): boolean {
    if (shown.isComplete) this.context.findings.used.add(path);
    else this.miss(path, shown);
    return shown.isComplete;
  }

  /** A program that cannot enter /scratch never tells which directory in it was meant. */
  #sendableBeneath(path: string): string[] {
    const { allowed, exported } = this.#rules.rules;
    if (this.#snapshot.entryAt(path) || this.context.places.isMountParent(path)) return [];
    return [...allowed.map((each) => each.path), ...exported].filter((top) => top.startsWith(`${path}/`));
  }

  /** The paths in a directory that only one side has, or that are of another type. */
  #differences(path: string, shown?: SnapshotEntry): string[] {
    const now = this.#home.listingOf(path);
    if (!now) return shown ? [path] : [];
    const names = new Set([...now.keys(), ...(shown ? this.#snapshot.namesIn(path) : [])]);
    this.context.spend(path.length * names.size);
    return [...names]
      .map((name) => childPath(path, name))
      .filter((child) => now.get(nameOf(child)) !== this.#snapshot.entryAt(child)?.type);
  }

  /** Slurm makes the logs of other jobs, and of this job's other tasks, whenever it starts them. */
  #isNoise(path: string): boolean {
    const { places, copy } = this.context;
    const isLog =
      DEFAULT_LOG.test(nameOf(path)) ||
      [copy.logs.stdout, copy.logs.stderr].some((log) => withoutNumbers(log) === withoutNumbers(path));
    return isLog || places.isCache(path) || this.#rules.isOwn(path);
  }
}
