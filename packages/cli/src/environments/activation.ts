// The shell that activates environments in a task, and then becomes the task's command.
import { join } from 'node:path';
import { quoted } from '@intertie/common';
import { condaVariables } from './conda-records.ts';
import { condaNameOf, type Environment } from './environment.ts';
import { namesIn } from './local-files.ts';

/** Many scripts in activate.d need bash. A system without it, such as a small image, gets as far as sh does. */
const IN_BASH = 'if [ -x /bin/bash ]; then exec /bin/bash -c "$0" activate "$@"; fi; eval "$0"';

export interface Activation {
  /** A venv comes after the conda environment that it lies on. */
  environments: Environment[];
  /** The scripts from activate.d to run. */
  scripts: string[];
  /** The names that the user set with --env. */
  userVariables: string[];
  /** Lines of shell that run last. */
  lastLines?: string[];
}

export function activationScripts({ kind, prefix }: Environment): string[] {
  const directory = join(prefix, 'etc/conda/activate.d');
  const names = kind === 'conda' ? namesIn(directory) : [];
  return names.flatMap((name) => (/^[^.].*\.sh$/.test(name) ? join(directory, name) : []));
}

/** The words that go before a command. The command replaces the shell, so it keeps its signals and its exit code. */
export function activationPrefix(activation: Activation): string[] {
  const { environments, scripts, userVariables } = activation;
  // The environment's programs are put before the user's PATH too, or the command would get the host's Python.
  const kept = userVariables.filter((name) => name !== 'PATH');
  const lines = [
    ...kept.map((name) => `_intertie_${name}=$${name}`),
    'unset PYTHONHOME',
    ...environments.flatMap((environment) =>
      environment.kind === 'conda' ? condaLines(environment.prefix, scripts) : venvLines(environment.prefix),
    ),
    ...kept.map((name) => `export ${name}="$_intertie_${name}"`),
    ...(activation.lastLines ?? []),
    'exec "$@"',
  ];
  const script = lines.join('\n');
  return scripts.length > 0 ? ['/bin/sh', '-c', IN_BASH, script] : ['/bin/sh', '-c', script, 'activate'];
}

/** The line of shell that puts a directory first in a variable such as PATH. */
export function prependLine(variable: string, directory: string): string {
  return `export ${variable}=${quoted(directory)}"\${${variable}:+:$${variable}}"`;
}

function condaLines(prefix: string, scripts: string[]): string[] {
  const own = { CONDA_PREFIX: prefix, CONDA_DEFAULT_ENV: condaNameOf(prefix), CONDA_SHLVL: '1' };
  const variables = [...Object.entries(own), ...condaVariables(prefix).open];
  const lines = [
    `export ${quoted(...variables.map(([name, value]) => `${name}=${value}`))}`,
    prependLine('PATH', join(prefix, 'bin')),
  ];
  if (scripts.length === 0) return lines;
  // A script must not change the command's arguments, directory or standard streams. A function has its own arguments.
  return [
    ...lines,
    '_intertie_directory=$PWD',
    `_intertie_activate() {\n${scripts.map((path) => `. ${quoted(path)}\n`).join('')}}`,
    '_intertie_activate </dev/null >&2',
    'set +eu',
    'cd "$_intertie_directory"',
  ];
}

function venvLines(prefix: string): string[] {
  return [`export VIRTUAL_ENV=${quoted(prefix)}`, prependLine('PATH', join(prefix, 'bin'))];
}
