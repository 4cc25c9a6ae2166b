import { isUtf8 } from 'node:buffer';
import {
  accessSync,
  type BigIntStats,
  constants,
  lstatSync,
  readdirSync,
  readlinkSync,
  realpathSync,
  statSync,
} from 'node:fs';
import { errorCode, UserError } from '@intertie/common';
import { LIMITS, pathProblem, TREE_ROOT } from '@intertie/protocol';
import { attempt, remove } from 'es-toolkit';
import { aliasesOfCredentials } from '../files/credential-aliases.ts';
import { isCredentialDirectory, isCredentialFile } from '../files/credentials.ts';
import type { FileIndex } from '../files/file-index.ts';
import { revalidated } from '../files/file-version.ts';
import type { LeftOut } from '../files/left-out.ts';
import { isDiskFile, type LocalEntry, localFile, metadataOf } from '../files/local-entry.ts';

const OWN_UID = process.getuid?.();
const LEAVE_OUT = 'or leave it out with --leave-out';

export interface WalkRules {
  /** What asked for the tree, such as "--conda bio". */
  label: string;
  /** Whether to leave out what lies at this real path, with all beneath it. */
  skips?(path: string): boolean;
  /** Whether the link at this path, if it leads to a regular file, is replaced by that file. */
  follows?(link: string): boolean;
}

/** Lists a tree on disk by the metadata of its files. It opens only those that might be credentials. */
export class TreeWalker {
  readonly entries: LocalEntry[] = [];
  /** Maps each further name of a file to the entry that has its first name. */
  readonly hardLinks = new Map<string, string>();
  readonly leftOut: LeftOut[] = [];
  /** The paths on disk of the links in the tree and on the way to it. */
  readonly linkPaths: string[] = [];
  readonly #firstNames = new Map<string, string>();

  constructor(
    private readonly rules: WalkRules,
    private readonly index: FileIndex,
  ) {}

  /** Adds what lies at the real path `source`, as the entry `path`. */
  add(source: string, path = TREE_ROOT): void {
    if (this.rules.skips?.(source)) return;
    // A path that is made of a directory's names can only be too long, and most are far too short for that.
    const problem = Buffer.byteLength(path) > LIMITS.pathPartBytes && pathProblem(path);
    if (problem) throw this.#refusal(source, `${problem}. Rename it, ${LEAVE_OUT}`);
    if (this.entries.length >= LIMITS.filesPerTree) {
      const limit = LIMITS.filesPerTree.toLocaleString('en-US');
      throw new UserError(
        `${this.rules.label} has more than ${limit} files. Carry only the directories that the job reads, or pack small files with tar.`,
      );
    }
    try {
      this.#addByType(source, path, lstatSync(source, { bigint: true }));
    } catch (error) {
      const code = errorCode(error);
      if (code === 'EACCES' || code === 'EPERM') this.leftOut.push({ path: source, reason: 'unreadable' });
      else if (code !== 'ENOENT') throw error;
      else if (source.includes('\uFFFD'))
        throw this.#refusal(
          source,
          `has a name that is not UTF-8. Rename it, or name its directory with --leave-out`,
        );
      // Any other file that is missing has been removed since its directory was listed.
    }
  }

  /** Leaves out the files that are credentials under another name. Call this once the tree is complete. */
  leaveOutAliases(): void {
    const seen = [...this.linkPaths, ...this.leftOut.map(({ path }) => path)];
    const aliases = aliasesOfCredentials(this.entries.filter(isDiskFile), seen);
    for (const { source } of aliases) this.leftOut.push({ path: source, reason: 'credential' });
    const unwanted = new Set<LocalEntry>(aliases);
    remove(this.entries, (entry) => unwanted.has(entry));
  }

  #addByType(source: string, path: string, stats: BigIntStats): void {
    if (stats.isFile()) this.#addFile(source, path, stats);
    else if (stats.isDirectory()) this.#addDirectory(source, path, stats);
    else if (stats.isSymbolicLink()) this.#addLink(source, path, stats);
    else this.leftOut.push({ path: source, reason: 'special' });
  }

  #addFile(source: string, path: string, cached: BigIntStats): void {
    const isOwnAndReadable = Number(cached.uid) === OWN_UID && (cached.mode & 0o400n) !== 0n;
    if (!isOwnAndReadable) accessSync(source, constants.R_OK);
    const stats = revalidated(source, cached);
    const file = localFile(path, source, stats);
    if (isCredentialFile(file, this.index)) {
      this.leftOut.push({ path: source, reason: 'credential' });
      return;
    }
    this.entries.push(file);
    if (stats.nlink === 1n) return;
    const inode = `${stats.dev} ${stats.ino}`;
    const first = this.#firstNames.get(inode);
    if (first === undefined) this.#firstNames.set(inode, path);
    else this.hardLinks.set(path, first);
  }

  #addDirectory(source: string, path: string, stats: BigIntStats): void {
    const names = readdirSync(source).sort();
    if (isCredentialDirectory(source, names)) {
      this.leftOut.push({ path: source, reason: 'credential' });
      return;
    }
    this.entries.push({ kind: 'directory', path, ...metadataOf(stats) });
    const parent = source === '/' ? '' : source;
    for (const name of names) this.add(`${parent}/${name}`, `${path}/${name}`);
  }

  #addLink(source: string, path: string, stats: BigIntStats): void {
    this.linkPaths.push(source);
    if (this.rules.follows?.(source)) {
      const [, linked] = attempt(() => statSync(source, { bigint: true }));
      if (linked?.isFile()) {
        this.#addFile(realpathSync.native(source), path, linked);
        return;
      }
    }
    const target = readlinkSync(source, 'buffer');
    if (!isUtf8(target) || target.length > LIMITS.pathBytes)
      throw this.#refusal(source, `links to a path that is too long or not UTF-8. Change it, ${LEAVE_OUT}`);
    this.entries.push({ kind: 'link', path, target: target.toString(), mtimeUs: metadataOf(stats).mtimeUs });
  }

  #refusal(source: string, problemAndCure: string): UserError {
    return new UserError(`${this.rules.label}: ${JSON.stringify(source)} ${problemAndCure}.`);
  }
}
