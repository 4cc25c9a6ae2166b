import { quoted } from '@intertie/common';
import { type Launch, perRank } from '@intertie/core';
import type { AttemptDir } from '../../spool/attempt-dir.ts';
import type { RankShell } from '../batch-system.ts';

const PMI_VARIABLES = ['PMI_FD', 'PMI_RANK', 'PMI_SIZE', 'PMI_JOBID'];
/** Slurm's own messages name the nodes, so they are shown only if the task could not begin. Our fake srun has none. */
const SLURMS_OWN_LINE = '^(slurmstepd[^ ]*: |srun: (error: |Job step |Terminating |[Ff]orc|got SIG|launch.))';
/** This path is relative to the job's directory, because sed has no quoting for a path. */
const SRUN_LOG = 'srun-log';

/** With `usesPmi` the ranks get a connection to Slurm's process manager, which MPI needs. */
export function srunShell({ needs }: Launch, dir: AttemptDir, usesPmi: boolean): RankShell {
  const start = `export HOSTS="$(sinfo -hN -p "$SLURM_JOB_PARTITION" -n "$SLURM_JOB_NODELIST" -o %o | paste -sd ,)"
  { code=$({
    { srun --quiet --kill-on-bad-exit --export=ALL --input=0 --mpi=${usesPmi ? 'pmi2' : 'none'} --ntasks=${needs.ranks} --cpus-per-task=${perRank(needs).cpus} /bin/sh ${quoted(dir.path('rank'))} 2>&1 >&6 6>&- 7>&-; echo $? >&7; } |
      stdbuf -oL sed -E -e ${quoted(`/${SLURMS_OWN_LINE}/{w ${SRUN_LOG}`)} -e 'd;}' >&2
  } 7>&1); } 6>&1
  [ -s ${quoted(dir.path('ready'))} ] || cat ${quoted(`${dir.root}/${SRUN_LOG}`)} >&2`;
  return { start, rank: '$SLURM_PROCID', hosts: '$HOSTS', keptVariables: usesPmi ? PMI_VARIABLES : [] };
}
