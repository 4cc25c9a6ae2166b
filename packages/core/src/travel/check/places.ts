import { SANDBOX_DIRS, TEMPORARY_DIRS } from '@intertie/protocol';
import { isWithin, type PathRules } from '../rules/path-rules.ts';
import { COPY_DIR } from '../submission/slurm-use.ts';
import type { FinishedCopy } from './finished-copy.ts';
import { Caches, STRAY_PATH } from './harmless.ts';
import { ancestorsOf } from './paths.ts';

const KERNEL = /^\/(proc|sys|dev)(\/|$)/;
const SYSTEM = /^\/(usr|s?bin|lib(x?32|64|exec)?|etc|opt|snap|run|var(?=$|\/(lib|cache|db|run)(\/|$)))(\/|$)/;

/** Where a copy's view of a path comes from. `own` is what we or the sandbox made for it. */
export type Source = 'snapshot' | 'system' | 'kernel' | 'own' | 'nothing';

/** The length of the innermost of the directories that hold the path, or zero. */
function depthIn(dirs: string[], path: string): number {
  return Math.max(0, ...dirs.map((dir) => (isWithin(dir, path) ? dir.length : 0)));
}

/** Sorts real paths by what can be known of them, without a look at any file. */
export class Places {
  readonly #caches: Caches;
  readonly #isWritableByMount: Map<string, boolean>;
  readonly #mountParents: Set<string>;
  readonly #ownMounts: string[];
  readonly #ownParents: Set<string>;
  readonly #temporaryDirs: string[];
  /** The directories that outlast a job, and that every node has. */
  readonly #lastingDirs: string[];

  constructor(
    private readonly copy: FinishedCopy,
    private readonly rules: PathRules,
    realPathOf: (path: string) => string,
  ) {
    const { homeDir, allowed, exported, shared, nodeLocal } = rules.rules;
    const variable = (name: string): string[] => {
      const path = copy.env[name];
      return path?.startsWith('/') ? [realPathOf(path)] : [];
    };
    const { mounts } = copy.snapshot;
    this.#caches = new Caches(homeDir, variable('XDG_CACHE_HOME'));
    this.#isWritableByMount = new Map(mounts.map(({ path, isWritable }) => [path, isWritable]));
    this.#mountParents = new Set(mounts.flatMap(({ path }) => ancestorsOf(path)));
    this.#ownMounts = [SANDBOX_DIRS.own, COPY_DIR, ...copy.standIns];
    this.#ownParents = new Set([SANDBOX_DIRS.work, ...this.#ownMounts.flatMap(ancestorsOf)]);
    this.#temporaryDirs = [...Object.values(TEMPORARY_DIRS), ...nodeLocal, ...variable('TMPDIR')];
    this.#lastingDirs = [homeDir, ...allowed.map(({ path }) => path), ...exported, ...shared];
  }

  sourceOf(path: string): Source {
    if (KERNEL.test(path)) return 'kernel';
    if (depthIn(this.#ownMounts, path) > 0) return 'own';
    if (this.#mountOf(path) !== undefined) return 'snapshot';
    return SYSTEM.test(path) && !this.isTemporary(path) ? 'system' : 'nothing';
  }

  isInWritableMount(path: string): boolean {
    return this.#isWritableByMount.get(this.#mountOf(path) ?? '') === true;
  }

  /** Whether the sandbox made this directory only to reach one of home's trees. */
  isMountParent(path: string): boolean {
    return this.#mountParents.has(path);
  }

  /** Whether the sandbox has this directory for reasons of its own. */
  isMadeUp(path: string): boolean {
    return path === '/' || this.#ownParents.has(path) || Object.values(TEMPORARY_DIRS).includes(path);
  }

  isCache(path: string): boolean {
    return this.#caches.has(path);
  }

  /** Where it can be delivered, such a directory is like any other. */
  isCacheParent(path: string): boolean {
    return (
      this.#caches.hasParent(path) && this.rules.whyNotWritten(path, this.copy.snapshot.sites) !== undefined
    );
  }

  isLog(path: string): boolean {
    return path === this.copy.logs.stdout || path === this.copy.logs.stderr;
  }

  isTemporary(path: string): boolean {
    return depthIn(this.#temporaryDirs, path) > depthIn(this.#lastingDirs, path) && !this.rules.placeOf(path);
  }

  isTemporaryRoot(path: string): boolean {
    return this.#temporaryDirs.includes(path) && this.isTemporary(path);
  }

  /** Whether a file that a job leaves at this path is still there for the next. */
  isLasting(path: string): boolean {
    return !this.isTemporary(path) || (this.rules.isCheckable(path) && !this.isTemporaryRoot(path));
  }

  /** Whether a path that is missing on this login node is missing on a compute node too. */
  isCheckable(path: string): boolean {
    return this.rules.isCheckable(path) || this.sourceOf(path) === 'system' || STRAY_PATH.test(path);
  }

  #mountOf(path: string): string | undefined {
    for (let end = path.length; end > 0; end = path.lastIndexOf('/', end - 1))
      if (this.#isWritableByMount.has(path.slice(0, end))) return path.slice(0, end);
    return undefined;
  }
}
