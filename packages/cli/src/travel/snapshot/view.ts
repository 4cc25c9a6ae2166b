import {
  type Budget,
  childPath,
  commonSites,
  type Entries,
  includesSites,
  type Priority,
  type Sites,
  type SnapshotEntry,
  splitPath,
} from '@intertie/core';
import type { HomeReader } from './home-reader.ts';

/** What a copy is shown of home, apart from the contents of software. All its paths are real. */
export class View {
  /** The entries that are shown in each directory. */
  readonly directories = new Map<string, Entries>();
  /** The only sites that may receive all that is shown. */
  sites: Sites;
  readonly #listed = new Set<string>();

  constructor(
    readonly reader: HomeReader,
    readonly budgets: Record<Priority, Budget>,
  ) {}

  entryAt(path: string): SnapshotEntry | undefined {
    const [dir, name] = splitPath(path);
    return this.directories.get(dir)?.get(name);
  }

  /** Whether what lies at the path may join the snapshot. Only what is needed may cost it a site. */
  admit(path: string, priority: Priority): boolean {
    const { rules } = this.reader;
    if (rules.whyNotSent(path, this.sites)) return false;
    const sites = rules.sitesOf(path);
    if (priority !== 'needed') return includesSites(sites, this.sites);
    this.sites = commonSites(this.sites, sites);
    return true;
  }

  /** Shows the entry, and the directories above it. The caller must have the right to give away their names. */
  async show(path: string): Promise<SnapshotEntry | undefined> {
    const [dir, name] = splitPath(path);
    const known = this.entryAt(path);
    // A directory that has been listed stays as it was then.
    if (known || this.#listed.has(dir)) return known;
    const entry = await this.reader.entryAt(path);
    if (!entry) return undefined;
    const parent = dir === '/' ? undefined : await this.show(dir);
    if (dir !== '/' && (parent?.type !== 'directory' || parent.withheld === 'not-public')) return undefined;
    this.#entriesIn(dir).set(name, entry);
    return entry;
  }

  /** Shows all of a directory's entries, if the rules and the budget permit that. Returns those that are shown. */
  async list(dir: string, priority: Priority): Promise<Entries> {
    if (!this.#listed.has(dir) && this.admit(dir, priority)) await this.#list(dir, priority);
    return this.directories.get(dir) ?? new Map();
  }

  /** Whether the file's bytes are part of the snapshot, which they become if the rules and the budget permit it. */
  send(path: string, entry: SnapshotEntry, priority: Priority): boolean {
    if (entry.type !== 'file' || entry.withheld) return false;
    if (entry.isComplete) return true;
    const budget = this.budgets[priority];
    if (entry.bytes > budget.bytes || !this.admit(path, priority)) return false;
    budget.bytes -= entry.bytes;
    entry.isComplete = true;
    return true;
  }

  /** Takes a file's bytes back out. */
  unsend(path: string): void {
    const entry = this.entryAt(path);
    if (entry?.type === 'file') entry.isComplete = false;
  }

  async #list(dir: string, priority: Priority): Promise<void> {
    const [entry, budget] = [await this.show(dir), this.budgets[priority]];
    if (entry?.type !== 'directory' || entry.withheld || budget.entries === 0) return;
    const { entries, withheld } = await this.reader.list(dir, budget.entries);
    // A guess has a small budget, and the next snapshot may list what this one could not.
    if (withheld !== 'too-many-entries' || priority === 'needed') entry.withheld = withheld;
    if (withheld && withheld !== 'odd-entry') return;
    budget.entries -= entries.size;
    entry.isComplete = !withheld;
    this.#listed.add(dir);
    const shown = this.#entriesIn(dir);
    for (const [name, child] of entries) {
      if (shown.has(name)) continue;
      shown.set(name, child);
      if (child.bytes === 0) this.send(childPath(dir, name), child, 'nearby');
    }
  }

  #entriesIn(dir: string): Entries {
    const entries = this.directories.get(dir) ?? new Map();
    this.directories.set(dir, entries);
    return entries;
  }
}
