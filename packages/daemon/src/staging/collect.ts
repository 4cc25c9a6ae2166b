import { chmodSync, type Dirent, lstatSync, readdirSync, type Stats, statSync } from 'node:fs';
import { chmod, opendir } from 'node:fs/promises';
import { join } from 'node:path';
import { formatSize } from '@intertie/api';
import {
  type Cause,
  type FileSet,
  globMatcher,
  LIMITS,
  MalformedError,
  type ManifestEntry,
  pathProblem,
} from '@intertie/protocol';
import pLimit from 'p-limit';
import { shelveSet } from './manifests.ts';
import type { Shelf } from './shelf.ts';

const MAX_VISITED = 5 * LIMITS.filesPerSet;
const FILES_AT_ONCE = 8;
const SMALL_DIRECTORY_BYTES = 4_096;

export interface Harvest {
  workDir: string;
  /** With none, all that the task created. */
  patterns: string[];
  inputs: {
    /** What was there before the task ran. It is never an output, and matches no pattern. */
    paths(): ReadonlySet<string>;
    /** The input that this file only stands for, if it does. */
    behind(path: string, stats: Stats): Promise<{ source: string; executable: boolean } | undefined>;
  };
  maxBytes: number;
}

export interface Collected {
  outputs?: FileSet;
  /** Fails a task that would otherwise have succeeded. */
  problem?: { cause: Cause; detail: string };
  /** Links and the like that were left behind, in a task that did not ask for them. */
  skipped: string[];
}

interface Found {
  path: string;
  kind: 'file' | 'directory' | 'other';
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
export async function collectOutputs(harvest: Harvest, shelf: Shelf): Promise<Collected> {
  try {
    return await collect(harvest, shelf);
  } catch (error) {
    if (!(error instanceof Refusal || error instanceof MalformedError)) throw error;
    return {
      problem: { cause: error instanceof Refusal ? error.reason : 'output-refused', detail: error.message },
      skipped: [],
    };
  }
}

async function collect(harvest: Harvest, shelf: Shelf): Promise<Collected> {
  const { workDir, patterns } = harvest;
  const before = harvest.inputs.paths();
  const matchers = patterns.map((pattern) => ({ pattern, test: globMatcher(pattern), matched: false }));
  const wanted: Found[] = [];
  for await (const found of walk(workDir)) {
    if (before.has(found.path)) continue;
    const matching = matchers.filter(({ test }) => test(found.path));
    for (const matcher of matching) matcher.matched = true;
    if (matching.length > 0 || patterns.length === 0) wanted.push(found);
    if (wanted.length > LIMITS.filesPerSet) {
      throw new Refusal('output-refused', `there are more than ${LIMITS.filesPerSet} outputs`);
    }
  }

  const skipped = wanted.filter(({ kind }) => kind === 'other').map(({ path }) => path);
  const outputs = await shelve(
    harvest,
    wanted.filter(({ kind }) => kind !== 'other'),
    shelf,
  );
  if (patterns.length === 0) return { outputs, skipped };
  const missing = matchers.find(({ matched }) => !matched)?.pattern;
  if (skipped.length > 0) {
    const detail = `${JSON.stringify(skipped[0])} is a link, a special file, or has a name that cannot travel`;
    return { outputs, skipped: [], problem: { cause: 'output-refused', detail } };
  }
  if (missing === undefined) return { outputs, skipped };
  return {
    outputs,
    skipped,
    problem: { cause: 'output-missing', detail: `no new file matches ${JSON.stringify(missing)}` },
  };
}

async function shelve(
  { workDir, inputs, maxBytes }: Harvest,
  wanted: Found[],
  shelf: Shelf,
): Promise<FileSet | undefined> {
  const limit = pLimit(FILES_AT_ONCE);
  const files = await limit.map(wanted, async ({ path, kind }) => {
    if (kind !== 'file') return { path, bytes: 0, executable: false, source: undefined };
    const source = join(workDir, path);
    const stats = lstatSync(source);
    if (!(stats.mode & 0o400)) await chmod(source, (stats.mode & 0o777) | 0o400);
    return {
      path,
      bytes: stats.size,
      executable: (stats.mode & 0o100) !== 0,
      source,
      ...(await inputs.behind(source, stats)),
    };
  });
  if (files.reduce((sum, { bytes }) => sum + bytes, 0) > maxBytes) {
    throw new Refusal(
      'disk-limit',
      `its outputs hold more than the ${formatSize(maxBytes)} that the limit leaves`,
    );
  }
  const entries = await limit.map(
    files,
    async ({ path, source, executable }): Promise<ManifestEntry> => ({
      path,
      executable,
      content: source === undefined ? undefined : await shelf.adopt(source),
    }),
  );
  return shelveSet(shelf, entries);
}

/** A directory's own size bounds its entries, so a small one can be read in one step. */
async function entriesOf(dir: string): Promise<AsyncIterable<Dirent> | Dirent[]> {
  return statSync(dir).size <= SMALL_DIRECTORY_BYTES
    ? readdirSync(dir, { withFileTypes: true })
    : opendir(dir);
}

async function* walk(root: string): AsyncGenerator<Found> {
  const pending = [''];
  let visited = 0;
  for (let parent = pending.pop(); parent !== undefined; parent = pending.pop()) {
    chmodSync(join(root, parent), 0o700);
    for await (const entry of await entriesOf(join(root, parent))) {
      if (++visited > MAX_VISITED)
        throw new Refusal('output-refused', `it left more than ${MAX_VISITED} files`);
      const path = parent ? `${parent}/${entry.name}` : entry.name;
      // Bytes that are not UTF-8 read as U+FFFD, and that spelling could name a link beside them.
      const travels = !pathProblem(path) && !entry.name.includes('\uFFFD');
      const kind =
        travels && entry.isFile() ? 'file' : travels && entry.isDirectory() ? 'directory' : 'other';
      if (kind === 'directory') pending.push(path);
      yield { path, kind };
    }
  }
}

/** Why a host's outputs are not what was asked for, or undefined if they are. It may have collected anything. */
export function outputsProblem(
  entries: readonly ManifestEntry[],
  { patterns, complete }: { patterns: readonly string[]; complete: boolean },
  inputs: ReadonlySet<string>,
): string | undefined {
  const matchers = patterns.map(globMatcher);
  const isAskedFor = (path: string): boolean => matchers.length === 0 || matchers.some((test) => test(path));
  const unwanted = entries.find(({ path }) => inputs.has(path) || !isAskedFor(path));
  if (unwanted) return `the site returned ${JSON.stringify(unwanted.path)}, which was not asked for`;
  const missing = complete ? matchers.findIndex((test) => !entries.some(({ path }) => test(path))) : -1;
  return missing === -1 ? undefined : `the site returned nothing for ${JSON.stringify(patterns[missing])}`;
}
