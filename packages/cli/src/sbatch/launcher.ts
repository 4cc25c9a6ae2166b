// The script is started by a launcher that travels with it, so no back end needs to know of sbatch.

import { quoted } from '@intertie/common';
import type { ArrayShape } from './array-shape.ts';
import type { Variables } from './job-variables.ts';
import type { Allocation } from './srun/script.ts';

export const SUPPORT_DIR = '.intertie';

/** A bash function for `module`. It restores the tags' directories if the script resets PATH, as /etc/profile does. */
const MODULE_FUNCTION = `() { "\${INTERTIE_PATH%%:*}/module" "$@" && { [[ $PATH = *"$INTERTIE_PATH"* ]] || PATH=$INTERTIE_PATH:$PATH; }; }`;

export interface LauncherSettings {
  array: ArrayShape | undefined;
  variables: Variables;
  /** The allocation is set only for a Slurm script, which may call srun. */
  allocation: Allocation | undefined;
  mergesStderr: boolean;
}

/** The launcher sets the variables and execs its arguments, so that signals reach the user's script directly. */
export function launcherScript({ variables, mergesStderr }: LauncherSettings): string {
  return `#!/bin/sh
${mergesStderr ? 'exec 2>&1\n' : ''}set -a
PATH=$PWD/${SUPPORT_DIR}/bin:$PATH
${Object.entries(variables)
  .map(([name, value]) => `${name}=${value}\n`)
  .join('')}INTERTIE_SCRIPT_PID=$$
# The parent's stream, which no redirection in the script can change.
INTERTIE_STDERR=/proc/$PPID/fd/${mergesStderr ? 1 : 2}
INTERTIE_STEPS=$TMPDIR/.intertie-steps-\${INTERTIE_RANK:-0}
# Without this, MPICH would start its processes through srun.
HYDRA_LAUNCHER=\${HYDRA_LAUNCHER:-fork}
INTERTIE_PATH=$PATH
# env would take a name with "=" for a variable.
case $1 in *=*) exec "$@" ;; esac
# An image may have no env.
[ -x /usr/bin/env ] || exec "$@"
exec /usr/bin/env ${quoted(`BASH_FUNC_module%%=${MODULE_FUNCTION}`)} "$@"
`;
}
