import { spawnSync } from 'node:child_process';
import { createHash } from 'node:crypto';
import {
  accessSync,
  type BigIntStats,
  closeSync,
  constants,
  type Dirent,
  lstatSync,
  openSync,
  readdirSync,
  readlinkSync,
  readSync,
} from 'node:fs';
import { dirname } from 'node:path';
import { type HomeEntry, type HomeFiles, interpreterIn, type Permission } from '@intertie/core';
import type { Blob } from '@intertie/protocol';
import { attempt, chunk, memoize } from 'es-toolkit';
import { revalidated, stampOf } from '../../files/file-version.ts';
import { readElf } from '../../programs/elf.ts';

/** The times during which the user's jobs ran at home or were delivered, by the file system's clock. */
export type BusyPeriods = { fromMs: number; toMs: number }[];

/** These errors are answers: a job at home would get them too. Any other means that we cannot tell. */
const ANSWERS = ['ENOENT', 'ENOTDIR', 'EACCES', 'EPERM', 'EROFS', 'ELOOP', 'ENAMETOOLONG', 'ETXTBSY'];
const ACCESS_MODES = { read: constants.R_OK, write: constants.W_OK, execute: constants.X_OK };
/** Linux reads no more of a script's first line. */
const FIRST_LINE_BYTES = 256;
const READ_BYTES = 2 ** 20;
const PATHS_PER_COMMAND = 400;

/** Home's real files. It remembers what it finds, so make one for each check. */
export class DiskFiles implements HomeFiles {
  constructor(private readonly busyPeriods: BusyPeriods) {}

  readonly entryAt = memoize((path: string): HomeEntry | undefined => {
    const stats = this.#statsOf(path);
    if (!stats) return undefined;
    return {
      type: typeOf(stats),
      mode: Number(stats.mode & 0o7777n),
      bytes: Number(stats.size),
      version: stampOf(stats),
      link: stats.isSymbolicLink() ? answerOf(() => readlinkSync(path)) : undefined,
      isUsers: Number(stats.uid) === process.getuid?.(),
      hasOtherNames: stats.isFile() && stats.nlink > 1n,
    };
  });

  readonly listingOf = memoize((path: string): Map<string, HomeEntry['type']> | undefined => {
    const entries = answerOf(() => readdirSync(path, { withFileTypes: true }));
    return entries && new Map(entries.map((entry) => [entry.name, typeOf(entry)]));
  });

  readonly interpreterOf = memoize((path: string): string | undefined => {
    const start = Buffer.alloc(FIRST_LINE_BYTES);
    const bytes = answerOf(() => withFile(path, (file) => readSync(file, start)));
    return interpreterIn(start.toString('utf8', 0, bytes ?? 0)) ?? answerOf(() => readElf(path))?.loader;
  });

  /** An NFS client remembers for up to a minute that a name is missing. Opening the directory makes it ask again. */
  readonly #refresh = memoize((dir: string): void => {
    attempt(() => closeSync(openSync(dir, constants.O_RDONLY | constants.O_DIRECTORY)));
  });

  permits(path: string, permission: Permission): boolean {
    return answerOf(() => accessSync(path, ACCESS_MODES[permission]) ?? true) ?? false;
  }

  hasContent(path: string, content: Blob): boolean {
    const hash = createHash('sha256');
    const buffer = Buffer.allocUnsafe(Math.min(content.bytes + 1, READ_BYTES));
    const digestOf = (file: number): string => {
      for (let bytes = readSync(file, buffer); bytes > 0; bytes = readSync(file, buffer))
        hash.update(buffer.subarray(0, bytes));
      return hash.digest('hex');
    };
    return answerOf(() => withFile(path, digestOf)) === content.hash;
  }

  firstWithOwnRights(entries: { path: string; dir: string }[]): string | undefined {
    const withAcl = havingAcls([...new Set(entries.flatMap(({ path, dir }) => [path, dir]))]);
    const usersGroups = process.getgroups?.() ?? [];
    return entries.find(({ path, dir }) => {
      const [entry, parent] = [path, dir].map((each) => this.#statsOf(each));
      if (!entry || !parent) return false;
      const hasOwnGroup = entry.gid !== parent.gid && Number(entry.gid) !== process.getgid?.();
      // A duplicate can get only a group that the user is in.
      const wouldKeepGroup = dir === dirname(path) || usersGroups.includes(Number(entry.gid));
      return (hasOwnGroup && wouldKeepGroup) || (withAcl.has(path) && !withAcl.has(dir));
    })?.path;
  }

  isFromOtherJob(path: string): boolean {
    const changedMs = Number(this.#statsOf(path)?.ctimeNs) / 1e6;
    return this.busyPeriods.some(({ fromMs, toMs }) => fromMs <= changedMs && changedMs <= toMs);
  }

  #statsOf(path: string): BigIntStats | undefined {
    this.#refresh(dirname(path));
    const stats = answerOf(() => lstatSync(path, { bigint: true, throwIfNoEntry: false }));
    return stats && (answerOf(() => revalidated(path, stats)) ?? stats);
  }
}

/** Node.js cannot read an ACL, but `ls` marks one with "+". If a path has gone, the comparison drops the copy. */
function havingAcls(paths: string[]): Set<string> {
  return new Set(
    chunk(paths, PATHS_PER_COMMAND).flatMap((some) => {
      const options = { env: { PATH: '/usr/bin:/bin' }, encoding: 'utf8', maxBuffer: 2 ** 24 } as const;
      const { stdout, error } = spawnSync('ls', ['-dnU', '--escape', ...some], options);
      if (error) throw error;
      const lines = stdout.split('\n');
      return some.filter((_, at) => /^.{10}\+/.test(lines[at] ?? ''));
    }),
  );
}

function answerOf<Answer>(ask: () => Answer): Answer | undefined {
  try {
    return ask();
  } catch (error) {
    if (ANSWERS.includes((error as NodeJS.ErrnoException).code ?? '')) return undefined;
    throw error;
  }
}

function withFile<Result>(path: string, use: (file: number) => Result): Result {
  // If a named pipe has taken the file's place, opening it must not wait for a writer.
  const file = openSync(path, constants.O_RDONLY | constants.O_NONBLOCK | constants.O_NOFOLLOW);
  try {
    return use(file);
  } finally {
    closeSync(file);
  }
}

function typeOf(entry: Dirent | BigIntStats): HomeEntry['type'] {
  if (entry.isFile()) return 'file';
  if (entry.isDirectory()) return 'directory';
  return entry.isSymbolicLink() ? 'link' : 'special';
}
