// Whether this cluster lets a user shrink a waiting job so that it delivers a result, and give it its request back.
import { type Finding, ok, warning } from '@intertie/execution';
import { type Restorable, tryShrinking } from '../travel/delivery/shrinking.ts';
import { SlurmError } from '../travel/slurm/run-slurm.ts';

const CHECK = 'shrinking jobs';
const PLUGIN = "See whether the site's job_submit plugin refuses `scontrol update` of a waiting job.";

const FINDINGS: Record<Restorable, Finding> = {
  everything: ok(CHECK, 'A user can shrink a waiting job, and give it its time, CPUs and memory back.'),
  'all-but-time': warning(
    CHECK,
    'A user cannot raise a time limit again, so a job keeps its own while it waits to deliver a result.',
    PLUGIN,
  ),
  nothing: warning(
    CHECK,
    'A user cannot shrink a waiting job and give it its request back, so the jobs of `intertie sbatch` stay here.',
    PLUGIN,
  ),
};

export async function checkShrinking(): Promise<Finding> {
  if (process.getuid?.() === 0)
    return ok(
      CHECK,
      'Slurm refuses root nothing. Run doctor as an ordinary account to try what users may do.',
    );
  try {
    return FINDINGS[await tryShrinking([])];
  } catch (error) {
    if (!(error instanceof SlurmError)) throw error;
    return warning(
      CHECK,
      `It could not be tried: ${error.message}.`,
      'Run doctor on a login node, as an account that may submit jobs.',
    );
  }
}
