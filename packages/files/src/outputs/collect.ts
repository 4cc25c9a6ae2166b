import { type BigIntStats, chmodSync, readlinkSync } from 'node:fs';
import { dirname, join, relative } from 'node:path';
import { formatSize, microsecondsOf } from '@intertie/common';
import {
  type Cause,
  type FileSet,
  globMatcher,
  isDirectory,
  LIMITS,
  linkProblem,
  MalformedError,
  type ManifestEntry,
  parentsOf,
} from '@intertie/protocol';
import pLimit from 'p-limit';
import type { BlobStore } from '../blobs/blob-store.ts';
import { storeFileSet } from '../blobs/manifests.ts';
import { type Found, isUtf8Name, walk } from '../io/walk.ts';

const MAX_VISITED = 5 * LIMITS.filesPerSet;
const FILES_AT_ONCE = 8;
const OWNER_READS = 0o400;

/** What was in a task's directory before it ran. */
export interface InitialFiles {
  entryAt(path: string): ManifestEntry | undefined;
  /** Whether a file only stood under a mounted input, and was moved with its directory. */
  isMountPoint(stats: BigIntStats): boolean;
  hasSameBytes(entry: ManifestEntry, stats: BigIntStats): Promise<boolean>;
  hasSameMetadata(entry: ManifestEntry, stats: BigIntStats): boolean;
}

export interface Harvest {
  workDir: string;
  /** The same directory, as the task knew it. */
  taskDir: string;
  /** With none, all that the task created or changed. */
  patterns: string[];
  /** See `Work.exact_outputs` in the schema. */
  exact: boolean;
  before: InitialFiles;
  maxBytes: number;
}

export interface Collected {
  outputs?: FileSet;
  /** Fails a task that would otherwise have succeeded. */
  problem?: Problem;
  /** What cannot travel and was left behind, in a task that did not ask for it. */
  skipped: string[];
}

interface Problem {
  cause: Cause;
  detail: string;
}

interface Output {
  path: string;
  stats: BigIntStats;
  link?: string;
}

class Refusal extends Error {
  constructor(
    readonly reason: Cause,
    detail: string,
  ) {
    super(detail);
  }
}

/** Takes a finished task's outputs onto a shelf. It follows no link, so it sees only the task's own files. */
export async function collectOutputs(harvest: Harvest, blobStore: BlobStore): Promise<Collected> {
  try {
    return await collect(harvest, blobStore);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof MalformedError)) throw error;
    return {
      problem: { cause: error instanceof Refusal ? error.reason : 'output-refused', detail: error.message },
      skipped: [],
    };
  }
}

async function collect(harvest: Harvest, blobStore: BlobStore): Promise<Collected> {
  const { patterns, exact, before } = harvest;
  const { wanted, staysBehind, missing } = await findChanges(harvest);
  const outputs: Output[] = [];
  const [skipped, problems]: [string[], Problem[]] = [[], []];
  const refuse = (path: string, why: string): void => {
    problems.push({ cause: 'output-refused', detail: `${JSON.stringify(path)} ${why}` });
  };
  for (const found of wanted) {
    const { path } = found;
    const output = asOutput(harvest, found);
    if (!output && patterns.length === 0) skipped.push(path);
    else if (!output)
      refuse(path, 'is a link that cannot travel, a special file, or has a name that is not UTF-8');
    else if (!exact && before.entryAt(path))
      refuse(path, "is an input that the task changed, and the job's own gateway is too old to take it back");
    else if (output.link !== undefined && (await staysBehind(join(dirname(path), output.link, '.'))))
      refuse(path, `is a link to ${JSON.stringify(output.link)}, which no --out names`);
    else outputs.push(output);
  }
  if (missing !== undefined)
    problems.push({
      cause: 'output-missing',
      detail: `no new or changed file matches ${JSON.stringify(missing)}`,
    });
  return { outputs: await shelve(harvest, outputs, blobStore), skipped, problem: problems[0] };
}

interface Changes {
  wanted: Found[];
  /** Whether a path is new or changed, and no pattern matches it. */
  staysBehind(path: string): Promise<boolean>;
  /** The first pattern that matches no change. */
  missing: string | undefined;
}

async function findChanges(harvest: Harvest): Promise<Changes> {
  const { workDir, patterns, before } = harvest;
  const matchers = patterns.map((pattern) => ({ pattern, test: globMatcher(pattern), matched: false }));
  const [wanted, unwanted]: [Found[], Set<string>] = [[], new Set()];
  // Comparing an input may mean reading it, so these are compared only on demand.
  const unmatchedInputs = new Map<string, Found>();
  let visited = 0;
  for await (const found of walk(workDir)) {
    if (++visited > MAX_VISITED)
      throw new Refusal('output-refused', `it left more than ${MAX_VISITED} files`);
    // That is how an overlay marks an input that was removed.
    if (found.stats?.isCharacterDevice()) continue;
    const matching = matchers.filter(({ test }) => test(found.path));
    if (patterns.length > 0 && matching.length === 0) {
      if (before.entryAt(found.path)) unmatchedInputs.set(found.path, found);
      else unwanted.add(found.path);
    } else if (!(await isUnchanged(harvest, found))) {
      if (found.stats && before.isMountPoint(found.stats))
        throw new Refusal('vanished', 'the site was upgraded while it ran');
      for (const matcher of matching) matcher.matched = true;
      for (const parent of parentsOf(found.path)) unwanted.delete(parent);
      if (wanted.push(found) > LIMITS.filesPerSet)
        throw new Refusal('output-refused', `there are more than ${LIMITS.filesPerSet} outputs`);
    }
  }
  const staysBehind = async (path: string): Promise<boolean> => {
    const input = unmatchedInputs.get(path);
    return input ? !(await isUnchanged(harvest, input)) : unwanted.has(path);
  };
  return { wanted, staysBehind, missing: matchers.find(({ matched }) => !matched)?.pattern };
}

async function isUnchanged({ workDir, exact, before }: Harvest, { path, stats }: Found): Promise<boolean> {
  const entry = before.entryAt(path);
  if (!entry || !stats) return false;
  if (isDirectory(entry)) return stats.isDirectory();
  if (exact && !before.hasSameMetadata(entry, stats)) return false;
  if (stats.isSymbolicLink()) return readlinkSync(join(workDir, path)) === entry.link;
  return stats.isFile() && before.hasSameBytes(entry, stats);
}

/** Undefined for what cannot travel. A link to the task's directory by its absolute path becomes relative. */
function asOutput({ workDir, taskDir, exact }: Harvest, { path, stats }: Found): Output | undefined {
  if (stats?.isFile() || stats?.isDirectory()) return { path, stats };
  if (!exact || !stats?.isSymbolicLink()) return undefined;
  const target = readlinkSync(join(workDir, path));
  const link = `${target}/`.startsWith(`${taskDir}/`)
    ? relative(join(taskDir, dirname(path)), target) || '.'
    : target;
  return isUtf8Name(link) && !linkProblem(path, link) ? { path, stats, link } : undefined;
}

async function shelve(
  { workDir, exact, maxBytes }: Harvest,
  outputs: Output[],
  blobStore: BlobStore,
): Promise<FileSet | undefined> {
  if (outputs.reduce((sum, { stats }) => sum + (stats.isFile() ? Number(stats.size) : 0), 0) > maxBytes) {
    throw new Refusal(
      'disk-limit',
      `its outputs hold more than the ${formatSize(maxBytes)} that the limit leaves`,
    );
  }
  const entries = await pLimit(FILES_AT_ONCE).map(
    outputs,
    async ({ path, stats, link }): Promise<ManifestEntry> => {
      const mode = (Number(stats.mode) & 0o777) | OWNER_READS;
      // The shelf shares the file, so it must be readable and must not be setuid.
      if (stats.isFile() && mode !== (Number(stats.mode) & 0o7777)) chmodSync(join(workDir, path), mode);
      return {
        path,
        link,
        content: stats.isFile() ? await blobStore.importFile(join(workDir, path)) : undefined,
        executable: stats.isFile() && (mode & 0o100) !== 0,
        ...(exact && { mode: link === undefined ? mode : undefined, mtimeUs: microsecondsOf(stats.mtimeNs) }),
      };
    },
  );
  return storeFileSet(blobStore, entries);
}

/** Why a host's outputs are not what was asked for, or undefined if they are. It may have collected anything. */
export function outputsProblem(
  entries: readonly ManifestEntry[],
  { patterns, complete }: { patterns: readonly string[]; complete: boolean },
): string | undefined {
  const matchers = patterns.map(globMatcher);
  const unwanted = entries.find(({ path }) => matchers.length > 0 && !matchers.some((test) => test(path)));
  if (unwanted) return `the site returned ${JSON.stringify(unwanted.path)}, which was not asked for`;
  const missing = complete ? matchers.findIndex((test) => !entries.some(({ path }) => test(path))) : -1;
  return missing === -1 ? undefined : `the site returned nothing for ${JSON.stringify(patterns[missing])}`;
}
