// Stand-ins for conda's commands, in a task whose environment is active already. `words` are those of its script.
import { homedir } from 'node:os';
import { basename, relative } from 'node:path';
import { quoted } from '@intertie/common';
import { uniq } from 'es-toolkit';
import { isInside } from '../files/paths.ts';
import { condaNameOf, type Environment, isNameOf, rootOf } from './environment.ts';

/** Few scripts check whether an activation worked, so that of another environment has to end the script. */
function activateFunction(conda: Environment, words: string[]): string {
  const named = [
    conda.prefix,
    basename(condaNameOf(conda.prefix)),
    conda.label.slice('--conda '.length),
    ...words,
  ];
  const names = uniq(named.filter((word) => word !== '' && isNameOf(conda, word)));
  const inHome = isInside(homedir(), conda.prefix)
    ? `|"$HOME"/${quoted(relative(homedir(), conda.prefix))}`
    : '';
  return `_intertie_activate() {
  while case $1 in -*) ;; *) false ;; esac; do shift; done
  # Scripts activate base only to get the conda command.
  case \${1:-base} in base|${names.map((name) => quoted(name)).join('|')}${inHome}) return ;; esac
  echo "The script is stopped, since it activates $1 and the job has" ${quoted(conda.label)}. >>"\${INTERTIE_STDERR:-/dev/stderr}"
  return 1
}`;
}

/** For `source activate NAME`. */
export function activateScript(conda: Environment, words: string[]): string {
  return `${activateFunction(conda, words)}\n_intertie_activate "$@" || exit\n`;
}

export function condaScript(conda: Environment, words: string[]): string {
  return `#!/bin/sh
${activateFunction(conda, words)}
stop() { kill -s KILL "\${INTERTIE_SCRIPT_PID:-$PPID}"; exit 1; }
case "$1 $2" in
  'activate '*) shift; _intertie_activate "$@" || stop ;;
  'deactivate '*|'init '*|shell*) ;;
  'info --base') echo ${quoted(rootOf(conda.prefix))} ;;
  'run '*)
    shift
    while :; do
      case $1 in
        -n|--name|-p|--prefix) _intertie_activate "$2" || stop; shift 2 ;;
        --name=*|--prefix=*) _intertie_activate "\${1#*=}" || stop; shift ;;
        --cwd) cd "$2" || exit; shift 2 ;;
        -*) shift ;;
        *) exec "$@" ;;
      esac
    done ;;
  *)
    [ ! -x "$CONDA_PREFIX/bin/\${0##*/}" ] || exec "$CONDA_PREFIX/bin/\${0##*/}" "$@"
    echo "\${0##*/} $1 cannot run in a task, which has only the environment itself." >&2; exit 127 ;;
esac
`;
}
