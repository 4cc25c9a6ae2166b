import type { Access } from '@intertie/protocol';
import { isCoveredByFingerprint } from '../rules/fingerprint.ts';
import { type Comparison, lookAtHome } from './comparison.ts';
import { isCompiler } from './compilers.ts';
import type { Context } from './context.ts';
import { CopyView, type Target } from './copy-view.ts';
import { HARMLESS_MISS } from './harmless.ts';
import { interpreterIn } from './home-files.ts';
import { Misses } from './misses.ts';
import { parentOf } from './paths.ts';
import { isRenameTarget, refusalsOfMoves } from './renames.ts';
import type { Writes } from './writes.ts';

/** Linux follows four levels of `#!`, and then comes the loader. */
const MAX_INTERPRETERS = 5;
/** The sandbox shows only some of the names in these. */
const PARTLY_SHOWN = /^\/(etc(\/(ssl|pki|pki\/tls))?|opt|run|var(\/(lib|cache))?|usr\/local)$/;
const HOST_SOFTWARE = /^\/(usr|s?bin|lib(32|64)?)\//;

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
  readonly #leftFiles: Set<string>;

  constructor(
    private readonly context: Context,
    private readonly comparison: Comparison,
    private readonly writes: Writes,
  ) {
    this.view = new CopyView(context, comparison);
    this.#misses = new Misses(context, comparison);
    const files = context.copy.trace.written.filter(({ content }) => content);
    this.#leftFiles = new Set(files.map(({ path }) => `/${path}`));
  }

  check(): void {
    const { trace, script } = this.context.copy;
    const { accesses } = trace;
    const moved = refusalsOfMoves(accesses);
    this.#runInterpreter(interpreterIn(script), 0);
    for (const [at, access] of accesses.entries()) {
      const isMoved = access.kind === 'refused' && moved.has(access.path);
      this.#check(isMoved ? { ...access, kind: 'found' } : access, isRenameTarget(accesses, at));
    }
    // A trace names each miss once, but "out/../x" leads further once the copy has made "out".
    for (const access of accesses) {
      if (access.kind !== 'missed' || !access.path.includes('/../')) continue;
      const target = this.view.resolve(access.path, access.followsLink);
      if (target.kind === 'absent') this.#misses.check(target.path, access.followsLink);
    }
    this.#misses.finish();
  }

  #check(access: Access, isRenamed: boolean): void {
    const target = this.view.resolve(access.path, access.followsLink);
    if (access.kind === 'executed') this.#run(access.path, target);
    switch (target.kind) {
      case 'given':
        this.#checkGiven(access.kind, target, isRenamed);
        break;
      case 'absent':
        this.#checkAbsent(access, target, isRenamed);
        break;
      case 'made':
        this.#checkMade(access, target.path);
        break;
      case 'replaced':
        if (access.kind === 'locked' && this.rewritten.has(target.path))
          this.#shared('locked-file', target.path);
        if (access.kind === 'removed' || isRenamed) this.rewritten.delete(target.path);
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
        this.#checkLog(access, target.path, isRenamed);
        break;
    }
  }

  #checkGiven(kind: Access['kind'], { path, shown }: Target & { kind: 'given' }, isRenamed = false): void {
    switch (kind) {
      case 'read':
      case 'executed':
        // Running a directory fails, and tells nothing of what it holds.
        if (kind === 'read' || shown.type === 'file') this.comparison.content(path, shown);
        break;
      case 'listed':
        if (shown.type === 'directory') this.comparison.listing(path, shown);
        break;
      case 'missed':
        // The file is there, so it is its interpreter that was not.
        if (!this.#lacksInterpreter(path)) this.#untraceable(path);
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
        if (!isRenamed) this.rewritten.add(path);
        this.view.replaced.add(path);
        if (shown.type === 'file') this.writes.overwrite(path, shown);
        else this.writes.remove(path, shown);
        break;
      case 'removed':
        this.view.replaced.add(path);
        this.writes.remove(path, shown);
        break;
      case 'refused': {
        // Only a read-only mount keeps an owner from changing a file's mode, or anybody from removing it.
        const mayDoMore = this.context.home.entryAt(path)?.isUsers || this.writes.isPermitted(parentOf(path));
        if (mayDoMore && !this.context.places.isInWritableMount(path)) this.#refused(path);
        this.#checkRefusal(path);
        break;
      }
      case 'unwritable':
        this.#checkRefusal(path);
        break;
      case 'found':
      case 'locked-shared':
        break;
    }
  }

  #checkAbsent(
    { kind, followsLink }: Access,
    { path, gap }: Target & { kind: 'absent' },
    isRenamed: boolean,
  ): void {
    const { places, home } = this.context;
    const creates = gap === path && (kind === 'written' || kind === 'appended' || kind === 'updated');
    if (!creates) {
      this.#misses.check(path, followsLink);
      if (kind === 'refused' && !lookAtHome(home, path, false).entry) this.#checkRefusal(path);
      return;
    }
    this.view.made.add(path);
    if (kind === 'appended') this.appended.add(path);
    if (kind !== 'written' && lookAtHome(home, path, true).entry) this.#shared('changed-in-place', path);
    if (places.isTemporary(path) || !this.writes.create(path)) return;
    // At home, `mv` would have moved it into that directory.
    if (isRenamed) this.comparison.unexpected(path);
    this.#madeByBoth.add(path);
  }

  #checkMade({ kind }: Access, path: string): void {
    if (kind !== 'appended' && kind !== 'found') this.appended.delete(path);
    if (kind === 'missed' && this.#leftFiles.has(path)) this.#untraceable(path);
    if (kind === 'refused') this.#refused(path);
    if (!this.#madeByBoth.has(path)) return;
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
        const isHostsOwn = HOST_SOFTWARE.test(path) && !isCoveredByFingerprint(path);
        const differs = kind === 'found' ? isHostsOwn && !home.entryAt(path) : isHostsOwn;
        if (differs || (kind === 'listed' && PARTLY_SHOWN.test(path))) this.comparison.miss(path);
        break;
      }
      default:
        findings.add('write', { kind: 'writes-not-allowed', subject: path });
    }
  }

  #checkMadeUp({ kind }: Access, path: string): void {
    if (this.context.places.isTemporaryRoot(path)) return;
    if (kind === 'listed' || kind === 'read') this.comparison.miss(path);
    if (kind === 'refused' || kind === 'unwritable') this.#checkRefusal(path);
  }

  /** The Slurm job prints the log when it delivers, so the copy must not depend on the file itself. */
  #checkLog({ kind }: Access, path: string, isRenamed: boolean): void {
    const { copy, home, findings } = this.context;
    const hasOlderText = copy.appendsLogs && (home.entryAt(path)?.bytes ?? 0) > 0;
    const isMoved = kind === 'removed' || kind === 'touched' || isRenamed;
    if (isMoved || (hasOlderText && (kind === 'read' || kind === 'updated')))
      findings.add('write', { kind: 'uses-log', subject: path });
  }

  /** Adds what the kernel opens with no system call. */
  #run(spelled: string, target: Target, depth = 0): void {
    const { findings, home } = this.context;
    if (target.kind !== 'absent' && (isCompiler(spelled) || isCompiler(target.path)))
      findings.compiles = true;
    const isHomes = target.kind === 'system' || (target.kind === 'given' && target.shown.isComplete);
    if (isHomes && home.entryAt(target.path)?.type === 'file')
      this.#runInterpreter(home.interpreterOf(target.path), depth);
  }

  #runInterpreter(interpreter: string | undefined, depth: number): void {
    if (interpreter === undefined || depth === MAX_INTERPRETERS) return;
    if (!interpreter.startsWith('/')) this.#untraceable(`#!${interpreter}`);
    const access = { kind: 'executed' as const, path: interpreter, followsLink: true };
    const next = this.view.resolve(interpreter, true);
    if (next.kind === 'given') this.#checkGiven(access.kind, next);
    if (next.kind === 'absent') this.#misses.check(next.path, true);
    if (next.kind === 'system') this.#checkSystem(access, next.path);
    this.#run(interpreter, next, depth + 1);
  }

  #lacksInterpreter(path: string): boolean {
    const { home } = this.context;
    const interpreter = home.entryAt(path)?.type === 'file' ? home.interpreterOf(path) : undefined;
    if (!interpreter?.startsWith('/')) return false;
    const { path: real } = this.view.resolve(interpreter, true);
    this.#misses.check(real, true);
    return true;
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
