import { DEFINE_KEEP, execWithKeptIfAble, keepVariablesOf } from './exact-environment.ts';
import { CALLS_THIS_COMMAND, SCRIPT_TOP_BYTES } from './programs.ts';

/** The build writes this to dist/bin/sbatch. It is sh, because jobs call sbatch on nodes that have no Node.js. */
export const INSTALLED_SBATCH = `#!/bin/sh
# Runs \`intertie sbatch\`. Within a job, or without Node.js 20 or later, it runs the next sbatch on the PATH.
{ set +aeuvx -f; } 2>/dev/null
${DEFINE_KEEP}
${keepVariablesOf('$$')}

_intertie_main=$(command -p readlink -f "$0")
_intertie_main=\${_intertie_main%/*/*}/intertie.js
[ -f "$_intertie_main" ] || _intertie_main=$(command -p readlink -f "$(command -v intertie)")
_intertie_program=
if [ -z "$SLURM_JOB_ID" ] && [ "\${_intertie_main##*/}" = intertie.js ]; then
  case $(node --version 2>/dev/null) in
    v[2-9][0-9].*) _intertie_program=$(command -v node); set -- "$_intertie_main" sbatch "$@" ;;
  esac
fi

_intertie_rest=$PATH:
while [ -z "$_intertie_program" ]; do
  [ -n "$_intertie_rest" ] || { echo "sbatch: Slurm's own sbatch is not on the PATH." >&2; exit 127; }
  _intertie_next=\${_intertie_rest%%:*} _intertie_rest=\${_intertie_rest#*:}
  _intertie_next=\${_intertie_next:-.}/sbatch
  [ -f "$_intertie_next" ] && [ -x "$_intertie_next" ] || continue
  case $(command -p readlink -f "$_intertie_next") in */intertie.js) continue ;; esac
  command -p head -c ${SCRIPT_TOP_BYTES} "$_intertie_next" 2>/dev/null |
    command -p grep -aqE '${CALLS_THIS_COMMAND.source.replaceAll("'", `'\\''`)}' || _intertie_program=$_intertie_next
done
${execWithKeptIfAble('"$_intertie_program" "$@"')}
`;
