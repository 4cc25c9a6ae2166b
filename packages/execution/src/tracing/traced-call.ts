import type { Access } from '@intertie/protocol';
import type { FileTree, Place, Resolved } from './file-tree.ts';
import type { Findings } from './findings.ts';
import type { Process } from './processes.ts';
import { type Call, descriptorPathOf, notUnderstood, stringOf, TraceError } from './strace-text.ts';

/** Where a path of a call leads. */
export interface Target extends Resolved {
  place: Place;
  followsLink: boolean;
  /** The directory that the path was followed from. */
  start?: Place;
}

/** The numbers of a call's arguments that name a file. With no `path`, the descriptor itself is the file. */
export interface PathArguments {
  descriptor?: number;
  path?: number;
}

/** With these errors, a call has learnt only what lies at its path. */
const FOUND_ERRORS = 'EEXIST ENOTDIR EISDIR ELOOP EINVAL ENXIO ENODATA ERANGE EOPNOTSUPP ENOEXEC'.split(' ');
/** With these, it has learnt nothing about any file. */
const IDLE_ERRORS = /^(ENOSYS|EBADF|EFAULT|EINTR|ERESTART.*|E2BIG)$/;

/** One finished call of the task, with the means to resolve its paths and to record what it did. */
export class TracedCall implements Call {
  readonly name: string;
  readonly args: string[];
  readonly result: string;
  readonly error: string | undefined;

  constructor(
    call: Call,
    readonly process: Process,
    readonly tree: FileTree,
    readonly findings: Findings,
  ) {
    ({ name: this.name, args: this.args, result: this.result, error: this.error } = call);
  }

  arg(index: number): string {
    return this.args[index] ?? notUnderstood(`${this.name}(${this.args.join(', ')})`);
  }

  /** Whether any argument that is no path has this flag. */
  has(flag: string): boolean {
    return this.args.some(
      (arg) => arg.includes(flag) && /^[\w|]+$/.test(arg) && arg.split('|').includes(flag),
    );
  }

  /** Whether it names its file by a descriptor alone. */
  isByDescriptor({ path }: PathArguments): boolean {
    return path === undefined || this.arg(path) === '""' || this.arg(path) === 'NULL';
  }

  /** The place of a descriptor that strace printed. Undefined unless it is a file that still has a name. */
  placeOf(descriptor: string): Place | undefined {
    const path = descriptorPathOf(descriptor);
    if (path === undefined) return undefined;
    const place = this.tree.at(path);
    return path.endsWith(' (deleted)') && !place.entry ? undefined : place;
  }

  /**
   * All that the arguments may name. That is several files if the working directory is in doubt, and none if they name
   * a pipe, say. The links and directories on the way are recorded.
   */
  targets(where: PathArguments, followsLink: boolean): Target[] {
    if (this.error && IDLE_ERRORS.test(this.error)) return [];
    const descriptor = where.descriptor === undefined ? undefined : this.arg(where.descriptor);
    if (where.path === undefined || this.isByDescriptor(where)) {
      const place =
        descriptor === undefined || this.error === 'ENOENT' ? undefined : this.placeOf(descriptor);
      return place ? [{ place, through: [], isBlocked: false, isOpenFile: true, followsLink: false }] : [];
    }
    // strace cannot read the path of a process that is killed before its call begins.
    if (this.error === 'ENAMETOOLONG' || (this.result === '?' && !this.arg(where.path).startsWith('"')))
      return [];
    return this.targetsOf(stringOf(this.arg(where.path)), followsLink, descriptor);
  }

  targetsOf(path: string, follows: boolean, descriptor = 'AT_FDCWD'): Target[] {
    const followsLink = follows || /\/\.?$/.test(path);
    const { directory, descriptors } = this.process;
    const cwd = directory.possible.length === 1 ? directory.possible[0] : undefined;
    return this.#startsOf(path, descriptor).flatMap((start) => {
      const resolved = this.tree.resolve(start, path, followsLink, { cwd, descriptors });
      for (const { origin, isOwn } of resolved.through) if (!isOwn) this.findings.access('found', origin);
      const { place, isOpenFile } = resolved;
      if (!place && !isOpenFile) throw new TraceError(`it is not known where ${path} leads`);
      return place ? [{ ...resolved, place, followsLink, start }] : [];
    });
  }

  /** The one file that a call changes. To guess would falsify all that follows. */
  only(targets: Target[]): Target {
    const [target] = targets;
    if (target && targets.length === 1) return target;
    throw new TraceError(`it is not known which file ${this.name} changed`);
  }

  record(kind: Access['kind'], { place, followsLink }: Pick<Target, 'place' | 'followsLink'>): void {
    this.findings.access(kind, place.origin, followsLink);
  }

  /** Records what the call's error taught it. A call that `creates` its file has missed the directory for it. */
  recordFailure(target: Target, creates = false): void {
    const { error = '' } = this;
    if (target.isBlocked) this.record('found', { ...target, followsLink: false });
    else if (FOUND_ERRORS.includes(error)) this.record('found', target);
    else if (error === 'ENOTEMPTY') this.record('listed', target);
    else if (error !== 'ENOENT') this.record('refused', target);
    else {
      const place = (creates && target.place.parent) || target.place;
      if (place.entry || !place.wasEmptied)
        this.record('missed', { place, followsLink: creates || target.followsLink });
    }
  }

  sideEffect(): void {
    this.findings.sideEffect('system-call', this.name);
  }

  /** A path that is relative to a removed directory, or to a pipe, leads nowhere unless it begins with "..". */
  #startsOf(path: string, descriptor: string): Place[] {
    if (path.startsWith('/')) return [this.tree.root];
    const starts = descriptor === 'AT_FDCWD' ? this.process.directory.possible : [this.placeOf(descriptor)];
    const known = starts.filter((start) => start !== undefined);
    if (known.length === 0 && (!descriptor.includes('<') || path.split('/').includes('..')))
      throw new TraceError(`it is not known where ${path} leads`);
    return known;
  }
}
