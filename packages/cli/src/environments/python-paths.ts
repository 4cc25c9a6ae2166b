// Decides which files outside an environment's own directory its Python needs.
import { existsSync } from 'node:fs';
import { basename, isAbsolute, join } from 'node:path';
import { isInSystem, isInside } from '../files/paths.ts';
import type { CarriedPath } from '../trees/carry.ts';
import { type Environment, isCondaEnvironment } from './environment.ts';
import { isWithin } from './links.ts';
import { isDirectory, realPathOf } from './local-files.ts';
import { ownPaths } from './own-paths.ts';
import type { Python } from './python.ts';
import { editableProjects, sourceCode } from './source-code.ts';

const SITE_DIRECTORY = /(^|\/)((site|dist)-packages|[^/]*\.egg)$/;
/** These lie in the standard library's directory, and are no part of it that a task needs. */
const BESIDE_STANDARD_LIBRARY = /^\/((site|dist)-packages|test|config-[^/]*\/lib[^/]*)$/;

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
  const code = sourceCode([...directories, ...projects].filter(isOutside), modules.filter(isOutside), label);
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
