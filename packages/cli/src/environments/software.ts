import { dirname, join } from 'node:path';
import { THIS_PLATFORM, UserError } from '@intertie/common';
import { compact, pickBy, uniq } from 'es-toolkit';
import type { JobOptions } from '../arguments/job-options.ts';
import type { Software } from '../software/software.ts';
import { type CarriedTree, carry, carryFiles } from '../trees/carry.ts';
import { activationPrefix, activationScripts, prependLine } from './activation.ts';
import { abiOfPackages } from './conda-records.ts';
import { absentSiteDirectories, carryWithLinks, ownPaths, pythonPaths } from './contents.ts';
import type { Environment } from './environment.ts';
import { outsideLibraries } from './libraries.ts';
import { realPathOf } from './local-files.ts';
import { type Python, pythonOf } from './python.ts';
import { scriptSupport } from './script-support.ts';

/** These change which packages Python finds, so a task gets them as the user's shell has them. */
const PYTHON_VARIABLES = ['PYTHONPATH', 'PYTHONNOUSERSITE', 'PYTHONUSERBASE'];
/**
 * The loader replaces $ORIGIN with the directory of the running program. So the libraries, which are mounted beneath
 * this path once for each directory of ours, are never found by the host's own programs.
 */
const LIBRARIES = '/run/intertie-libraries';

interface EnvironmentOptions extends Pick<JobOptions, 'env' | 'platform'> {
  environments: Environment[];
  /** The job's script or command. */
  text: string;
  /** Whether the user has left this path out. */
  skips(path: string): boolean;
}

export async function environmentSoftware(options: EnvironmentOptions): Promise<Software> {
  const { environments, env = [], platform = THIS_PLATFORM, text, skips } = options;
  const { label } = environments.at(-1) as Environment;
  if (platform !== THIS_PLATFORM)
    throw new UserError(`${label} runs only on ${THIS_PLATFORM}. Leave out --platform ${platform}.`);
  const [programs] = environments.filter(({ kind }) => kind === 'conda').map(abiOfPackages);
  const given: Record<string, string> = Object.fromEntries(env.map((variable) => variable.split(/=(.*)/s)));
  const variables = pickBy({ ...process.env, ...given }, (_, name) =>
    PYTHON_VARIABLES.includes(name),
  ) as Record<string, string>;

  const paths = environments.flatMap(ownPaths);
  const pythons: Python[] = [];
  for (const [at, environment] of environments.entries()) {
    const python = await pythonOf(environments.slice(0, at + 1), variables);
    if (!python) continue;
    pythons.push(python);
    paths.push(...pythonPaths(python, environment, paths));
  }
  const trees = await carryWithLinks(paths, pythons.at(-1), skips);
  const libraries = await libraryTrees(trees, environments, pythons);
  const emptyTrees = await Promise.all(
    uniq(pythons.flatMap(absentSiteDirectories)).map((path) => carryFiles(path, label, [])),
  );

  const support = scriptSupport(environments, text);
  const userBase = pythons.find((python) => python.userBase)?.userBase;
  const inherited = pythons.length > 0 ? { ...variables, ...(userBase && { PYTHONUSERBASE: userBase }) } : {};
  const usesLibraries = libraries.some(({ path }) => path.startsWith(LIBRARIES));
  return {
    trees: [...trees, ...libraries, ...emptyTrees, ...support.trees],
    inputs: support.inputs,
    env: Object.entries(inherited).map(([name, value]) => `${name}=${value}`),
    commandPrefix: activationPrefix({
      environments,
      scripts: environments.flatMap(activationScripts),
      userVariables: Object.keys(given),
      lastLines: [
        ...(usesLibraries ? [prependLine('LD_LIBRARY_PATH', `${LIBRARIES}/$ORIGIN`)] : []),
        ...support.lines,
      ],
    }),
    needs: { platform, programs },
  };
}

async function libraryTrees(
  trees: CarriedTree[],
  environments: Environment[],
  pythons: Python[],
): Promise<CarriedTree[]> {
  const label = `${environments.at(-1)?.label} (shared libraries)`;
  const prefixes = environments.map(({ prefix }) => realPathOf(prefix) ?? prefix);
  const { byName, byPath, programDirectories } = outsideLibraries(trees, {
    carried: prefixes.map((prefix) => join(prefix, 'lib')),
    others: compact(pythons.at(-1)?.libraryPath ?? process.env.LD_LIBRARY_PATH?.split(':') ?? []),
  });
  const ownPathTrees = await carry([...byPath].map((path) => ({ path, label })));
  if (byName.size === 0) return ownPathTrees;
  const files = [...byName].map(([name, source]) => ({ name, source }));
  const directories = uniq([
    ...prefixes.map((prefix) => join(prefix, 'bin')),
    ...pythons.map(({ interpreter }) => dirname(interpreter)),
    ...programDirectories,
  ]).filter((directory) => !/^(\/usr(\/local)?)?\/s?bin$/.test(directory));
  const byNameTrees = directories.map((directory) => carryFiles(join(LIBRARIES, directory), label, files));
  return [...ownPathTrees, ...(await Promise.all(byNameTrees))];
}
