import type { Access } from '@intertie/protocol';
import type { HomeReason } from '../reasons/home-reason.ts';

/** Where a copy finds its start script and the job's own script. */
export const COPY_DIR = '/run/intertie-slurm';

/**
 * When the stand-in for srun cannot do as Slurm does, it looks for a file in here that is named after the cause. That
 * shows in the trace, whatever the script makes of the failure.
 */
export const SRUN_SIGN_DIR = `${COPY_DIR}/srun-differs`;

/** A pattern for the names of all of Slurm's commands but srun. */
export const SLURM_COMMANDS =
  '(sacct|sacctmgr|salloc|sattach|sbatch|sbcast|scancel|scontrol|scrontab|sdiag|seff|sinfo|sprio|squeue|sreport|sshare|sstat|strigger)';
const SLURM_COMMAND = new RegExp(`/${SLURM_COMMANDS}$`);

/** Why a copy that did this cannot stand for a job under Slurm. */
export function slurmUseOf(accesses: Access[]): HomeReason | undefined {
  for (const { kind, path } of accesses) {
    if (path.startsWith(`${SRUN_SIGN_DIR}/`))
      return { kind: 'srun-differs', subject: path.slice(SRUN_SIGN_DIR.length + 1) };
    const program = kind === 'executed' ? SLURM_COMMAND.exec(path)?.[1] : undefined;
    if (program) return { kind: 'slurm-command', subject: program };
  }
  return undefined;
}
