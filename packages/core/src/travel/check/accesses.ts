import type { Access } from '@intertie/protocol';
import { isCoveredByFingerprint } from '../rules/fingerprint.ts';
import { childPath } from '../snapshot/listing.ts';
import { type Comparison, lookAtHome } from './comparison.ts';
import { isCompiler } from './compilers.ts';
import type { Context } from './context.ts';
import { CopyView, type Target } from './copy-view.ts';
import { CONDA_PROBE, HARMLESS_MISS } from './harmless.ts';
import { interpreterIn } from './home-files.ts';
import { Misses } from './misses.ts';
import { refusalsOfMoves } from './moves.ts';
import { nameOf, parentOf } from './paths.ts';
import type { Writes } from './writes.ts';

/** Linux follows four levels of `#!`, and then comes the loader. */
const MAX_INTERPRETERS = 5;
/** The sandbox shows only some of the names in these. */
const PARTLY_SHOWN = /^\/(etc(\/(ssl|pki|pki\/tls))?|opt|run|var(\/(lib|cache))?|usr\/local)$/;
const HOST_SOFTWARE = /^\/(usr|s?bin|lib(32|64)?)\//;
/** It records each file's inode and change time, so in a copy `git diff-index` finds every file changed. */
const GIT_INDEX = /\/\.git\/((modules\/.+|worktrees\/[^/]+)\/)?index$/;

/** Goes through a copy's accesses in order, and demands that each would have had the same outcome at home. */
export class Accesses {
  /** The given files that were truncated and written anew, and so kept their inodes. */
  readonly rewritten = new Set<string>();
  /** The given entries whose mode or times were set. */
  readonly touched = new Set<string>();
  /** The new files that were never opened but for appending. */
  readonly appended = new Set<string>();
  readonly view: CopyView;
  readonly #misses: Misses;
  /** The directories that both the copy and another job made. */
  readonly #madeByBoth = new Set<string>();
  /** The names of the programs that it ran. */
  readonly #programs: Set<string>;
  readonly #absences: Pick<Access, 'path' | 'followsLink'>[] = [];

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
    private readonly writes: Writes,
  ) {
    this.view = new CopyView(context, comparison);
    this.#misses = new Misses(context, comparison);
    const executed = context.copy.trace.accesses.filter(({ kind }) => kind === 'executed');
    this.#programs = new Set(executed.map(({ path }) => nameOf(path)));
  }

  check(): void {
    const { trace, script } = this.context.copy;
    const moved = refusalsOfMoves(trace.accesses);
    this.#checkInterpreter('executed', interpreterIn(script), 0);
    for (const access of trace.accesses) {
      const isMoved = access.kind === 'refused' && moved.has(access.path);
      this.#check(isMoved ? { ...access, kind: 'found' } : access, 0);
    }
    // A trace names each miss once, but "out/../x" leads further once the copy has made "out".
    for (const access of trace.accesses) {
      if (access.kind !== 'missed' || !access.path.includes('/../')) continue;
      const target = this.view.resolve(access.path, access.followsLink);
      if (target.kind === 'absent') this.#absences.push({ ...access, path: target.path });
    }
    // Most programs look for a directory before they make it.
    for (const { path, followsLink } of this.#absences)
      if (!this.#madeByBoth.has(path)) this.#misses.check(path, followsLink);
    this.#misses.finish();
  }

  #check(access: Access, depth: number): void {
    const target = this.view.resolve(access.path, access.followsLink);
    if (access.kind === 'unspecified') this.#untraceable(access.path);
    // If the copy missed a file that it had, then it was that file's interpreter that it lacked.
    if (access.kind === 'executed' || (access.kind === 'missed' && target.kind === 'given'))
      this.#checkProgram(access, target, depth);
    switch (target.kind) {
      case 'given':
        this.#checkGiven(access, target);
        break;
      case 'absent':
        this.#checkAbsent(access, target);
        break;
      case 'made':
        this.#checkMade(access, target.path);
        break;
      case 'replaced':
        if (access.kind === 'locked' && this.rewritten.has(target.path))
          this.#shared('locked-file', target.path);
        if (access.kind === 'removed' || access.byRename) this.rewritten.delete(target.path);
        break;
      case 'system':
        this.#checkSystem(access, target.path);
        break;
      case 'made-up':
        this.#checkMadeUp(access, target.path);
        break;
      case 'kernel':
        if (access.kind === 'missed' || (access.kind === 'listed' && target.path === '/dev'))
          this.#misses.checkKernel(target.path);
        break;
      case 'log':
        this.#checkLog(access, target.path);
        break;
    }
  }

  #checkGiven({ kind, followsLink, byRename }: Access, { path, shown }: Target & { kind: 'given' }): void {
    switch (kind) {
      case 'found':
        // An unsent file has home's size but no blocks, so `du` would count it as empty.
        if (this.#programs.has('du') && !followsLink && shown.type === 'file')
          this.comparison.content(path, shown);
        break;
      case 'read':
      case 'executed':
        if (this.#programs.has('git') && GIT_INDEX.test(path))
          this.context.findings.add('withheld', { kind: 'git-index', subject: path });
        // Running a directory fails, and tells nothing of what it holds.
        if (kind === 'read' || shown.type === 'file') this.comparison.content(path, shown);
        break;
      case 'listed':
        if (shown.type === 'directory') this.comparison.listing(path, shown);
        break;
      case 'appended':
      case 'updated':
        // Whether that changed it shows in what the copy left.
        this.writes.demandPermitted(path);
        this.comparison.content(path, shown);
        break;
      case 'writable':
        this.writes.demandPermitted(path);
        break;
      case 'locked':
        this.#shared('locked-file', path);
        break;
      case 'touched':
        this.touched.add(path);
        this.writes.change(path, shown);
        break;
      case 'written':
      case 'removed':
        this.view.replaced.add(path);
        if (kind === 'written' && !byRename && shown.type === 'file') {
          this.rewritten.add(path);
          this.writes.overwrite(path, shown);
        } else this.writes.remove(path, shown);
        break;
      case 'refused': {
        if (this.#isCondaProbe(path)) break;
        // Only a read-only mount keeps an owner from changing a file's mode, or anybody from removing it.
        const mayDoMore = this.context.home.entryAt(path)?.isUsers || this.writes.isPermitted(parentOf(path));
        if (mayDoMore && !this.context.places.isInWritableMount(path)) this.#refused(path);
        this.#checkRefusal(path);
        break;
      }
      case 'unwritable':
        this.#checkRefusal(path);
        break;
    }
  }

  #checkAbsent({ kind, followsLink, byRename }: Access, { path, gap }: Target & { kind: 'absent' }): void {
    const { places, home } = this.context;
    const creates = gap === path && (kind === 'written' || kind === 'appended' || kind === 'updated');
    if (!creates) {
      this.#absences.push({ path, followsLink });
      if (kind === 'refused' && !lookAtHome(home, path, false).entry) this.#checkRefusal(path);
      return;
    }
    this.view.made.add(path);
    if (kind === 'appended') this.appended.add(path);
    if (kind !== 'written' && lookAtHome(home, path, true).entry) this.#shared('changed-in-place', path);
    // Nothing is delivered in these, so it does not matter since when home has had such a directory.
    const isScratch = places.isTemporary(path) || places.isCacheParent(path);
    const isMadeByBoth = isScratch
      ? lookAtHome(home, path, true).entry?.type === 'directory'
      : this.writes.create(path);
    if (!isMadeByBoth) return;
    // At home, `mv` would have moved it into that directory.
    if (byRename) this.comparison.unexpected(path);
    this.#madeByBoth.add(path);
  }

  #checkMade({ kind }: Access, path: string): void {
    if (kind !== 'appended' && kind !== 'found') this.appended.delete(path);
    if (kind === 'refused') this.#refused(path);
    if (!this.#madeByBoth.has(path) || (this.context.places.isTemporary(path) && kind !== 'listed')) return;
    if (kind === 'listed') this.comparison.listing(path);
    if (kind === 'locked') this.#shared('locked-file', path);
    if (kind === 'removed') this.comparison.unexpected(path);
  }

  #checkSystem({ kind, path: spelled, followsLink }: Access, path: string): void {
    const { findings, home } = this.context;
    if (HARMLESS_MISS.test(spelled) || HARMLESS_MISS.test(path)) return;
    switch (kind) {
      case 'missed':
        this.#misses.check(path, followsLink);
        break;
      case 'refused':
      case 'unwritable':
        this.#checkRefusal(path);
        break;
      case 'found':
      case 'read':
      case 'listed':
      case 'executed':
      case 'locked-shared': {
        const isHostsOwn =
          HOST_SOFTWARE.test(path) && (!isCoveredByFingerprint(path) || this.#isForSomeUsers(path));
        const isPartlyShown = PARTLY_SHOWN.test(path) || (kind === 'listed' && this.#lacksName(path));
        const differs = kind === 'found' ? (isHostsOwn || isPartlyShown) && !home.entryAt(path) : isHostsOwn;
        if (differs || (kind === 'listed' && isPartlyShown)) this.comparison.miss(path);
        break;
      }
      default:
        findings.add('write', { kind: 'writes-not-allowed', subject: path });
    }
  }

  /** Python imports only what it finds in a listing, so a name that is missing there leaves no miss in the trace. */
  #lacksName(dir: string): boolean {
    const { copy, home } = this.context;
    if (copy.partialSystemDirs?.includes(dir)) return true;
    const names = [...(home.listingOf(dir)?.keys() ?? [])];
    this.context.spend(dir.length * names.length);
    return names.some((name) => this.#isForSomeUsers(childPath(dir, name)));
  }

  /** The fingerprint leaves out what only a group may read, such as licensed software. */
  #isForSomeUsers(path: string): boolean {
    const { home } = this.context;
    const entry = home.entryAt(path);
    return (
      entry !== undefined && entry.type !== 'link' && (entry.mode & 0o004) === 0 && home.permits(path, 'read')
    );
  }

  #checkMadeUp({ kind }: Access, path: string): void {
    if (this.context.places.isTemporaryRoot(path)) return;
    if (kind === 'listed' || kind === 'read') this.comparison.miss(path);
    if (kind === 'refused' || kind === 'unwritable') this.#checkRefusal(path);
  }

  /** The Slurm job prints the log when it delivers, so the copy must not depend on the file itself. */
  #checkLog({ kind, byRename }: Access, path: string): void {
    const { copy, home, findings } = this.context;
    const hasOlderText = copy.appendsLogs && (home.entryAt(path)?.bytes ?? 0) > 0;
    const isMoved = kind === 'removed' || kind === 'touched' || byRename;
    if (isMoved || (hasOlderText && (kind === 'read' || kind === 'updated')))
      findings.add('write', { kind: 'uses-log', subject: path });
  }

  #checkProgram({ kind, path }: Access, target: Target, depth: number): void {
    const { findings, home } = this.context;
    if (kind === 'executed' && (isCompiler(path) || isCompiler(target.path))) findings.compiles = true;
    const isHomes = target.kind === 'given' || target.kind === 'system';
    const isFile = isHomes && home.entryAt(target.path)?.type === 'file';
    const interpreter = isFile ? home.interpreterOf(target.path) : undefined;
    if (kind === 'missed' && interpreter === undefined) this.#untraceable(target.path);
    this.#checkInterpreter(kind, interpreter, depth);
  }

  /** The kernel opens an interpreter or a loader with no system call. */
  #checkInterpreter(kind: Access['kind'], path: string | undefined, depth: number): void {
    if (path === undefined) return;
    if (!path.startsWith('/') || depth === MAX_INTERPRETERS) this.#untraceable(`#!${path}`);
    else this.#check({ kind, path, followsLink: true }, depth + 1);
  }

  #isCondaProbe(path: string): boolean {
    const base = path.slice(0, -CONDA_PROBE.length);
    return path.endsWith(CONDA_PROBE) && this.context.home.entryAt(`${base}/condabin`) !== undefined;
  }

  #checkRefusal(path: string): void {
    if (this.writes.isPermitted(path) || this.context.places.isTemporary(path)) this.#refused(path);
  }

  /** The sandbox refused what home would have allowed. */
  #refused(path: string): void {
    const { rules, copy, findings } = this.context;
    findings.add(
      'write',
      rules.whyNotWritten(path, copy.snapshot.sites) ?? { kind: 'refused', subject: path },
    );
  }

  #shared(kind: 'locked-file' | 'changed-in-place', subject: string): void {
    this.context.findings.add('shared-file', { kind, subject });
  }

  #untraceable(subject: string): void {
    this.context.findings.add('side-effect', { kind: 'untraceable', subject });
  }
}
