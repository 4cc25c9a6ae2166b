// Finds the files that a task created or changed, and that its output patterns match.
import { type BigIntStats, readlinkSync } from 'node:fs';
import { join } from 'node:path';
import {
  type Cause,
  globMatcher,
  isDirectory,
  LIMITS,
  type ManifestEntry,
  parentsOf,
} from '@intertie/protocol';
import { type WalkEntry, walk } from '../io/walk.ts';

const MAX_VISITED = 5 * LIMITS.filesPerSet;

/** Describes what was in a task's directory before the task ran. */
export interface InitialFiles {
  entryAt(path: string): ManifestEntry | undefined;
  /** Whether a file is only the empty mount point of an input, which the task moved with its directory. */
  isMountPoint(stats: BigIntStats): boolean;
  hasSameBytes(entry: ManifestEntry, stats: BigIntStats): Promise<boolean>;
  hasSameMetadata(entry: ManifestEntry, stats: BigIntStats): boolean;
}

export interface FinishedTask {
  workDir: string;
  /** The path at which the task saw `workDir`. */
  taskDir: string;
  /** If there are no patterns, everything that the task created or changed is an output. */
  patterns: string[];
  /** If true, the origin accepts changed inputs, links, modes and times as outputs (`Work.exact_outputs`). */
  exact: boolean;
  before: InitialFiles;
  maxBytes: number;
}

export class OutputsRefusedError extends Error {
  constructor(
    readonly reason: Cause,
    detail: string,
  ) {
    super(detail);
  }
}

interface Changes {
  wanted: WalkEntry[];
  /** Whether a path is new or changed, and no pattern matches it. */
  isLeftOut(path: string): Promise<boolean>;
  /** The first pattern that matches no change. */
  missing: string | undefined;
}

export async function findChanges(task: FinishedTask): Promise<Changes> {
  const { workDir, patterns, before } = task;
  const matchers = patterns.map((pattern) => ({ pattern, test: globMatcher(pattern), matched: false }));
  const [wanted, unwanted]: [WalkEntry[], Set<string>] = [[], new Set()];
  // Comparing an input may mean reading it, so inputs that no pattern matches are compared only on demand.
  const unmatchedInputs = new Map<string, WalkEntry>();
  let visited = 0;
  for await (const found of walk(workDir)) {
    if (++visited > MAX_VISITED)
      throw new OutputsRefusedError('output-refused', `it left more than ${MAX_VISITED} files`);
    // An overlay file system marks a removed input with a character device.
    if (found.stats?.isCharacterDevice()) continue;
    const matching = matchers.filter(({ test }) => test(found.path));
    if (patterns.length > 0 && matching.length === 0) {
      if (before.entryAt(found.path)) unmatchedInputs.set(found.path, found);
      else unwanted.add(found.path);
    } else if (!(await isUnchanged(task, found))) {
      if (found.stats && before.isMountPoint(found.stats))
        throw new OutputsRefusedError('vanished', 'the site was upgraded while it ran');
      for (const matcher of matching) matcher.matched = true;
      for (const parent of parentsOf(found.path)) unwanted.delete(parent);
      if (wanted.push(found) > LIMITS.filesPerSet)
        throw new OutputsRefusedError('output-refused', `there are more than ${LIMITS.filesPerSet} outputs`);
    }
  }
  const isLeftOut = async (path: string): Promise<boolean> => {
    const input = unmatchedInputs.get(path);
    return input ? !(await isUnchanged(task, input)) : unwanted.has(path);
  };
  return { wanted, isLeftOut, missing: matchers.find(({ matched }) => !matched)?.pattern };
}

async function isUnchanged(
  { workDir, exact, before }: FinishedTask,
  { path, stats }: WalkEntry,
): Promise<boolean> {
  const entry = before.entryAt(path);
  if (!entry || !stats) return false;
  if (isDirectory(entry)) return stats.isDirectory();
  if (exact && !before.hasSameMetadata(entry, stats)) return false;
  if (stats.isSymbolicLink()) return readlinkSync(join(workDir, path)) === entry.link;
  return stats.isFile() && before.hasSameBytes(entry, stats);
}
