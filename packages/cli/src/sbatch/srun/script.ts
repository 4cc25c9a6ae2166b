// Stands in for srun. It is bash, because dash drops the functions that a script has exported.
// Its variables start with "_": setting one that the user exported would change it for the command.
import { PARSE_OPTIONS } from './parse-options.ts';
import { RUN_STEP } from './run-step.ts';
import { RUN_TASK } from './run-task.ts';

/** What a job's steps share out. */
export interface Allocation {
  cpus: number;
  nodes: number;
  /** With --exclusive, home gave it whole nodes of a size that is not known, so no step is too large. */
  isExclusive: boolean;
  /** With --tasks, the ranks are the copies already, so each starts only its own. */
  hasRanks: boolean;
  /** The user has not set OMP_NUM_THREADS, so each copy may be steered to its own share of the CPUs. */
  dividesThreads: boolean;
}

export function srunScript({ cpus, nodes, isExclusive, hasRanks, dividesThreads }: Allocation): string {
  const flag = (isSet: boolean): string => (isSet ? '1' : '');
  // With -p, bash takes no functions, options or start-up file from the environment, and still passes them on.
  return `#!/bin/bash -p
_job_cpus=${cpus} _job_nodes=${nodes}
_is_exclusive=${flag(isExclusive)} _has_ranks=${flag(hasRanks)} _divides_threads=${flag(dividesThreads)}
_user_path=$PATH PATH=/usr/bin:/bin _arguments=("$@")

fail() {
  echo "srun: $2" >&2
  exit "$1"
}
${PARSE_OPTIONS}${RUN_TASK}${RUN_STEP}`;
}
