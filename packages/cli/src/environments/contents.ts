// Decides which of the user's files an environment consists of, besides those in its own directory.
import { closeSync, existsSync, openSync, readlinkSync, readSync } from 'node:fs';
import { basename, dirname, isAbsolute, join, resolve } from 'node:path';
import { attempt, uniq } from 'es-toolkit';
import { isInSystem, isInside } from '../files/paths.ts';
import { type CarriedPath, type CarriedTree, carry } from '../trees/carry.ts';
import { type Environment, isBase, isCondaEnvironment } from './environment.ts';
import { isDirectory, namesIn, realPathOf } from './local-files.ts';
import type { Python } from './python.ts';
import { editableProjects, isVersionControl, sourceCode } from './source-code.ts';

const SITE_DIRECTORY = /(^|\/)((site|dist)-packages|[^/]*\.egg)$/;
/** Nothing of these is imported from the standard library's directory. */
const BESIDE_STANDARD_LIBRARY = /^\/((site|dist)-packages|test|config-[^/]*\/lib[^/]*)$/;
const HEAD_BYTES = 4096;

/** The environment's directory, under each name that it is known by. */
export function ownPaths({ kind, label, prefix }: Environment): CarriedPath[] {
  const real = realPathOf(prefix) ?? prefix;
  // Besides packages and environments, an installation holds its channels' tokens. A venv may be made in a project.
  const leftOut =
    kind === 'conda' && isBase(prefix)
      ? ['pkgs', 'envs', 'conda-bld', '.condarc', '.git']
      : ['.condarc', '.git'];
  const skipped = new Set(leftOut.map((name) => join(real, name)));
  const skips = (path: string): boolean => skipped.has(path);
  return uniq([prefix, ...recordedPrefixes(real)]).map((path) => ({ path, label, skips }));
}

/** An environment that was made through a link has that spelling in its scripts, whichever the user gives now. */
function recordedPrefixes(real: string): string[] {
  const heads = namesIn(join(real, 'bin')).map(
    (name) => attempt(() => headOf(join(real, 'bin', name)))[1] ?? '',
  );
  const scripts = heads.filter((head) => head.startsWith('#'));
  const named = scripts.flatMap((head) => [
    ...head.matchAll(/(\/[^\s"':=]+?)\/(?:bin|lib)\b|VIRTUAL_ENV=["']?(\/[^"'\n]+)/g),
  ]);
  return uniq(named.map(([, a, b = '']) => resolve(a ?? b))).filter((path) => realPathOf(path) === real);
}

function headOf(path: string): string {
  const descriptor = openSync(path, 'r');
  try {
    const buffer = Buffer.alloc(HEAD_BYTES);
    return buffer.toString('utf8', 0, readSync(descriptor, buffer));
  } finally {
    closeSync(descriptor);
  }
}

/** The interpreter, its standard library, and all else that it imports from. Those within `own` are left out. */
export function pythonPaths(python: Python, { label }: Environment, own: CarriedPath[]): CarriedPath[] {
  const { interpreter, basePrefix, standardLibrary } = python;
  const isOutside = (path: string): boolean => !own.some((root) => isWithin(root, path));
  const searched = python.path.filter((path) => isAbsolute(path) && existsSync(path));
  const sites = searched.filter((path) => SITE_DIRECTORY.test(path));
  // Conda's packages also use its lib and share directories.
  const usesCondaPackages =
    isCondaEnvironment(basePrefix) && sites.some((path) => isInside(standardLibrary, path));
  const realLibrary = realPathOf(standardLibrary) ?? standardLibrary;
  const skips = (path: string): boolean => BESIDE_STANDARD_LIBRARY.test(path.slice(realLibrary.length));
  const base = usesCondaPackages
    ? ownPaths({ kind: 'conda', label, prefix: basePrefix })
    : [
        { path: interpreter, label },
        { path: standardLibrary, label, skips },
      ];
  const timeZones = isInSystem(basePrefix) ? [] : [join(basePrefix, 'share/zoneinfo')].filter(existsSync);
  const isWhole = (path: string): boolean =>
    sites.includes(path) || !isDirectory(path) || basename(path) === 'lib-dynload';
  const whole = [...searched.filter(isWhole), ...timeZones].filter(
    (path) => !base.some((root) => isWithin(root, path)),
  );

  const directories = searched.filter((path) => !isWhole(path) && path !== standardLibrary);
  const modules = python.editableModules;
  // Other build tools hide their places in an import hook, so the whole project's code is taken.
  const projects = sites
    .flatMap(editableProjects)
    .filter((project) => ![...directories, ...modules].some((path) => isInside(project, path)));
  const code = sourceCode(
    [...directories, ...projects].filter(isOutside),
    modules.filter(isOutside),
    `${label} (source code)`,
  );
  return [
    ...[...base, ...whole.map((path) => ({ path, label }))].filter(({ path }) => isOutside(path)),
    ...code,
  ];
}

/** Directories in which Python would find a host's own packages, because there are none here to cover them. */
export function absentSiteDirectories({ siteDirectories, standardLibrary }: Python): string[] {
  return siteDirectories.filter(
    (path) => isInSystem(path) && !isInside(standardLibrary, path) && !existsSync(path),
  );
}

/**
 * Carries the paths, and what their links lead to. A link to a file elsewhere, as into a package cache, becomes that
 * file. So does a link to the system's Python, which leaves a host's own /usr/bin/python3 to its own programs.
 */
export async function carryWithLinks(
  paths: CarriedPath[],
  python: Python | undefined,
  isUnwanted: (path: string) => boolean,
): Promise<CarriedTree[]> {
  const staysLink = python && !isInSystem(python.interpreter) ? python.interpreter : undefined;
  const leadsOut = (link: string): boolean => !paths.some((root) => isWithin(root, targetOf(link)));
  const follows = (link: string): boolean =>
    (leadsOut(link) || (isInSystem(targetOf(link)) && realPathOf(link) === python?.interpreter)) &&
    realPathOf(link) !== staysLink;
  const trees = await carry(
    paths.map((each) => ({
      ...each,
      follows,
      skips: (path: string) => isUnwanted(path) || Boolean(each.skips?.(path)),
    })),
  );
  const more = trees.flatMap(({ label, links }) =>
    links.flatMap((link) => {
      const target = realPathOf(link);
      // A host has its own system, and a directory above the link may be a whole home directory.
      const isWanted =
        target && leadsOut(link) && !isUnwanted(target) && !isInSystem(target) && !isInside(target, link);
      return isWanted ? { path: targetOf(link), label, skips: isVersionControl } : [];
    }),
  );
  return more.length > 0
    ? carryWithLinks([...paths, ...more], python, isUnwanted)
    : trees.map(withoutSettledLinks);
}

/** A link to a link that became a file, as from "python" to "python3", no longer leads out of its tree. */
function withoutSettledLinks(tree: CarriedTree): CarriedTree {
  const replaced = new Set(tree.files.flatMap(({ path, source }) => (path === source ? [] : source)));
  if (replaced.size === 0) return tree;
  return { ...tree, links: tree.links.filter((link) => !replaced.has(realPathOf(link) ?? '')) };
}

function targetOf(link: string): string {
  return resolve(dirname(link), readlinkSync(link));
}

const realRoots = new WeakMap<CarriedPath, string>();

/** Whether the path arrives with `root`. */
function isWithin(root: CarriedPath, path: string): boolean {
  const real = realRoots.get(root) ?? realPathOf(root.path) ?? root.path;
  realRoots.set(root, real);
  const top = [root.path, real].find((each) => `${path}/`.startsWith(`${each}/`));
  if (top === undefined) return false;
  for (let at = real + path.slice(top.length); at !== real; at = dirname(at))
    if (root.skips?.(at)) return false;
  return true;
}
