// The shim for srun. It is written in bash, because dash drops the functions that a script has exported. Its variables
// start with "_", so that none overwrites a variable that the user has exported.
import { PARSE_OPTIONS } from './parse-options.ts';
import { RUN_STEP } from './run-step.ts';
import { RUN_TASK } from './run-task.ts';

/** The resources that a job's steps share. */
export interface Allocation {
  cpus: number;
  nodes: number;
  /** With --exclusive the script would get whole nodes of an unknown size, so no step is refused as too large. */
  isExclusive: boolean;
  /** With --tasks the script already runs once for each rank, so srun starts only one copy. */
  hasRanks: boolean;
  /** The user has not set OMP_NUM_THREADS, so srun may set it to each copy's share of the CPUs. */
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
