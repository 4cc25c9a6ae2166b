import type { SnapshotEntry } from '../snapshot/snapshot.ts';
import { type Comparison, lookAtHome } from './comparison.ts';
import type { Context } from './context.ts';
import { parentOf } from './paths.ts';
import type { Change } from './verdict.ts';

const STICKY = 0o1000;
/** A later result could put a link in the place of that name, and ".." would then lead elsewhere. */
const UP_AFTER_NAME = /(^|\/)(?!\.\.?\/)[^/]+\/(\.?\/)*\.\.(\/|$)/;
/** The rules know these by name. Only the snapshot knows their second names. */
const KEPT_BACK = ['excluded', 'never-leaves', 'credential'];

/** Demands that home would have allowed each of a copy's writes, and that a delivery has the same effect. */
export class Writes {
  readonly #removed = new Set<string>();

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
  ) {}

  /** The copy made an entry where it had none. Returns whether another job has made a directory there since. */
  create(path: string): boolean {
    const { home, places } = this.context;
    const { last, path: real, entry } = lookAtHome(home, path, false);
    if (!entry) this.#demandWritable(parentOf(last), path);
    else if (entry.type === 'directory' && real === path && this.comparison.isNew(path)) return true;
    else this.comparison.unexpected(real);
    if (!entry && !places.isCheckable(real))
      this.context.findings.add('other-system', { kind: 'cannot-check', subject: real });
    return false;
  }

  /** The copy removed a given entry, with all that was beneath it. */
  remove(path: string, shown: SnapshotEntry): void {
    if (this.#removed.has(path)) return;
    this.#removed.add(path);
    this.#demandRemovable(path);
    this.#demandInside(path);
    this.#demandDeliverable(path, shown);
    if (shown.type !== 'directory') return;
    this.comparison.names(path, shown);
    const names = [...(this.context.home.listingOf(path)?.keys() ?? [])];
    this.context.preconditions.require({ kind: 'names', path, names });
    for (const [child, entry] of this.comparison.childrenOf(path)) this.remove(child, entry);
  }

  /** At home `mv`, `sed -i` and `cp -p` keep an entry's ACL and group, but a delivery makes a new entry. Call this last. */
  demandRightsKept(changes: Change[]): void {
    const { home, copy, findings } = this.context;
    // A file with the size and the time of one that was read is taken for its duplicate.
    const dirsOfDuplicates = new Map<string, Set<string>>();
    for (const change of changes) {
      if (change.kind !== 'file') continue;
      const key = `${change.content.bytes} ${change.mtimeUs}`;
      const dir = parentOf(lookAtHome(home, change.path, false).last);
      dirsOfDuplicates.set(key, (dirsOfDuplicates.get(key) ?? new Set<string>()).add(dir));
    }
    const entries = [...this.comparison.readPaths].flatMap((path) => {
      const shown = copy.snapshot.entryAt(path);
      const dirs = [...(dirsOfDuplicates.get(`${shown?.bytes} ${shown?.mtimeUs}`) ?? [])];
      if (this.#removed.has(path)) dirs.push(parentOf(path));
      this.context.spend(dirs.length * path.length);
      return dirs.map((dir) => ({ path, dir }));
    });
    const subject = home.firstWithOwnRights(entries);
    if (subject !== undefined) findings.add('write', { kind: 'own-rights', subject });
  }

  /** The copy wrote a given file anew. Home would have kept its inode, and a delivery does not. */
  overwrite(path: string, shown: SnapshotEntry): void {
    this.#demandRemovable(path);
    this.#demandWritable(path, path);
    this.change(path, shown);
  }

  /** The copy changed a given entry that stays. */
  change(path: string, shown: SnapshotEntry): void {
    const { home, findings } = this.context;
    this.#demandDeliverable(path, shown);
    const entry = home.entryAt(path);
    if (entry?.isUsers === false) findings.add('write', { kind: 'other-owner', subject: path });
    if (entry?.hasOtherNames) findings.add('write', { kind: 'hard-linked', subject: path });
  }

  /** The copy gave a given file another name. Linux lets only its owner do that, as most sites have set it. */
  link(path: string, shown: SnapshotEntry): void {
    this.#demandDeliverable(path, shown);
    if (this.context.home.entryAt(path)?.isUsers === false) this.#refuse(path);
  }

  /** The copy left a symbolic link. */
  makeLink(path: string, target: string): void {
    const { home, rules, copy, findings, spend } = this.context;
    this.#demandInside(path);
    const way = target.startsWith('/') ? target : `${parentOf(path)}/${target}`;
    spend(way.length * way.split('/').length);
    if (
      UP_AFTER_NAME.test(target) ||
      !rules.mayBeLinkedTo(lookAtHome(home, way, true).path, copy.snapshot.sites)
    )
      findings.add('write', { kind: 'link-leads-out', subject: path });
  }

  /** Whether home would let the user change the entry at the path, or make one there. */
  isPermitted(path: string): boolean {
    const { last, entry } = lookAtHome(this.context.home, path, false);
    return this.context.home.permits(entry ? last : parentOf(last), 'write');
  }

  demandPermitted(path: string): void {
    if (!this.isPermitted(path)) this.#refuse(path);
  }

  /** The rules must let a partner's result change this path. */
  demandAllowed(path: string): void {
    const { rules, copy, places, findings, spend } = this.context;
    spend(path.length * path.split('/').length);
    const kind = [path, parentOf(path)]
      .map((each) => copy.snapshot.entryAt(each)?.withheld)
      .find((withheld) => withheld && KEPT_BACK.includes(withheld));
    const reason = rules.whyNotWritten(path, copy.snapshot.sites) ?? (kind && { kind, subject: path });
    if (reason) findings.add('write', reason);
    else if (!places.isInWritableMount(path)) findings.add('bad-trace', { kind: 'bad-trace', subject: path });
  }

  /** An allowed directory must stay where it is. A link in its place would allow whatever that leads to. */
  #demandInside(path: string): void {
    if (this.context.rules.rules.allowed.some((each) => each.path === path))
      this.context.findings.add('write', { kind: 'writes-not-allowed', subject: parentOf(path) });
  }

  #demandDeliverable(path: string, shown: SnapshotEntry): void {
    const { preconditions, findings } = this.context;
    this.demandAllowed(path);
    this.comparison.entry(path, shown);
    if (shown.withheld && shown.type === 'file')
      findings.add('write', { kind: shown.withheld, subject: path });
    preconditions.require(
      shown.type === 'directory'
        ? { kind: 'directory', path }
        : { kind: 'unchanged', path, version: shown.version },
    );
  }

  #demandRemovable(path: string): void {
    const { home } = this.context;
    const [parent, entry] = [parentOf(path), path].map((each) => home.entryAt(each));
    if (!parent || !entry) return;
    this.#demandWritable(parentOf(path), path);
    if ((parent.mode & STICKY) !== 0 && !parent.isUsers && !entry.isUsers) this.#refuse(path);
  }

  #demandWritable(path: string, subject: string): void {
    const { home } = this.context;
    if (home.entryAt(path) && !home.permits(path, 'write')) this.#refuse(subject);
  }

  #refuse(subject: string): void {
    this.context.findings.add('write', { kind: 'home-refuses', subject });
  }
}
