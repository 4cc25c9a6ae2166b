// Picks the code out of a project that is installed as editable, and leaves its history, data and results at home.
import { existsSync, realpathSync } from 'node:fs';
import { basename, dirname, join } from 'node:path';
import { fileURLToPath } from 'node:url';
import { formatSize, UserError } from '@intertie/common';
import { withParents } from '@intertie/protocol';
import { attempt, uniq } from 'es-toolkit';
import * as z from 'zod';
import { isInside } from '../files/paths.ts';
import { note } from '../terminal/print.ts';
import { type CarriedPath, type CarriedTree, realHome } from '../trees/carry.ts';
import { isCondaEnvironment, isVenv } from './environment.ts';
import { isDirectory, namesIn, textOf } from './local-files.ts';

/** Modules, metadata, and the files from which packages often read their version. */
const CODE = /\.(py|so(\.\d+)*|egg-info|dist-info)$|^(VERSION(\.txt)?|pyproject\.toml)$/;
const IMPORTABLE_NAME = /^[\p{L}_][\p{L}\p{N}_]*$/u;
/** Directories of these names may be packages, but their data files are not meant for the installed code. */
const ONLY_CODE_WITHIN = /^(tests?|testing|docs?|examples?|benchmarks?|notebooks?|data|results?)$/;
const NOT_SEARCHED = /^(node_modules|__pycache__|build|dist)$/;
const VERSION_CONTROL = /^\.(git|hg|svn|dvc)$/;
/** A directory without __init__.py can be imported too. Deeper ones are not searched, since data is often that deep. */
const MAX_NAMESPACE_DEPTH = 4;
const LABEL_ENDING = ' (source code)';

const editableInstall = z.object({ url: z.string(), dir_info: z.object({ editable: z.literal(true) }) });

export function isVersionControl(path: string): boolean {
  return VERSION_CONTROL.test(basename(path));
}

export function isSourceCode({ label }: CarriedTree): boolean {
  return label.endsWith(LABEL_ENDING);
}

/** The user named only the environment, and so is told what else leaves with it. */
export function noteSourceCode(trees: CarriedTree[]): void {
  const sent = trees
    .filter((tree) => isSourceCode(tree) && tree.files.length > 0)
    .map(({ path, bytes = 0 }) => `${path} (${formatSize(bytes)})`);
  if (sent.length > 0)
    note(`Python also imports from these, so their code is sent: ${uniq(sent).join(', ')}.`);
}

/** The code of the package that a link among source code leads to. Any other directory may be data, and gives nothing. */
export function linkedPackage(path: string, { label }: CarriedTree): CarriedPath[] {
  return existsSync(join(path, '__init__.py')) ? sourceCode([], [path], label.replace(LABEL_ENDING, '')) : [];
}

/** The projects that the direct_url.json files (PEP 610) of a site-packages directory name as editable. */
export function editableProjects(siteDirectory: string): string[] {
  return namesIn(siteDirectory).flatMap((name) => {
    const text = name.endsWith('.dist-info') && textOf(join(siteDirectory, name, 'direct_url.json'));
    return (text && attempt(() => fileURLToPath(editableInstall.parse(JSON.parse(text)).url))[1]) || [];
  });
}

/**
 * `directories` are searched for modules, as those on sys.path are. `modules` are single packages or modules, the latter
 * without their ending. The result has one path for each outermost directory, which keeps the count of mounts low.
 */
export function sourceCode(directories: string[], modules: string[], label: string): CarriedPath[] {
  const packages = modules.filter(isDirectory);
  const roots = uniq([
    ...directories,
    ...modules.map((path) => (packages.includes(path) ? path : dirname(path))),
  ]).filter(isDirectory);
  const real = (path: string): string => realpathSync.native(path);
  const wide = roots.find((root) => isInside(real(root), realHome()));
  if (wide)
    throw new UserError(
      `${label}: its Python imports from ${wide}, which holds your whole home directory. Name narrower directories with --env PYTHONPATH=DIR, or none with --env PYTHONPATH=''. If a .pth file names it, change that.`,
    );
  const wanted = new Set([
    ...directories.filter(isDirectory).flatMap((directory) => codeIn(real(directory))),
    ...packages.flatMap((path) => (isProject(path) ? codeIn(real(path)) : real(path))),
    ...modules
      .filter((path) => !packages.includes(path) && isDirectory(dirname(path)))
      .flatMap((path) => filesOfModule(real(dirname(path)), basename(path))),
  ]);
  const onTheWay = new Set([...wanted, ...roots.map(real)].flatMap(withParents));
  const skips = (path: string): boolean =>
    isVersionControl(path) || !(onTheWay.has(path) || withParents(path).some((each) => wanted.has(each)));
  return roots
    .filter(
      (root) =>
        !roots.some((other) => other !== root && isInside(other, root) && isInside(real(other), real(root))),
    )
    .map((path) => ({ path, label: label + LABEL_ENDING, skips }));
}

/** Modules, and whole packages with their data files. Of any other directory, only the code. */
function codeIn(directory: string, depth = 0, takesData = true): string[] {
  return namesIn(directory).flatMap((name) => {
    const path = join(directory, name);
    if (CODE.test(name)) return path;
    if (!IMPORTABLE_NAME.test(name) || !isDirectory(path)) return [];
    const isPackage = existsSync(join(path, '__init__.py'));
    const hasOwnData = takesData && !ONLY_CODE_WITHIN.test(name);
    if (isPackage && hasOwnData && !isProject(path)) return path;
    if (!isPackage && (depth >= MAX_NAMESPACE_DEPTH || NOT_SEARCHED.test(name))) return [];
    if (isVenv(path) || isCondaEnvironment(path) || depth > 4 * MAX_NAMESPACE_DEPTH) return [];
    const code = codeIn(path, depth + 1, hasOwnData);
    // In a project's "src" layout, whatever holds code is a package.
    const isSourceLayout = basename(directory) === 'src' && isProject(dirname(directory));
    return code.length > 0 && hasOwnData && isSourceLayout && !isProject(path) ? path : code;
  });
}

function isProject(directory: string): boolean {
  return ['pyproject.toml', 'setup.cfg', '.git'].some((name) => existsSync(join(directory, name)));
}

function filesOfModule(directory: string, module: string): string[] {
  const isOwn = (name: string): boolean => CODE.test(name) && `${name}.`.startsWith(`${module}.`);
  return namesIn(directory).flatMap((name) => (isOwn(name) ? join(directory, name) : []));
}
