// Shell that starts a program with exactly the variables that it is told. A shell cannot do that alone: dash drops
// exported functions, and every shell sets a few variables of its own. Arguments would show the values to other users.
// So each NAME=VALUE travels in a numbered variable, which `env -S` expands by itself.

/** Defines `_intertie_keep NAME=VALUE`. Of two values for one name, the later wins. */
export const DEFINE_KEEP = `_intertie_count=0 _intertie_words=
_intertie_keep() {
  _intertie_count=$((_intertie_count + 1))
  export "_intertie_$_intertie_count=$1"
  _intertie_words="$_intertie_words \\\${_intertie_$_intertie_count}"
}`;

/** Keeps the variables with which the process `pid` began. `sedWords` can leave some out. */
export function keepVariablesOf(pid: string, sedWords = ''): string {
  const commands = `${sedWords} -e '/^[^=][^=]*=/!d' ${quotingEach('_intertie_keep ', ';')}`;
  return `eval "$(${filter(`/proc/${pid}/environ`, commands)})"`;
}

/** Sets "$@" to the whole command line of the process `pid`. */
export function takeArgumentsOf(pid: string): string {
  return `eval "set -- $(${filter(`/proc/${pid}/cmdline`, quotingEach('', ' '))})"`;
}

function quotingEach(before: string, after: string): string {
  return `-e "s/'/'\\\\\\\\''/g" -e "s/^/${before}'/" -e "s/\\$/'${after}/"`;
}

function filter(path: string, sedWords: string): string {
  return `exec 2>/dev/null; export LC_ALL=C; command -p sed -z ${sedWords.trim()} ${path} | command -p tr -d '\\000'`;
}

/** Replaces the shell with a command that has only the kept variables. */
export function execWithKept(command: string): string {
  return `unset LD_PRELOAD LD_LIBRARY_PATH; exec /usr/bin/env -S "-i -- $_intertie_words" ${command}`;
}

/** The same, but on a system that is too old for it, the command gets the shell's own variables. */
export function execWithKeptIfAble(command: string): string {
  return `if [ "$_intertie_count" -gt 0 ] && /usr/bin/env -S --version >/dev/null 2>&1; then
  ${execWithKept(command)}
fi
while [ "$_intertie_count" -gt 0 ]; do unset "_intertie_$_intertie_count"; _intertie_count=$((_intertie_count - 1)); done
exec ${command}`;
}
