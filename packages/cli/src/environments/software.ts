import { basename, dirname, isAbsolute, join } from 'node:path';
import { quoted, THIS_PLATFORM, UserError } from '@intertie/common';
import { compact, pickBy, uniq } from 'es-toolkit';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Software } from '../software/software.ts';
import { note } from '../terminal/print.ts';
import { type CarriedTree, carry, carryFiles } from '../trees/carry.ts';
import { activationPrefix, activationScripts, prependLine } from './activation.ts';
import { abiOfPackages, condaVariables } from './conda-records.ts';
import { type Environment, isCondaEnvironment } from './environment.ts';
import { type Libraries, outsideLibraries } from './libraries.ts';
import { carryWithLinks, isWithin } from './links.ts';
import { holdsSystemPrograms, isDirectory, realPathOf } from './local-files.ts';
import { ownPaths } from './own-paths.ts';
import { type Python, pythonOf } from './python.ts';
import { absentSiteDirectories, pythonPaths } from './python-paths.ts';
import { rLibraries } from './r.ts';
import { scriptSupport } from './script-support.ts';
import { noteSourceCode } from './source-code.ts';

/** These change which packages Python finds, so a task gets them as the user's shell has them. */
const PYTHON_VARIABLES = ['PYTHONPATH', 'PYTHONNOUSERSITE', 'PYTHONUSERBASE'];
/**
 * Libraries for the programs in /env/bin are mounted at LIBRARIES/env/bin, and LD_LIBRARY_PATH holds LIBRARIES/$ORIGIN.
 * The loader replaces $ORIGIN with the running program's directory, so the host's own programs never find them.
 */
const LIBRARIES = '/run/intertie-libraries';
/** The programs in these directories of an environment load extension modules. */
const PROGRAM_DIRECTORIES = ['bin', 'lib/R/bin/exec'];

type Variables = Record<string, string>;

interface EnvironmentOptions extends Pick<JobOptions, 'env' | 'platform'> {
  environments: Environment[];
  /** The job's script or command. */
  text: string;
  /** Whether the user has left this path out. */
  skips(path: string): boolean;
}

export async function environmentSoftware(options: EnvironmentOptions): Promise<Software> {
  const { environments, env = [], platform = THIS_PLATFORM, text } = options;
  const { label } = environments.at(-1) as Environment;
  if (platform !== THIS_PLATFORM)
    throw new UserError(`${label} runs only on ${THIS_PLATFORM}. Leave out --platform ${platform}.`);
  const conda = environments.find(({ kind }) => kind === 'conda');
  const programs = conda && abiOfPackages(conda);
  const given: Variables = Object.fromEntries(env.map((variable) => variable.split(/=(.*)/s)));
  for (const name of conda ? condaVariables(conda.prefix).secretNames : [])
    if (!(name in given))
      note(`Credentials are not sent: the variable ${name}. If the tasks need it, give it with --env.`);
  const { trees, pythons, variables } = await carryEnvironments(options, given);

  const prefixes = environments.map(({ prefix }) => realPathOf(prefix) ?? prefix);
  // Programs load some libraries by name while they run, as TensorFlow does those in site-packages/nvidia.
  const carriedLibraryPath = (process.env.LD_LIBRARY_PATH?.split(':') ?? [])
    .flatMap((directory) => (isAbsolute(directory) && realPathOf(directory)) || [])
    .filter((directory) => trees.some(({ paths }) => paths.has(directory)));
  if (carriedLibraryPath.length > 0) variables.LD_LIBRARY_PATH = carriedLibraryPath.join(':');
  const libraries = outsideLibraries(trees, {
    carried: [
      ...prefixes.filter(isCondaEnvironment).map((prefix) => join(prefix, 'lib')),
      ...carriedLibraryPath,
    ],
    others: compact(pythons.at(-1)?.libraryPath ?? process.env.LD_LIBRARY_PATH?.split(':') ?? []),
  });
  const directories = [
    ...prefixes
      .flatMap((prefix) => PROGRAM_DIRECTORIES.map((name) => join(prefix, name)))
      .filter(isDirectory),
    ...pythons.map(({ interpreter }) => dirname(interpreter)),
  ];
  const ofLibraries = await libraryTrees(libraries, directories, `${label} (shared libraries)`);

  const support = scriptSupport(environments, text);
  const lastLines = compact([
    libraries.loader && loaderCheckLine(libraries.loader, label),
    libraries.byName.size > 0 && prependLine('LD_LIBRARY_PATH', `${LIBRARIES}/$ORIGIN`),
    ...support.lines,
  ]);
  const scripts = carriedScripts(options, trees);
  return {
    trees: [...trees, ...ofLibraries, ...support.trees],
    inputs: support.inputs,
    env: Object.entries(variables).map(([name, value]) => `${name}=${value}`),
    commandPrefix: activationPrefix({ environments, scripts, userVariables: Object.keys(given), lastLines }),
    needs: { platform, programs },
  };
}

/** The environments and all that they take packages from, with the variables that lead a task to the same places. */
async function carryEnvironments(
  { environments, skips }: EnvironmentOptions,
  given: Variables,
): Promise<{ trees: CarriedTree[]; pythons: Python[]; variables: Variables }> {
  const shell = { ...process.env, ...given };
  const inherited = pickBy(shell, (_, name) => PYTHON_VARIABLES.includes(`${name}`)) as Variables;
  const paths = environments.flatMap(ownPaths);
  const pythons: Python[] = [];
  const variables: Variables = {};
  const emptyTrees: CarriedTree[] = [];
  for (const [at, environment] of environments.entries()) {
    const { label } = environment;
    const [ofR, python] = await Promise.all([
      rLibraries(environment, shell),
      pythonOf(environments.slice(0, at + 1), inherited, Object.keys(given)),
    ]);
    paths.push(...ofR.filter(({ path }) => !paths.some((root) => isWithin(root, path))));
    if (ofR.length > 1) variables.R_LIBS = ofR.map(({ path }) => path).join(':');
    if (!python) continue;
    pythons.push(python);
    paths.push(...pythonPaths(python, environment, paths));
    Object.assign(variables, inherited, python.userBase && { PYTHONUSERBASE: python.userBase });
    for (const path of absentSiteDirectories(python)) emptyTrees.push(await carryFiles(path, label, []));
  }
  const trees = await carryWithLinks(paths, pythons.at(-1), skips);
  noteSourceCode(trees);
  return { trees: [...trees, ...emptyTrees], pythons, variables };
}

/** Without one of its activation scripts an environment may give other results, so only the user may leave one out. */
function carriedScripts({ environments, skips }: EnvironmentOptions, trees: CarriedTree[]): string[] {
  return environments.flatMap(activationScripts).filter((script) => {
    const path = join(realPathOf(dirname(script)) ?? '', basename(script));
    if (trees.some(({ paths }) => paths.has(path))) return true;
    if (skips(path)) return false;
    throw new UserError(
      `${script} holds a password or a token, or cannot be read, so it is not sent. Give the secret with --env and take it out of the script, or add --leave-out ${quoted(script)}.`,
    );
  });
}

/** A shell that cannot start a program for want of its loader goes on to the next program of that name in PATH. */
function loaderCheckLine(loader: string, label: string): string {
  const message = `${label} needs the C library that has ${loader}, which this image or system lacks. Use an image with glibc.`;
  return `[ -e ${quoted(loader)} ] || { echo ${quoted(message)} >&2; exit 1; }`;
}

/** `directories` are those of the programs that may load any of the extension modules. */
async function libraryTrees(
  { byName, byPath, programDirectories }: Libraries,
  directories: string[],
  label: string,
): Promise<CarriedTree[]> {
  const ownPathTrees = await carry([...byPath].map((path) => ({ path, label })));
  if (byName.size === 0) return ownPathTrees;
  const files = [...byName].map(([name, source]) => ({ name, source }));
  const own = uniq([...directories, ...programDirectories]).filter(
    (directory) => !holdsSystemPrograms(directory),
  );
  const byNameTrees = own.map((directory) => carryFiles(join(LIBRARIES, directory), label, files));
  return [...ownPathTrees, ...(await Promise.all(byNameTrees))];
}
