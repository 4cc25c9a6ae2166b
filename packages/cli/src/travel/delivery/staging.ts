// Builds a result's new files beside their targets, whole and with their final modes and times.
import { execFile } from 'node:child_process';
import { createHash } from 'node:crypto';
import * as fs from 'node:fs';
import { dirname, join } from 'node:path';
import { promisify } from 'node:util';
import { fileTimeOf, flush, flushFileSystem } from '@intertie/common';
import {
  type AcceptedCopy,
  creationMode,
  type DeliveryPlan,
  type HomeReason,
  homeClock,
  type NewEntry,
} from '@intertie/core';
import type { Blob } from '@intertie/protocol';
import { chunk, groupBy } from 'es-toolkit';
import pLimit from 'p-limit';
import { type Chunks, chunksOf, FILES_AT_ONCE } from '../../files/hash.ts';
import type { Download } from './download.ts';
import { fileSystemTimeUs } from './file-system-clock.ts';
import type { HoldingDirectories } from './holding-directories.ts';

/** Beyond this many entries, flushing the whole file system is quicker than flushing each. */
const MAX_SINGLE_FLUSHES = 200;
const PATHS_PER_COMMAND = 500;

type NewFile = Extract<NewEntry, { kind: 'file' }>;

export class StagingError extends Error {
  override name = 'StagingError';
  constructor(readonly reason: HomeReason) {
    super(reason.kind);
  }
}

export interface Staged {
  /** For each target, in the plan's order. */
  stages: { stage: string; kept: string }[];
  /** Where each new entry waits, by its final path. */
  pathOf: Map<string, string>;
  /** Moves a time of the copy's to home's clock. */
  clock(mtimeUs: number): number;
}

export interface StagingOptions {
  copy: AcceptedCopy;
  plan: DeliveryPlan;
  holding: HoldingDirectories;
  /** The delivery's own directory, where the logs wait. */
  record: string;
  umask: number;
  download: Download;
}

export async function stage(options: StagingOptions): Promise<Staged> {
  const { copy, plan, holding, record, umask } = options;
  const entries = plan.targets.flatMap((target) => target.entries);
  const files = entries.filter((entry) => entry.kind === 'file');
  const pathOf = new Map<string, string>();
  const at = (path: string): string => pathOf.get(path) as string;

  const stages = withUmask(umask, () =>
    plan.targets.map((target) => {
      const place = holding.stageFor(target.path);
      for (const entry of target.entries) {
        pathOf.set(entry.path, place.stage + entry.path.slice(target.path.length));
        create(entry, at(entry.path), umask);
      }
      return place;
    }),
  );
  await copyAttributes(files.filter(isRewrite), at);

  const logs = Object.entries(copy.logs).flatMap(([name, content]) =>
    content ? { content, path: name, staged: join(record, name) } : [],
  );
  await fill([...files.map((file) => ({ ...file, staged: at(file.path) })), ...logs], options.download);

  for (const file of files) if (isModeChosen(file, umask)) fs.chmodSync(at(file.path), file.mode);
  for (const { path, target } of entries.filter((entry) => entry.kind === 'hard-link'))
    if (pathOf.has(target)) fs.linkSync(at(target), at(path));
  // These are put in place one by one, so they wait outside the tree.
  for (const [place, target] of plan.targets.entries())
    for (const [index, entry] of target.entries.entries()) {
      if (entry.kind !== 'file' || !entry.isAppended) continue;
      const apart = `${stages[place]?.stage}.${index}`;
      fs.renameSync(at(entry.path), apart);
      pathOf.set(entry.path, apart);
    }

  // One clock dates all the files, so that their order holds across file systems.
  const clock = homeClock(copy, fileSystemTimeUs(stages[0]?.stage ?? record));
  for (const entry of entries) {
    if (entry.kind === 'hard-link') continue;
    const time = fileTimeOf(clock(entry.mtimeUs));
    fs.lutimesSync(at(entry.path), time, time);
  }

  const durable = entries
    .filter(({ kind }) => kind === 'file' || kind === 'directory')
    .map(({ path }) => at(path));
  const paths = [...durable, ...stages.flatMap(({ stage }) => [stage, dirname(stage)])];
  const flushAll = (): Promise<unknown> => Promise.all(holding.used.map(({ path }) => flushFileSystem(path)));
  // A file that its owner may not read cannot be flushed by itself.
  await (paths.length > MAX_SINGLE_FLUSHES
    ? flushAll()
    : pLimit(FILES_AT_ONCE).map(paths, flush).catch(flushAll));
  return { stages, pathOf, clock };
}

/** The kernel applies a default ACL in place of the umask, so creating with the job's umask gives what home would. */
function withUmask<Result>(umask: number, work: () => Result): Result {
  const own = process.umask(umask);
  try {
    return work();
  } finally {
    process.umask(own);
  }
}

function create(entry: NewEntry, path: string, umask: number): void {
  if (entry.kind === 'directory') fs.mkdirSync(path);
  else if (entry.kind === 'link') fs.symlinkSync(entry.target, path);
  else if (entry.kind === 'file')
    fs.writeFileSync(path, '', { flag: 'wx', mode: creationMode(entry.mode, umask) ?? 0o600 });
}

function isRewrite(file: NewFile): boolean {
  return file.isRewritten === true && fs.lstatSync(file.path, { throwIfNoEntry: false })?.isFile() === true;
}

function isModeChosen(file: NewFile, umask: number): boolean {
  return file.isModeSet === true || (!isRewrite(file) && creationMode(file.mode, umask) === undefined);
}

/** A file that the script overwrote keeps its group, mode and ACL. Node.js cannot copy an ACL. */
async function copyAttributes(files: NewFile[], stagedPathOf: (path: string) => string): Promise<void> {
  const options = [
    '--attributes-only',
    '--no-dereference',
    '--preserve=mode,ownership',
    '--target-directory',
  ];
  const paths = files.map(({ path }) => path);
  for (const [dir, all] of Object.entries(groupBy(paths, (path) => dirname(stagedPathOf(path)))))
    for (const some of chunk(all, PATHS_PER_COMMAND))
      await promisify(execFile)('cp', [...options, dir, ...some], { env: { PATH: '/usr/bin:/bin' } }).catch(
        () => {
          throw new StagingError({ kind: 'cannot-stage', subject: some[0] });
        },
      );
}

/** Downloads each blob once. */
async function fill(
  files: { content: Blob; path: string; staged: string }[],
  download: Download,
): Promise<void> {
  const byHash = groupBy(files, ({ content }) => content.hash);
  const missing = new Set(Object.keys(byHash));
  const blobs = Object.values(byHash).flatMap(([first]) => first?.content ?? []);
  await download(blobs, async (blob, chunks) => {
    const [first, ...others] = byHash[blob.hash] ?? [];
    if (!first) return;
    await writeChecked(first.staged, blob, chunks, first.path);
    for (const { staged, path } of others) await writeChecked(staged, blob, chunksOf(first.staged), path);
    missing.delete(blob.hash);
  });
  for (const hash of missing)
    throw new StagingError({ kind: 'damaged-result', subject: byHash[hash]?.[0]?.path });
}

async function writeChecked(path: string, blob: Blob, chunks: Chunks, subject: string): Promise<void> {
  const hash = createHash('sha256');
  let bytes = 0;
  const file = fs.openSync(path, 'w');
  try {
    for await (const part of chunks) {
      bytes += part.length;
      if (bytes > blob.bytes) break;
      hash.update(part);
      fs.writeFileSync(file, part);
    }
  } finally {
    fs.closeSync(file);
  }
  if (bytes !== blob.bytes || hash.digest('hex') !== blob.hash)
    throw new StagingError({ kind: 'damaged-result', subject });
}
