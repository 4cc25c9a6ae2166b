import { quoted } from '@intertie/common';
import { DEFINE_KEEP, execWithKeptIfAble, keepVariablesOf } from './exact-environment.ts';

export interface WrapperParts {
  /** The #SBATCH lines, with one character for each byte. */
  directives: string[];
  /** Shell that exits if a copy's result took the job's place. It may set `_intertie_restarts`. */
  claimLines: string;
  script: Buffer;
}

/**
 * Slurm's file of the job belongs to the user, so the script takes the wrapper's place in it. That gives the script its
 * usual $0, and leaves nothing to remove. The braces make the shell read to the end before the file changes.
 */
const RUN_SCRIPT = `{
${DEFINE_KEEP}
${keepVariablesOf('$$', `\${_intertie_restarts+-e /^SLURM_RESTART_COUNT=/d}`)}
[ "\${_intertie_restarts:-0}" = 0 ] || _intertie_keep "SLURM_RESTART_COUNT=$_intertie_restarts"
_intertie_path=$0
if ! { [ "\${0##*/}" = slurm_script ] && command -p chmod u+wx "$0" && printf %s "$_intertie_script" >"$0"; } 2>/dev/null; then
  _intertie_path=$(command -p mktemp) && printf %s "$_intertie_script" >"$_intertie_path" || exit
  command -p chmod u+x "$_intertie_path" && exec 9<"$_intertie_path" && command -p rm "$_intertie_path" || exit
  _intertie_path=/dev/fd/9
fi
${execWithKeptIfAble('"$_intertie_path" "$@"')}
}
`;

/** What Slurm gets in place of the user's script. */
export function wrapperOf({ directives, claimLines, script }: WrapperParts): Buffer {
  return Buffer.concat([
    Buffer.from(['#!/bin/sh', ...directives, ''].join('\n'), 'latin1'),
    // Where sh is bash, it takes options from an exported SHELLOPTS.
    Buffer.from(`# Intertie wrapped this job's script, which stands below in quotes.
{ set +aeufvxC; } 2>/dev/null
${claimLines}
_intertie_script=`),
    Buffer.from(`${quoted(script.toString('latin1'))}\n${RUN_SCRIPT}`, 'latin1'),
  ]);
}
