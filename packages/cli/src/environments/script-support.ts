// A script that activates its environment runs unchanged, though the environment is active already, the task's
// directory and home are new, and the conda installation stays at home.
import { existsSync } from 'node:fs';
import { join } from 'node:path';
import { quoted } from '@intertie/common';
import { TREE_ROOT } from '@intertie/protocol';
import { compact, uniq } from 'es-toolkit';
import type { LocalFile } from '../files/local-entry.ts';
import { isInside } from '../files/paths.ts';
import { homeLinkLines } from '../software/home-links.ts';
import { generatedProgram, generatedTree } from '../trees/generated-tree.ts';
import type { TreeSource } from '../trees/tree-source.ts';
import { prependLine } from './activation.ts';
import { activateScript, condaScript } from './conda-shims.ts';
import { CONDA_SET_UP, type Environment, rootOf } from './environment.ts';
import { absolutePath, namesIn, realPathOf } from './local-files.ts';

const SHIM_DIRECTORY = '/run/intertie-conda';
const CONDA_PROGRAMS = ['conda', 'mamba', 'micromamba'];
export interface ScriptSupport {
  trees: TreeSource[];
  /** Files for the task's directory. */
  inputs: LocalFile[];
  /** Lines of shell that end the activation. */
  lines: string[];
}

/** `text` is the job's script or command. Only what it mentions is provided. */
export function scriptSupport(environments: Environment[], text: string): ScriptSupport {
  const words = uniq(text.replace(/["']/g, '').split(/[\s;&|()`=]+/));
  const inputs = environments.flatMap((environment) => relativePrograms(environment, words));
  const conda = environments.find(({ kind }) => kind === 'conda');
  const usesConda = conda && /conda|mamba|activate/.test(text);
  const trees = usesConda ? [shimTree(conda, words), ...setUpTrees(conda, environments, words)] : [];
  const paths = [...environments.map(({ prefix }) => prefix), ...trees.map(({ path }) => path)];
  const lines = [...(usesConda ? [prependLine('PATH', SHIM_DIRECTORY)] : []), ...homeLinkLines(paths, text)];
  return { trees, inputs, lines };
}

/** Stand-ins for the likes of "venv/bin/activate" and "venv/bin/python", where the environment lies in this directory. */
function relativePrograms({ kind, prefix }: Environment, words: string[]): LocalFile[] {
  const programs = namesIn(join(prefix, 'bin'));
  const paths = words.map((word) => word.replace(/^(\.|\$\{?(PWD|\w+_SUBMIT_DIR|\w+_O_WORKDIR)\}?)\//, ''));
  return uniq(paths).flatMap((path) => {
    const [, directory = '.', name = ''] = /^(?:([^/~$].*)\/)?bin\/([^/]+)$/.exec(path) ?? [];
    if (!programs.includes(name) || path.split('/').includes('..')) return [];
    if (realPathOf(directory) !== realPathOf(prefix)) return [];
    const real = quoted(join(prefix, 'bin', name));
    const sourced = kind === 'venv' ? `. ${real}\n` : '';
    return generatedProgram(path, name === 'activate' ? sourced : `#!/bin/sh\nexec ${real} "$@"\n`);
  });
}

function shimTree(conda: Environment, words: string[]): TreeSource {
  return generatedTree(SHIM_DIRECTORY, conda.label, [
    { kind: 'directory', path: TREE_ROOT },
    generatedProgram(`${TREE_ROOT}/activate`, activateScript(conda, words)),
    ...CONDA_PROGRAMS.map((name) => generatedProgram(`${TREE_ROOT}/${name}`, condaScript(conda, words))),
  ]);
}

/** Stand-ins for conda.sh and its like, in each installation that the script may mean. */
function setUpTrees(conda: Environment, carried: Environment[], words: string[]): TreeSource[] {
  const paths = words.flatMap((word) => {
    const ending = CONDA_SET_UP.exec(word)?.[0];
    if (!ending) return [];
    const spelt = /^[/~$]/.test(word) && absolutePath(word);
    return compact([spelt && existsSync(spelt) ? spelt : join(rootOf(conda.prefix), ending)]);
  });
  const isOfInstallation = (path: string): boolean =>
    existsSync(join(path.replace(CONDA_SET_UP, ''), 'conda-meta')) &&
    !carried.some(({ prefix }) => isInside(prefix, path));
  return uniq(paths)
    .filter(isOfInstallation)
    .map((path) => {
      const text = path.endsWith('.sh')
        ? ''
        : path.endsWith('/activate')
          ? activateScript(conda, words)
          : condaScript(conda, words);
      return generatedTree(path, conda.label, [generatedProgram(TREE_ROOT, text)]);
    });
}
