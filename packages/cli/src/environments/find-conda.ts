// Finds a conda environment by its name in the places that conda, mamba and micromamba use. It runs none of them, since
// they are slow to start and are often only shell functions.
import { existsSync } from 'node:fs';
import { homedir } from 'node:os';
import { basename, dirname, join } from 'node:path';
import { UserError } from '@intertie/common';
import { attempt, compact, uniq, uniqBy } from 'es-toolkit';
import { parse as parseYaml } from 'yaml';
import * as z from 'zod';
import {
  type Environment,
  environmentAt,
  isBase,
  isCondaEnvironment,
  isVenv,
  rootOf,
} from './environment.ts';
import { absolutePath, namesIn, realPathOf, textOf } from './local-files.ts';

/** The default directories of the installers. They lie in the home directory, or in /opt. */
const USUAL_ROOTS = [
  'miniforge3',
  'mambaforge',
  'miniconda3',
  'miniconda',
  'anaconda3',
  'micromamba',
  'conda',
];
const condarc = z.object({
  envs_dirs: z.array(z.string()).nullish(),
  envs_path: z.array(z.string()).nullish(),
  root_prefix: z.string().nullish(),
});

/** As for `conda activate`, anything with a "/" is a path. */
export function findConda(given: string): Environment {
  return environmentAt('conda', given, given.includes('/') ? prefixAt(given) : prefixNamed(given));
}

function prefixAt(given: string): string {
  const prefix = absolutePath(given);
  if (isCondaEnvironment(prefix)) return prefix;
  if (isVenv(prefix)) throw new UserError(`${prefix} is a venv. Give it with --venv.`);
  if (/\.ya?ml$/.test(prefix))
    throw new UserError(
      `--conda takes an installed environment. Make one with: conda env create -f ${given}`,
    );
  const cause = existsSync(prefix) ? 'has no conda-meta, so it is no conda environment' : 'does not exist';
  throw new UserError(`--conda ${given}: ${prefix} ${cause}. ${namesThatExist(installedEnvironments())}`);
}

function prefixNamed(name: string): string {
  const installed = installedEnvironments();
  const matches = installed.filter((each) => each.name === name);
  // The first of the directories that the user's own conda searches settles it, as it does for `conda activate`.
  const found = matches.find(({ isConfigured }) => isConfigured) ?? (matches.length === 1 && matches[0]);
  if (found) return found.prefix;
  if (matches.length > 1) {
    const paths = matches.map(({ prefix }) => prefix).join(', ');
    throw new UserError(
      `Several conda environments are called ${name}: ${paths}. Give --conda one of these paths.`,
    );
  }
  if (name !== '' && existsSync(name)) return prefixAt(name);
  throw new UserError(
    `There is no conda environment called ${JSON.stringify(name)}. ${namesThatExist(installed)}`,
  );
}

function namesThatExist(installed: Installed[]): string {
  const names = uniq(installed.map(({ name }) => name)).sort();
  return names.length > 0 ? `These exist: ${names.join(', ')}.` : 'None was found, so give the path of one.';
}

interface Installed {
  name: string;
  prefix: string;
  /** The user's variables or configuration lead to it, so it is no guess. */
  isConfigured: boolean;
}

/** In the order of conda's search. */
export function installedEnvironments(env = process.env): Installed[] {
  const expanded = (path: string): string => withVariables(path, env);
  const home = homedir();
  const activeRoots = compact([
    env.CONDA_EXE && dirname(dirname(env.CONDA_EXE)),
    env.CONDA_ROOT,
    env.MAMBA_ROOT_PREFIX,
  ]);
  const listed = compact(textOf(join(home, '.conda/environments.txt')).split('\n'));
  const guessedRoots = [
    ...USUAL_ROOTS.flatMap((name) => [join(home, name), join('/opt', name)]),
    join(env.XDG_DATA_HOME || join(home, '.local/share'), 'mamba'),
    ...[...listed, ...compact([env.CONDA_PREFIX])].map(rootOf),
    ...(env.PATH ?? '').split(':').flatMap((dir) => (existsSync(join(dir, 'conda')) ? dirname(dir) : [])),
  ].filter(isBase);
  const configurations = configurationFiles(activeRoots.length > 0 ? activeRoots : guessedRoots, env).map(
    readCondarc,
  );
  const roots = [...activeRoots, ...configurations.flatMap(({ root_prefix }) => root_prefix ?? [])].map(
    expanded,
  );
  const directories = [
    ...compact([env.CONDA_ENVS_PATH, env.CONDA_ENVS_DIRS]).flatMap((list) => list.split(':')),
    ...configurations.flatMap(({ envs_dirs, envs_path }) => envs_dirs ?? envs_path ?? []),
  ].map(expanded);
  const configured = [...directories.flatMap(environmentsIn), ...roots.flatMap(environmentsOfRoot)];
  const guessed = [
    ...environmentsIn(join(home, '.conda/envs')),
    ...guessedRoots.flatMap(environmentsOfRoot),
    ...listed.map((prefix) => ({ name: basename(prefix), prefix })).filter(({ prefix }) => !isBase(prefix)),
  ];
  const all = [
    ...configured.map((each) => ({ ...each, isConfigured: true })),
    ...guessed.map((each) => ({ ...each, isConfigured: false })),
  ].filter(({ prefix }) => isCondaEnvironment(prefix));
  return uniqBy(all, ({ name, prefix }) => `${name} ${realPathOf(prefix)}`);
}

type Named = Pick<Installed, 'name' | 'prefix'>;

function environmentsOfRoot(root: string): Named[] {
  return [{ name: 'base', prefix: root }, ...environmentsIn(join(root, 'envs'))];
}

function environmentsIn(directory: string): Named[] {
  return namesIn(directory).map((name) => ({ name, prefix: join(directory, name) }));
}

/** The strongest comes first. */
function configurationFiles(roots: string[], env: NodeJS.ProcessEnv): string[] {
  const { CONDARC, MAMBARC, CONDA_PREFIX, XDG_CONFIG_HOME } = env;
  const home = homedir();
  const filesIn = (directory: string): string[] => [
    ...['.mambarc', '.condarc', 'condarc'].map((name) => join(directory, name)),
    ...namesIn(join(directory, 'condarc.d')).flatMap((name) =>
      /\.ya?ml$/.test(name) ? join(directory, 'condarc.d', name) : [],
    ),
  ];
  const directories = [
    CONDA_PREFIX,
    home,
    join(home, '.conda'),
    join(XDG_CONFIG_HOME || join(home, '.config'), 'conda'),
    ...roots,
    '/etc/conda',
  ];
  return compact([MAMBARC, CONDARC, ...compact(directories).flatMap(filesIn)]);
}

function readCondarc(path: string): z.output<typeof condarc> {
  const [error, settings] = attempt(() =>
    condarc.parse(parseYaml(textOf(path), { uniqueKeys: false }) ?? {}),
  );
  if (settings) return settings;
  const cause = error instanceof z.ZodError ? 'envs_dirs must be a list of paths' : 'it is not YAML';
  throw new UserError(`${path} cannot be read: ${cause}. Mend it, or give --conda a path.`);
}

/** Conda expands "~" and variables in the paths of its configuration. */
function withVariables(path: string, env: NodeJS.ProcessEnv): string {
  return absolutePath(path.replace(/\$(?:(\w+)|\{(\w+)\})/g, (whole, a, b) => env[a ?? b] ?? whole));
}
