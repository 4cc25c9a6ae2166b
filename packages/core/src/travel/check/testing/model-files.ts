// A file system in memory, which stands for home and for what a copy is shown.
import type { Blob } from '@intertie/protocol';
import { isWithin } from '../../rules/path-rules.ts';
import type { Snapshot, SnapshotEntry } from '../../snapshot/snapshot.ts';
import { type HomeEntry, type HomeFiles, interpreterIn, type Permission } from '../home-files.ts';
import { ancestorsOf, nameOf, parentOf } from '../paths.ts';
import type { Change } from '../verdict.ts';

export interface ModelEntry {
  type: 'file' | 'directory' | 'link';
  /** A file's content, or a link's target. */
  text: string;
  mode: number;
  version: number;
  isOthers?: boolean;
  hasOtherNames?: boolean;
  isFromOtherJob?: boolean;
  hasOwnRights?: boolean;
}

/** A file's content. "DIR" is a directory, and "-> TARGET" a link. */
export type Described = string | ({ text: string } & Partial<ModelEntry>);

/** The model's hash is the content itself. */
export const blobOf = (text: string): Blob => ({ hash: text, bytes: text.length });

const OTHERS_MAY = { read: 4, write: 2, execute: 1 };
let lastVersion = 0;

export class ModelFiles implements HomeFiles {
  readonly entries = new Map<string, ModelEntry>([['/', { ...entryOf('DIR'), isOthers: true }]]);

  constructor(files: Record<string, Described> = {}) {
    for (const [path, described] of Object.entries(files)) this.put(path, described);
  }

  put(path: string, described: Described): void {
    for (const dir of ancestorsOf(path)) if (!this.entries.has(dir)) this.entries.set(dir, entryOf('DIR'));
    this.entries.set(path, entryOf(described));
  }

  remove(top: string): void {
    for (const path of this.within(top)) this.entries.delete(path);
  }

  /** Parents come first. */
  within(top: string): string[] {
    return [...this.entries.keys()].filter((path) => isWithin(top, path)).sort();
  }

  namesIn(dir: string): string[] {
    return this.within(dir).flatMap((path) => (path !== dir && parentOf(path) === dir ? nameOf(path) : []));
  }

  /** Everything but the versions, for comparing two file systems. */
  describe(): string[] {
    return [...this.entries].map(([path, { type, mode, text }]) => `${path} ${type} ${mode} ${text}`).sort();
  }

  clone(): ModelFiles {
    const clone = new ModelFiles();
    for (const [path, entry] of this.entries) clone.entries.set(path, { ...entry });
    return clone;
  }

  /** `partial` names the files that are unsent, and the directories that show only the ways to other mounts. */
  snapshot(mounts: Snapshot['mounts'], partial: string[]): Snapshot & { files: ModelFiles } {
    const files = new ModelFiles();
    const leadsToMount = (path: string): boolean => mounts.some((mount) => isWithin(path, mount.path));
    for (const path of this.within('/')) {
      const parent = parentOf(path);
      const isListed = files.entries.has(parent) && !partial.includes(parent);
      const isInMount = mounts.some((mount) => isWithin(mount.path, parent));
      const entry = this.entries.get(path) as ModelEntry;
      const text = partial.includes(path) ? '\0'.repeat(entry.text.length) : entry.text;
      if (leadsToMount(path) || (isInMount && isListed)) files.entries.set(path, { ...entry, text });
    }
    const entryAt = (path: string): SnapshotEntry | undefined => {
      const entry = files.entryAt(path);
      return (
        entry && {
          ...entry,
          mode: entry.mode & 0o777,
          mtimeUs: 0,
          isComplete: !partial.includes(path) && mounts.some((mount) => isWithin(mount.path, path)),
          hasOtherNames: undefined,
        }
      );
    };
    return { takenAt: 0, mounts, files, entryAt, namesIn: (path) => files.namesIn(path) };
  }

  /** Throws where a real delivery would fail, or would follow a link. */
  apply(changes: Change[]): void {
    for (const change of changes) {
      const { path } = change;
      const old = this.entries.get(path);
      if (this.entries.get(parentOf(path))?.type !== 'directory')
        throw new Error(`${path} is in no directory`);
      if (old && change.kind !== 'removal' && change.kind !== 'attributes')
        if ((old.type === 'directory') !== (change.kind === 'directory'))
          throw new Error(`${path} is in the way`);
      if (change.kind === 'removal') this.remove(path);
      if (change.kind === 'file') this.put(path, { text: change.content.hash, mode: change.mode });
      if (change.kind === 'link') this.put(path, `-> ${change.target}`);
      if (change.kind === 'hard-link') this.put(path, this.entries.get(change.target) as ModelEntry);
      if (change.kind === 'directory' && !old) this.put(path, 'DIR');
      if (change.kind === 'attributes') this.put(path, { ...(old as ModelEntry), mode: change.mode });
    }
  }

  entryAt(path: string): HomeEntry | undefined {
    const entry = this.entries.get(path);
    if (!entry) return undefined;
    const { type, mode, text, version, isOthers, hasOtherNames = false } = entry;
    const link = type === 'link' ? text : undefined;
    return { type, mode, bytes: text.length, version: `${version}`, link, isUsers: !isOthers, hasOtherNames };
  }

  listingOf(dir: string): Map<string, HomeEntry['type']> {
    return new Map(
      this.namesIn(dir).map((name) => [name, (this.entries.get(`${dir}/${name}`) as ModelEntry).type]),
    );
  }

  permits(path: string, permission: Permission): boolean {
    const entry = this.entries.get(path);
    return entry !== undefined && (entry.mode & (OTHERS_MAY[permission] << (entry.isOthers ? 0 : 6))) !== 0;
  }

  hasContent(path: string, { hash }: Blob): boolean {
    return this.entries.get(path)?.text === hash;
  }

  interpreterOf(path: string): string | undefined {
    return interpreterIn(this.entries.get(path)?.text ?? '');
  }

  firstWithOwnRights(entries: { path: string }[]): string | undefined {
    return entries.find(({ path }) => this.entries.get(path)?.hasOwnRights)?.path;
  }

  isFromOtherJob(path: string): boolean {
    return this.entries.get(path)?.isFromOtherJob === true;
  }
}

function entryOf(described: Described): ModelEntry {
  const { text, ...rest } = typeof described === 'string' ? { text: described } : described;
  const version = ++lastVersion;
  if (text === 'DIR') return { type: 'directory', text: '', mode: 0o755, ...rest, version };
  if (text.startsWith('-> ')) return { type: 'link', text: text.slice(3), mode: 0o777, ...rest, version };
  return { type: 'file', text, mode: 0o644, ...rest, version };
}
