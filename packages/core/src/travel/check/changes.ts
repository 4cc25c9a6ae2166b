import {
  type Blob,
  isDirectory,
  linkTargetProblem,
  type ManifestEntry,
  pathProblem,
} from '@intertie/protocol';
import type { SnapshotEntry } from '../snapshot/snapshot.ts';
import type { Accesses } from './accesses.ts';
import type { Comparison } from './comparison.ts';
import type { Context } from './context.ts';
import { ancestorsOf, parentOf } from './paths.ts';
import type { AcceptedCopy, Change } from './verdict.ts';
import type { Writes } from './writes.ts';

const ORDER: Change['kind'][] = ['removal', 'directory', 'file', 'link', 'hard-link', 'attributes'];
/** A trace cannot tell this from `mkdir -p`. */
const PLAIN_MKDIR = /\bmkdir\b(?!\s+-(\w*p|-parents))/;

/** Turns what a copy left into changes. It relies on no access, since a host may have left any of them out. */
export class Changes {
  readonly #written = new Map<string, ManifestEntry>();
  readonly #removed = new Set<string>();
  readonly #changes = new Map<string, Change>();
  readonly #bytesByHash: Map<string, number>;
  readonly #filledDirs: Set<string>;
  readonly #hasPlainMkdir: boolean;

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
    private readonly writes: Writes,
    private readonly accesses: Accesses,
  ) {
    this.#bytesByHash = new Map(context.copy.outputs.map(({ hash, bytes }) => [hash, bytes]));
    this.#filledDirs = new Set(context.copy.trace.written.map(({ path }) => parentOf(`/${path}`)));
    this.#hasPlainMkdir = PLAIN_MKDIR.test(context.copy.script);
  }

  collect(): Pick<AcceptedCopy, 'changes' | 'logs'> {
    const { trace, logs } = this.context.copy;
    for (const entry of trace.written) {
      const path = `/${entry.path}`;
      if (this.#written.has(path) || !isWellFormed(entry)) this.#reject(path);
      else this.#written.set(path, entry);
    }
    for (const path of [...trace.removed].sort()) this.#remove(path);
    // A path sorts after its parent.
    for (const [path, entry] of [...this.#written].sort(([a], [b]) => (a < b ? -1 : 1)))
      this.#write(path, entry);
    for (const change of this.#changes.values()) if (change.kind === 'hard-link') this.#checkHardLink(change);
    const removals = [...this.#removed].map((path): Change => ({ kind: 'removal', path }));
    const changes = [...removals, ...this.#changes.values()];
    for (const { path } of changes) this.#requireParents(path);
    return {
      changes: changes.sort((a, b) => ORDER.indexOf(a.kind) - ORDER.indexOf(b.kind)),
      logs: {
        stdout: this.#log(logs.stdout),
        stderr: logs.stderr === logs.stdout ? undefined : this.#log(logs.stderr),
      },
    };
  }

  #remove(path: string): void {
    const isRealPath = pathProblem(path.slice(1)) === undefined;
    if (isRealPath && this.#isThrownAway(path)) return;
    const shown = isRealPath && this.#givenAt(path);
    if (shown) {
      this.#removed.add(path);
      this.writes.remove(path, shown);
    } else this.#reject(path);
  }

  #write(path: string, entry: ManifestEntry): void {
    if (this.#isThrownAway(path)) return;
    const shown = this.#givenAt(path);
    if (!shown) this.#create(path, entry);
    else if (typeOf(entry) !== shown.type) this.#reject(path);
    else if (shown.type === 'directory') this.#updateDirectory(path, entry, shown);
    else if (shown.type === 'file' && !this.#wasReplaced(path)) this.#updateFile(path, entry, shown);
    else {
      if (this.accesses.rewritten.has(path)) this.writes.overwrite(path, shown);
      else this.writes.remove(path, shown);
      this.#put(path, entry);
    }
  }

  #create(path: string, entry: ManifestEntry): void {
    const { preconditions } = this.context;
    this.writes.demandAllowed(path);
    this.#demandParent(path);
    if (!this.#isRemoved(path)) {
      const mayShare = isDirectory(entry) && !this.#mayBeClaim(path);
      if (this.writes.create(path) && !mayShare) this.comparison.unexpected(path);
      preconditions.require({ kind: mayShare ? 'absent-or-directory' : 'absent', path });
    }
    this.#put(path, entry);
  }

  /** Tasks share out work by `mkdir claims/$item || continue`, which succeeds for only one of them at home. */
  #mayBeClaim(dir: string): boolean {
    return this.#hasPlainMkdir && !this.#filledDirs.has(dir);
  }

  /** A directory whose time moved only with its entries gets a new time from the delivery itself. */
  #updateDirectory(path: string, entry: ManifestEntry, shown: SnapshotEntry): void {
    if (entry.mode === (shown.mode & 0o777) && !this.accesses.touched.has(path)) return;
    this.#setAttributes(path, entry, shown);
  }

  #updateFile(path: string, entry: ManifestEntry, shown: SnapshotEntry): void {
    const { home, findings } = this.context;
    const { content, unsentBytes, hardLink } = entry;
    this.#setAttributes(path, entry, shown);
    if (home.entryAt(path)?.version !== shown.version) return;
    const hasSameBytes = content
      ? shown.isComplete && content.bytes === shown.bytes && home.hasContent(path, content)
      : unsentBytes === shown.bytes && this.accesses.touched.has(path);
    if (!hasSameBytes || hardLink !== undefined)
      findings.add('shared-file', { kind: 'changed-in-place', subject: path });
  }

  #setAttributes(path: string, { mode, mtimeUs }: ManifestEntry, shown: SnapshotEntry): void {
    this.writes.change(path, shown);
    this.#changes.set(path, {
      kind: 'attributes',
      path,
      mode: mode ?? shown.mode,
      mtimeUs: mtimeUs ?? shown.mtimeUs,
    });
  }

  #put(path: string, entry: ManifestEntry): void {
    const change = this.#changeFor(path, entry);
    if (change?.kind === 'link') this.writes.makeLink(path, change.target);
    if (change) this.#changes.set(path, change);
    else this.#reject(path);
  }

  #changeFor(path: string, entry: ManifestEntry): Change | undefined {
    const { umask, trace } = this.context.copy;
    const { content, link, hardLink, mtimeUs = trace.endedUs } = entry;
    const [plain, executable] = [0o666 & ~umask, 0o777 & ~umask];
    if (link !== undefined) return { kind: 'link', path, target: link, mtimeUs };
    if (hardLink !== undefined) return { kind: 'hard-link', path, target: `/${hardLink}` };
    if (isDirectory(entry))
      return { kind: 'directory', path, mode: entry.mode === executable ? undefined : entry.mode, mtimeUs };
    if (!content || !this.#isOutput(content)) return undefined;
    const { mode = plain } = entry;
    const isRewritten = this.accesses.rewritten.has(path);
    const isModeSet = isRewritten
      ? mode !== this.#givenAt(path)?.mode
      : mode !== plain && mode !== executable;
    const isAppended = this.accesses.appended.has(path);
    return { kind: 'file', path, content, mode, mtimeUs, isModeSet, isRewritten, isAppended };
  }

  /** A second name could carry a file that may not leave into the next snapshot, so its first must be the copy's. */
  #checkHardLink({ path, target }: Change & { kind: 'hard-link' }): void {
    const entry = this.#written.get(path);
    if (this.#changes.get(target)?.kind === 'file') return;
    const shown = pathProblem(target.slice(1)) ? undefined : this.#givenAt(target);
    if (shown?.type === 'file' && (this.#changes.get(target)?.kind ?? 'attributes') === 'attributes') {
      this.comparison.content(target, shown);
      this.writes.link(target, shown);
      this.#requireParents(target);
    } else if (entry && this.#isThrownAway(target)) this.#put(path, { ...entry, hardLink: undefined });
    else this.#reject(path);
  }

  #log(path: string): Blob | undefined {
    const content = this.#written.get(path)?.content;
    if (content && !this.#isOutput(content)) this.#reject(path);
    return content?.bytes ? content : undefined;
  }

  /** The Slurm job prints the logs itself. */
  #isThrownAway(path: string): boolean {
    const { places } = this.context;
    const entry = this.#written.get(path);
    const isCacheParent = entry !== undefined && isDirectory(entry) && places.isCacheParent(path);
    return places.isLog(path) || places.isCache(path) || isCacheParent || !places.isLasting(path);
  }

  /** What the copy was given at the path, unless that lay in something that it removed. */
  #givenAt(path: string): SnapshotEntry | undefined {
    const { places, copy } = this.context;
    return places.sourceOf(path) === 'snapshot' && !this.#isRemoved(path)
      ? copy.snapshot.entryAt(path)
      : undefined;
  }

  #isRemoved(path: string): boolean {
    this.context.spend(path.length * path.split('/').length);
    return this.#removed.size > 0 && [path, ...ancestorsOf(path)].some((each) => this.#removed.has(each));
  }

  #wasReplaced(path: string): boolean {
    return [path, ...ancestorsOf(path)].some((each) => this.accesses.view.replaced.has(each));
  }

  /** The parent must be a directory in the copy, so that no change goes through a link, old or new. */
  #demandParent(path: string): void {
    const parent = parentOf(path);
    if (this.#changes.get(parent)?.kind === 'directory' || this.#givenAt(parent)?.type === 'directory')
      return;
    if (this.#isThrownAway(parent)) this.context.findings.add('write', { kind: 'refused', subject: path });
    else this.#reject(path);
  }

  #requireParents(path: string): void {
    const { home, preconditions } = this.context;
    for (const dir of ancestorsOf(path).slice(1)) {
      if (this.#changes.get(dir)?.kind === 'directory') return;
      if (home.entryAt(dir)?.type !== 'directory') this.comparison.changed(dir);
      preconditions.require({ kind: 'directory', path: dir });
    }
  }

  #isOutput({ hash, bytes }: Blob): boolean {
    return this.#bytesByHash.get(hash) === bytes;
  }

  #reject(subject: string): void {
    this.context.findings.add('bad-trace', { kind: 'bad-trace', subject });
  }
}

function typeOf(entry: ManifestEntry): SnapshotEntry['type'] {
  if (entry.link !== undefined) return 'link';
  return isDirectory(entry) ? 'directory' : 'file';
}

function isWellFormed({ path, content, link, hardLink, unsentBytes }: ManifestEntry): boolean {
  if (pathProblem(path) || [content, link, unsentBytes].filter((each) => each !== undefined).length > 1)
    return false;
  return link === undefined ? hardLink === undefined || content !== undefined : !linkTargetProblem(link);
}
