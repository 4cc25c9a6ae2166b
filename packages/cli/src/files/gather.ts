import { existsSync, lstatSync, readlinkSync, statSync } from 'node:fs';
import { readdir, realpath } from 'node:fs/promises';
import { posix } from 'node:path';
import { microsecondsOf, quoted, UserError } from '@intertie/common';
import { LIMITS, linkProblem, parentsOf, pathProblem } from '@intertie/protocol';
import { memoize } from 'es-toolkit';
import { isDynamicPattern } from 'tinyglobby';
import { aliasesOfCredentials } from './credential-aliases.ts';
import { isCredentialDirectory, isCredentialFile } from './credentials.ts';
import { indexOfInputs } from './file-index.ts';
import { revalidated } from './file-version.ts';
import { type LeftOut, noteLeftOut } from './left-out.ts';
import { isDiskFile, type LocalEntry, type LocalLink, localFile, metadataOf } from './local-entry.ts';
import { expandGlobs, isInside, taskRelativePath } from './paths.ts';
import { REPLACED_DIR } from './replaced-files.ts';
import { isTempName } from './temp-files.ts';

export interface LinkContext {
  /** The task's other inputs, which a link may point to. */
  shared?: ReadonlyMap<string, LocalEntry>;
  /** Paths that must be real directories in the task, since outputs are asked for beneath them. */
  directories?: readonly string[];
  /** Whether --leave-out covers this real path. */
  skips?(path: string): boolean;
}

/**
 * Collects the inputs that `paths` name. A relative link stays a link if its target is an input too. Any other link is
 * replaced by its target, which must lie beneath the current directory. A credential is sent only if it is named
 * outright in `paths`, and not if it is in a directory, matches a glob, or is among the `matches` found by the caller.
 */
export async function gather(
  paths: string[],
  linkContext: LinkContext = {},
  matches: string[] = [],
): Promise<Map<string, LocalEntry>> {
  const named = [...matches];
  const outright = new Set(paths.map((given) => taskRelativePath(given, '--in')));
  for (const path of outright) {
    const isGlob = !existsSync(path) && isDynamicPattern(path);
    for (const match of isGlob ? await expandGlobs([path], '--in') : [path]) named.push(match);
  }
  return new InputCollector(named, outright, linkContext).run();
}

function refusal(path: string, problem: string, cure: string): UserError {
  return new UserError(`The input ${JSON.stringify(path)} ${problem}. ${cure}`);
}

function realPathOf(path: string): Promise<string | undefined> {
  return realpath(path).catch(({ code }: NodeJS.ErrnoException) => {
    if (code === 'ENOENT' || code === 'ENOTDIR' || code === 'ELOOP') return undefined;
    throw refusal(path, `cannot be read (${code})`, 'Check its permissions, or leave it out.');
  });
}

/** A glob or a cell may reach into a directory of credentials, which is then never listed. */
const isCredentialParent = memoize((dir: string) => isCredentialDirectory(posix.resolve(dir)));

class InputCollector {
  readonly #entries = new Map<string, LocalEntry>();
  /** Whether a link stays a link can be decided only after all other inputs have been found. */
  readonly #links: { link: LocalLink; ancestors: string[] }[] = [];
  /** The paths of all links that were met, whether or not they stay links. */
  readonly #linkPaths: string[] = [];
  readonly #directories: Set<string>;
  readonly #leftOut: LeftOut[] = [];

  constructor(
    private readonly named: string[],
    private readonly outright: Set<string>,
    private readonly linkContext: LinkContext,
  ) {
    this.#directories = new Set([...named.flatMap(parentsOf), ...(linkContext.directories ?? [])]);
  }

  async run(): Promise<Map<string, LocalEntry>> {
    for (const path of this.named) {
      await this.#sourceOf(path);
      if (this.outright.has(path) || !parentsOf(path).some((dir) => isCredentialParent(dir)))
        await this.#add(path, []);
      else this.#leaveOut(path);
    }
    // The list grows as linked directories are read.
    for (const { link, ancestors } of this.#links)
      if (!(await this.#staysLink(link))) await this.#addTarget(link.path, ancestors);
    await this.#leaveOutAliases();
    noteLeftOut(this.#leftOut, 'To send one on purpose, name the file itself with --in.');
    return this.#entries;
  }

  async #add(path: string, ancestors: string[]): Promise<void> {
    if (this.linkContext.skips?.(posix.join(process.cwd(), path))) return;
    const problem = path === '.' ? undefined : pathProblem(path);
    if (problem) throw refusal(path, problem, 'Rename it.');
    if (this.#entries.size >= LIMITS.filesPerSet)
      throw refusal(path, `is beyond the limit of ${LIMITS.filesPerSet} inputs`, 'Pack them with tar.');
    const stats = lstatSync(path, { bigint: true, throwIfNoEntry: false });
    const target = stats?.isSymbolicLink() ? readlinkSync(path) : undefined;
    if (target !== undefined) this.#linkPaths.push(path);
    if (!stats || target === undefined || linkProblem(path, target) || this.#directories.has(path))
      return this.#addTarget(path, ancestors);
    const link: LocalLink = { kind: 'link', path, target, mtimeUs: microsecondsOf(stats.mtimeNs) };
    this.#entries.set(path, link);
    this.#links.push({ link, ancestors });
  }

  async #addTarget(path: string, ancestors: string[]): Promise<void> {
    const source = await this.#sourceOf(path);
    if (this.linkContext.skips?.(source)) return void this.#entries.delete(path);
    if (ancestors.includes(source))
      throw refusal(path, 'is a link to a directory that holds it', 'Remove the link.');
    const stats = statSync(source, { bigint: true });
    if (stats.isFile()) {
      const file = localFile(path, source, revalidated(source, stats));
      if (this.outright.has(path) || !isCredentialFile(file, indexOfInputs())) this.#entries.set(path, file);
      else this.#leaveOut(path);
      return;
    }
    if (!stats.isDirectory()) throw refusal(path, 'is neither a file nor a directory', 'Leave it out.');
    const names = await readdir(source);
    if (isCredentialDirectory(source, names)) return this.#leaveOut(path);
    if (path !== '.') this.#entries.set(path, { kind: 'directory', path, ...metadataOf(stats) });
    for (const name of names)
      if (name !== REPLACED_DIR && !isTempName(name))
        await this.#add(posix.join(path, name), [...ancestors, source]);
  }

  async #leaveOutAliases(): Promise<void> {
    const files = [...this.#entries.values()]
      .filter(isDiskFile)
      .filter(({ path }) => !this.outright.has(path));
    const seen = [...this.#directories, ...this.#linkPaths, ...this.#leftOut.map(({ path }) => path)];
    const aliases = aliasesOfCredentials(
      files,
      seen.map((path) => posix.resolve(path)),
    );
    if (aliases.length === 0) return;
    // A credential that the user has named may be a link, which needs its target.
    const wanted = await Promise.all([...this.outright].map(realPathOf));
    for (const { path, source } of aliases) if (!wanted.includes(source)) this.#leaveOut(path);
  }

  #leaveOut(path: string): void {
    this.#entries.delete(path);
    this.#leftOut.push({ path, reason: 'credential' });
  }

  async #sourceOf(path: string): Promise<string> {
    const source = await realPathOf(path);
    if (source === undefined) {
      throw path.includes('\uFFFD')
        ? refusal(path, 'has a name that is not UTF-8', 'Rename it.')
        : refusal(path, `does not exist in ${process.cwd()}`, 'Check the path, and where any link points.');
    }
    if (isInside(process.cwd(), source)) return source;
    throw refusal(
      path,
      `leaves this directory through a link, to ${source}`,
      `Give --carry ${quoted(source)} and use that absolute path in the job, or submit from a directory that holds both.`,
    );
  }

  /** A dangling link stays a link, and dangles in the task too. */
  async #staysLink({ path, target }: LocalLink): Promise<boolean> {
    const source = await realPathOf(path);
    if (source === undefined) return true;
    const resolved = posix.join(posix.dirname(path), target, '.');
    const entryAt = (at: string): LocalEntry | undefined =>
      this.#entries.get(at) ?? this.linkContext.shared?.get(at);
    const isTargetSent =
      resolved === '.'
        ? this.named.includes('.')
        : entryAt(resolved) !== undefined || parentsOf(resolved).some((at) => entryAt(at)?.kind === 'link');
    // The two real paths differ when ".." leads out of a directory that was itself reached through a link.
    return isTargetSent && (await realPathOf(resolved)) === source;
  }
}
