// Finds the shared libraries that carried programs take from this machine, and that a host may lack.
import { execFileSync } from 'node:child_process';
import { existsSync } from 'node:fs';
import { basename, dirname, resolve } from 'node:path';
import { attempt, groupBy, once, pick } from 'es-toolkit';
import { remembered } from '../files/user-cache.ts';
import { type Elf, readElf } from '../programs/elf.ts';
import type { CarriedTree } from '../trees/carry.ts';
import { realPathOf } from './local-files.ts';

/** The parts of the C library must match the host's loader, and a GPU's driver must match the host's kernel. */
const OF_THE_HOST =
  /^(ld-|ld64\.|lib(c|m|dl|rt|pthread|util|resolv|anl|mvec|thread_db|BrokenLocale|nss_\w+|cuda|nvcuvid|nvidia-[\w-]+)\.so|libnsl\.so\.1|libc\.musl)/;
const DEFAULT_DIRECTORIES = ['/lib64', '/usr/lib64', '/lib', '/usr/lib'];

type Linking = Pick<Elf, 'arch' | 'loader' | 'libraries' | 'runPaths'>;

export interface SearchPath {
  /** Carried directories in which the programs find libraries without a run path of their own. */
  carried: string[];
  /** LD_LIBRARY_PATH, and what else the programs search before the system's directories. */
  others: string[];
}

export interface Libraries {
  /** The file for each name that programs ask for. */
  byName: Map<string, string>;
  /** Libraries that programs ask for by their path. */
  byPath: Set<string>;
  /** The directories of the programs that need any. */
  programDirectories: Set<string>;
  /** The dynamic loader that starts the programs here. */
  loader?: string;
}

/** Follows the loader's search, as ld.so(8) describes it. A library that is missing here too is passed over. */
export function outsideLibraries(trees: CarriedTree[], search: SearchPath): Libraries {
  const found: Libraries = { byName: new Map(), byPath: new Set(), programDirectories: new Set() };
  const isCarried = (path = ''): boolean => trees.some(({ paths }) => paths.has(path));
  const systemLibraries = once(librariesInCache);

  /** Returns whether the file needs a library from outside. */
  const addNeedsOf = (path: string, elf: Linking, inherited: string[] = []): boolean => {
    const expand = (text: string): string => text.replace(/\$ORIGIN\b|\$\{ORIGIN\}/g, () => dirname(path));
    const runPaths = [...elf.runPaths.map(expand), ...inherited];
    const outside = elf.libraries.filter((name) => {
      if (OF_THE_HOST.test(basename(name))) return false;
      const within = (directories: string[]): string[] =>
        directories.map((directory) => resolve(directory, expand(name)));
      const own = within(name.includes('/') ? ['/'] : [...runPaths, ...search.carried]);
      if (own.some((each) => isCarried(each) || isCarried(realPathOf(each)))) return false;
      if (found.byName.has(name) || own.some((each) => found.byPath.has(each))) return true;
      const candidates = [
        ...own,
        ...within(search.others),
        ...(systemLibraries()[name] ?? []),
        ...within(DEFAULT_DIRECTORIES),
      ];
      for (const candidate of candidates) {
        const library = elfAt(candidate);
        if (library?.arch !== elf.arch) continue;
        if (name.includes('/')) found.byPath.add(candidate);
        else found.byName.set(name, candidate);
        addNeedsOf(candidate, library, runPaths);
        return true;
      }
      return false;
    });
    return outside.length > 0;
  };

  for (const { path, ...elf } of trees.flatMap(programsIn)) {
    if (elf.loader && !found.loader && path.includes('/bin/') && existsSync(elf.loader))
      found.loader = elf.loader;
    if (addNeedsOf(path, elf) && elf.loader) found.programDirectories.add(dirname(path));
  }
  return found;
}

/** The programs and libraries of a tree. They are read again only when the tree has changed. */
function programsIn({ path: top, identity, files }: CarriedTree): (Linking & { path: string })[] {
  return remembered(identity && `linking 1 ${top} ${identity}`, () =>
    files.flatMap(({ path, source, executable }) => {
      // A compiler's sysroot is only linked against, and never runs.
      const mayBeProgram = (executable || /\.so(\.|$)/.test(path)) && !path.includes('/sysroot/');
      const elf = mayBeProgram && elfAt(source);
      return elf ? { path, ...pick(elf, ['arch', 'loader', 'libraries', 'runPaths']) } : [];
    }),
  );
}

function elfAt(path: string): Elf | undefined {
  return attempt(() => readElf(path))[1] ?? undefined;
}

/** The loader's cache, without the builds for particular CPUs. Some systems have no cache. */
function librariesInCache(): Record<string, string[] | undefined> {
  const [, listing] = attempt(() =>
    execFileSync('/sbin/ldconfig', ['-p'], { encoding: 'utf8', stdio: 'pipe' }),
  );
  const paths = [...(listing ?? '').matchAll(/^\t\S+ \((?!.*hwcap).*\) => (.+)$/gm)].map(
    ([, path = '']) => path,
  );
  return groupBy(paths, (path) => basename(path));
}
