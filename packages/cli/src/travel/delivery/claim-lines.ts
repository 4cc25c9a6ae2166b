import { quoted } from '@intertie/common';
import { SHRUNK_MEMORY_MB } from '@intertie/core';
import { TASK_ID_IN_JOB, type TravelState } from '../state/travel-state.ts';
import { busyLink, CLAIMED_BY_JOB, claimsDir, deliveriesDir } from './layout.ts';

/**
 * The wrapper's lines for the claim. They exit if the job has delivered or is requeued, and fall through if it is to
 * run its script, having deleted what an agent was staging for it. Then `_intertie_restarts`, if it is set, is the
 * SLURM_RESTART_COUNT that the script should see. A job that holds all its own claims was never shrunk.
 */
export function claimLines(state: TravelState, submissionId: string): string {
  return `_intertie_claims=${quoted(claimsDir(state, submissionId))}
_intertie_task=${TASK_ID_IN_JOB} _intertie_run=\${SLURM_RESTART_COUNT:-0}
(
  PATH=/usr/bin:/bin
  [ -d "$_intertie_claims" ] || mkdir "$_intertie_claims"
  if ln -sT ${CLAIMED_BY_JOB} "$_intertie_claims/$_intertie_task.$_intertie_run"; then
    for list in ${quoted(deliveriesDir(state, submissionId))}/"$_intertie_task.$_intertie_run".*/staging; do
      [ ! -e "$list" ] || /bin/sh "\${list%/*}/deliver.sh" withdraw started-first
    done
  fi
  ln -sT . ${quoted(busyLink(state))}
) 2>/dev/null || :
while [ "$_intertie_run" -ge 0 ] && [ ! -r "$_intertie_claims/$_intertie_task.$_intertie_run/job.sh" ]; do
  _intertie_run=$((_intertie_run - 1))
done
if [ "$_intertie_run" -ge 0 ]; then
  . "$_intertie_claims/$_intertie_task.$_intertie_run/job.sh"
elif [ "\${SLURM_MEM_PER_NODE-}" = ${SHRUNK_MEMORY_MB} ] &&
  [ "$(PATH=/usr/bin:/bin; readlink "$_intertie_claims/$_intertie_task".* | uniq)" != ${CLAIMED_BY_JOB} ]; then
  echo "intertie: this job was shrunk to deliver a result, but cannot read $_intertie_claims. Submit it again." >&2
  exit 1
fi
`;
}
