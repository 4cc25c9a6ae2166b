import { InvalidArgumentError } from 'commander';

export interface SlurmJobId {
  slurmId: string;
  task?: number;
}

/** `sbatch --parsable` may print the cluster's name after the id. */
export function slurmJobId(text: string): SlurmJobId {
  const [, slurmId, task] = /^(\d{1,10})(?:_(\d{1,9}))?(?:;[\w.-]+)?$/.exec(text) ?? [];
  if (!slurmId)
    throw new InvalidArgumentError('Give the id of a Slurm job or of a task, such as 123 or 123_4.');
  return { slurmId, task: task === undefined ? undefined : Number(task) };
}
