// The task's file system, as far as it is known, as the task changes it. A trace names each file by the path that it
// had at the start, so this remembers every rename and every link that the task makes.
import { SANDBOX_DIRS } from '@intertie/protocol';
import type { Entry } from './given-files.ts';
import { TraceError } from './strace-text.ts';

/** Some directories of the system are links to copies of themselves, which lie beneath this. */
const ORIGINALS = new RegExp(`^${SANDBOX_DIRS.own.replace('.', '\\.')}/original/\\d+(?=/)`);
const MAX_LINKS = 40;
/** A guest chooses its paths, so these bound the time that one takes, and the memory that all take. */
const MAX = { namesInPath: 500, keptBytes: 2 ** 28 };
const PLACE_BYTES = 250;

/** What the places of one tree have in common. */
interface Shared {
  given: ReadonlyMap<string, Entry>;
  keptBytes: number;
}

/** One name in a directory. Only directories and names that the task changed are kept. */
export class Place {
  /** Undefined if nothing lies here, or a file of the system. */
  entry: Entry | undefined;
  /** The task made or wrote what lies here. */
  isOwn = false;
  /** The task removed what was given here, so whatever it misses here or beneath says nothing about home. */
  wasEmptied: boolean;
  #children: Map<string, Place> | undefined;

  /** `origin` is the path that the content had at the start. The root's is empty. */
  constructor(
    private readonly shared: Shared,
    public origin = '',
    public parent?: Place,
    private name = '',
  ) {
    this.wasEmptied = parent?.wasEmptied ?? false;
    this.entry = this.wasEmptied ? undefined : shared.given.get(origin);
  }

  /** The path that this name had at the start, whatever has been moved here since. */
  get ownPath(): string {
    return this.parent ? `${this.parent.origin}/${this.name}` : '';
  }

  /** Nothing lies here. Of the system's files that is never known. */
  get isAbsent(): boolean {
    const above = this.parent?.entry;
    return !this.entry && above?.kind === 'directory' && !above.holdsSystem;
  }

  child(name: string): Place {
    const kept = this.#children?.get(name);
    if (kept) return kept;
    const place = new Place(this.shared, `${this.origin}/${name}`.replace(ORIGINALS, ''), this, name);
    if (place.entry?.kind === 'directory') place.#keep();
    return place;
  }

  create(entry: Entry): void {
    Object.assign(this, { entry, isOwn: true }).#keep();
  }

  remove(): void {
    Object.assign(this.#blank(), { entry: undefined, wasEmptied: true }).#keep();
  }

  /** Makes `other` a second name of this file. */
  linkTo(other: Place): void {
    const { origin, entry, isOwn } = this;
    Object.assign(other.#blank(), { origin, entry, isOwn }).#keep();
  }

  /** This very object moves, so a process whose working directory it is moves with it. */
  moveTo(other: Place): void {
    this.remove();
    this.#takeName(other.parent, other.name);
  }

  swapWith(other: Place): void {
    const { parent, name } = this;
    this.#takeName(other.parent, other.name);
    other.#takeName(parent, name);
  }

  #takeName(parent: Place | undefined, name: string): void {
    this.parent = parent;
    this.name = name;
    this.#keep();
  }

  #blank(): Place {
    return new Place(this.shared, this.ownPath, this.parent, this.name);
  }

  #keep(): void {
    const { parent } = this;
    if (!parent) return;
    if (!parent.#children && parent.entry === undefined && !parent.wasEmptied) parent.#keep();
    parent.#children ??= new Map();
    if (!parent.#children.has(this.name)) this.shared.keptBytes += PLACE_BYTES + this.origin.length;
    if (this.entry?.kind === 'link') this.shared.keptBytes += this.entry.target.length;
    if (this.shared.keptBytes > MAX.keptBytes) throw new TraceError('the task changed too many names');
    parent.#children.set(this.name, this);
  }
}

/** What a process sees through /proc/self. */
export interface ProcessView {
  cwd: Place | undefined;
  descriptors: ReadonlyMap<number, Place>;
}

/** Where a path leads. */
export interface Resolved {
  /** Undefined if it leads through a link in /proc whose target is not known. */
  place: Place | undefined;
  /** The given links that it followed, and the given directories that it left by "..". */
  through: Place[];
  /** It ended at a file that it used as a directory, or in a loop of links. */
  isBlocked: boolean;
  /** It ends in a link in /proc, so it only names again what a process has open. */
  isOpenFile: boolean;
}

const PROC_LINK =
  /^(?:\/proc\/(?:(self|thread-self)|\d+)(?:\/task\/\d+)?\/(?:cwd|root|fd\/\d+)|(\/dev\/fd\/\d+))$/;
const STANDARD_STREAMS = ['/dev/stdin', '/dev/stdout', '/dev/stderr'];

export class FileTree {
  readonly root: Place;

  constructor(given: ReadonlyMap<string, Entry>) {
    this.root = new Place({ given, keptBytes: 0 });
  }

  /** The place of a path that the kernel gave, which has no link in it. */
  at(realPath: string): Place {
    const names = namesIn(realPath.replace(ORIGINALS, ''));
    if (names.length > MAX.namesInPath) tooLong(realPath);
    return names.reduce((place, name) => place.child(name), this.root);
  }

  /**
   * Follows a path as the kernel did. The system's own links are not known, so ".." within the system stays in the
   * path, for the origin to resolve.
   */
  resolve(from: Place, path: string, followsLast: boolean, process: ProcessView): Resolved {
    const pending = namesIn(path.replace(ORIGINALS, '')).reverse();
    const through: Place[] = [];
    let [place, names, links, isOpenFile] = [path.startsWith('/') ? this.root : from, 0, 0, false];
    for (let name = pending.pop(); name !== undefined; name = pending.pop()) {
      if (++names + pending.length > MAX.namesInPath) tooLong(path);
      if (place.entry?.kind === 'file') return { place, through, isBlocked: true, isOpenFile: false };
      if (name === '..' && place.entry?.kind === 'directory') {
        through.push(place);
        place = place.parent ?? place;
        continue;
      }
      const next = place.child(name);
      const follows = followsLast || pending.length > 0;
      const target = follows ? this.#procTarget(next.origin, process) : undefined;
      if (target) {
        isOpenFile = pending.length === 0;
        if (!target.place) return { place: undefined, through, isBlocked: false, isOpenFile };
        place = target.place;
      } else if (follows && next.entry?.kind === 'link') {
        if (++links > MAX_LINKS) return { place: next, through, isBlocked: true, isOpenFile };
        through.push(next);
        pending.push(...namesIn(next.entry.target.replace(ORIGINALS, '')).reverse());
        if (next.entry.target.startsWith('/')) place = this.root;
      } else place = next;
    }
    return { place, through, isBlocked: false, isOpenFile };
  }

  /** Undefined if `path` is no link in /proc. A process id there is the sandbox's, which the log does not show. */
  #procTarget(path: string, { cwd, descriptors }: ProcessView): { place?: Place } | undefined {
    if (STANDARD_STREAMS.includes(path)) return { place: descriptors.get(STANDARD_STREAMS.indexOf(path)) };
    const match = PROC_LINK.exec(path);
    if (!match) return undefined;
    const name = path.slice(path.lastIndexOf('/') + 1);
    if (name === 'root') return { place: this.root };
    if (!match[1] && !match[2]) return {};
    return { place: name === 'cwd' ? cwd : descriptors.get(Number(name)) };
  }
}

function tooLong(path: string): never {
  throw new TraceError(`a path leads through too many names: ${path.slice(0, 200)}`);
}

function namesIn(path: string): string[] {
  return path.split('/').filter((name) => name !== '' && name !== '.');
}
