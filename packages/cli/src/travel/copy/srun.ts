// The stand-in for srun in a copy. Where it cannot do exactly what Slurm would, it gives the copy up.
import { COPY_DIR, type JobAllocation, releaseOf, type SlurmConfig, SRUN_SIGN_DIR } from '@intertie/core';
import { PARSE_OPTIONS } from '../../sbatch/srun/parse-options.ts';
import { PLACE_TASK } from '../../sbatch/srun/run-task.ts';
import { DEFINE_KEEP, execWithKept, keepVariablesOf } from '../submission/exact-environment.ts';

export const STEP_NAME = 'step';

const OBEYED_OPTIONS =
  `chdir cpus-per-task error exact exclusive export job-name kill-on-bad-exit label nodes ntasks
  open-mode output overlap unbuffered`.split(/\s+/);

/** srun takes these variables for options, each after "SLURM_", and the stand-in does not. */
const OTHER_VARIABLES =
  `BCAST CPU_BIND CPU_FREQ_REQ DEBUG EPILOG EXCLUSIVE GPU_BIND GRES HOSTFILE MEM_BIND MPI_TYPE PROLOG
  REMOTE_CWD SIGNAL SRUN_MULTI STEP_ID TASK_EPILOG TASK_PROLOG TIMELIMIT UNBUFFEREDIO WAIT WORKING_DIR`.split(
    /\s+/,
  );

const MAX_STDIN_BYTES = 2 ** 28;

/** It lies where home has srun. It puts the caller's variables aside, since some would make bash complain. */
export const SRUN = `#!/bin/sh
{ set +aeuvx; } 2>/dev/null
${DEFINE_KEEP}
${keepVariablesOf('$$')}
export _intertie_kept="$_intertie_count:$_intertie_words"
unset LC_ALL LD_PRELOAD LD_LIBRARY_PATH
exec /bin/bash -p ${COPY_DIR}/${STEP_NAME} "$@"
`;

/** The host stops a copy that lists a directory which it was not shown, so the rest of the job costs nothing. */
const GIVE_UP = `
give_up() {
  [[ -e ${SRUN_SIGN_DIR}/\${1//[^-[:alnum:] _,]/_} ]]
  : ${SRUN_SIGN_DIR}/*
  exit 1
}
fail() { give_up "options that it refuses or does not know"; }
trap 'give_up "a signal"' HUP INT QUIT TERM USR1 USR2
`;

const CHECK_STEP = `
for _name in "\${!_given[@]}"; do
  [[ ! \${_given[$_name]} || $_name = @(${OBEYED_OPTIONS.join('|')}) || $_name=\${_given[$_name]} = @(mpi=none|wait=0|gpus-per-task="$SLURM_GPUS_PER_TASK") ]] ||
    give_up "--$_name"
done
for _name in ${OTHER_VARIABLES.map((name) => `SLURM_${name}`).join(' ')}; do
  [[ ! \${!_name} || $_name=\${!_name} = SLURM_MPI_TYPE=none ]] || give_up "$_name"
done
[[ \${_given[export]:-ALL} =~ ^[Aa][Ll][Ll](,[^\\"\\']*)?$ ]] || give_up --export
[[ \${SLURM_NTASKS_PER_NODE:-$_count} = "$_count" ]] || give_up "another number of tasks than --ntasks-per-node"
[[ ! \${_given[label]} || ! \${_given[output]}\${_given[error]} ]] || give_up "--label and a file"
[[ \${_given[output]}\${_given[error]} != *\\\\* && \${_given[output]}%%\${_given[error]} =~ ^([^%]|%[0-9]?[AaJjNnstux%])*$ ]] ||
  give_up "a pattern of that form"
# Unless Slurm gives a task a file of its own, this option gives it a terminal.
[[ ! \${_given[unbuffered]} ]] || is_direct output || give_up --unbuffered

_each=$((_inherits_cpus ? _task_cpus : _asked_cpus)) _cpus=$_job_cpus
[[ ! \${_given[exact]}\${_given[exclusive]} && $_each = 0 ]] || _cpus=$((_count * (_each ? _each : 1)))
_cpus=$(((_cpus + _cpus_at_once - 1) / _cpus_at_once * _cpus_at_once))
[[ ! $SLURM_GPUS_PER_TASK || $_count = 1 && \${SLURM_NTASKS:-1} = 1 ]] || give_up "a task that gets only some of the GPUs"
((!_binds_cpus || (_count == 1 && _cpus == _job_cpus))) || give_up "a task that gets only some of the CPUs"

# Slurm looks in the step's directory last, and passes on the path that it found.
_directory=$(cd -- "\${_given[chdir]:-.}" && pwd -P) || give_up --chdir
case $1 in
  .*) _program=$_directory/$1 ;;
  */*) _program=$1 ;;
  *) _program=$(PATH=$_user_path type -P -- "$1") || give_up "a program that is not on the PATH" ;;
esac
[[ $_program != *=* && $(cd "$_directory" && head -c 2 -- "$_program" 2>/dev/null) = @('#!'|$'\\x7fE') ]] ||
  give_up "a program that it cannot start"
shift
`;

/** Slurm says in the log when a step has to wait for CPUs or memory, in words that differ from version to version. */
const TAKE_CPUS = `
_steps=/dev/shm/.intertie-steps _taken=()
mkdir -p $_steps
for ((_step = 0; _step < 40000; _step++)); do mkdir $_steps/$_step 2>/dev/null && break; done
_wanted=$((\${#_given[overlap]} ? 0 : _takes_all_memory ? _job_cpus : _cpus))
for ((_cpu = 0; _cpu < _job_cpus && \${#_taken[@]} < _wanted; _cpu++)); do
  ! mkdir $_steps/cpu-$_cpu 2>/dev/null || _taken+=($_steps/cpu-$_cpu)
done
((\${#_taken[@]} == _wanted)) || give_up "a step that has to wait for another"
`;

const START_TASK = `
start_task() {
  ${DEFINE_KEEP}
  _intertie_count=\${_intertie_kept%%:*} _intertie_words=\${_intertie_kept#*:}
  local _exported _variables=() _port=$((32768 + $$ % 28000)) _each
  # With ALL, the caller's own value wins.
  IFS=, read -r -d '' -a _exported < <(printf %s "\${_given[export]}")
  for _each in "\${_exported[@]}"; do [[ $_each != ?*=* || -v \${_each%%=*} ]] || _variables+=("$_each"); done
  _variables+=(
    SLURM_{STEP_ID,STEPID}=$_step SLURM_{PROCID,LOCALID}=$_rank SLURM_TASK_PID=$BASHPID
    SLURM_{NTASKS,NPROCS,TASKS_PER_NODE,STEP_NUM_TASKS,STEP_TASKS_PER_NODE}=$_count SLURM_STEP_NUM_NODES=1
    SLURM_GTIDS=$(seq -s, 0 $((_count - 1))) SLURM_CPUS_ON_NODE=$_cpus SLURM_STEP_NODELIST=$SLURM_NODELIST
    SLURM_{STEP_LAUNCHER_PORT,SRUN_COMM_PORT}=$_port SLURM_{SRUN_COMM_HOST,LAUNCH_NODE_IPADDR}=127.0.0.1
    SLURM_UMASK=$(umask) SRUN_DEBUG=3 SLURM_JOB_CPUS_PER_NODE_PACK_GROUP_0=$_job_cpus
    SLURM_DISTRIBUTION=\${SLURM_DISTRIBUTION:-$( ((_count > 1)) && echo block || echo cyclic)}
    \${_given[label]:+SLURM_LABELIO=1} "SLURM_JOB_NAME=\${_given[job-name]:-\${SLURM_JOB_NAME:-\${_program##*/}}}"
    \${_given[cpus-per-task]:+SLURM_CPUS_PER_TASK=$_asked_cpus} \${SLURM_JOB_GPUS:+SLURM_STEP_GPUS=$SLURM_JOB_GPUS}
  )
  for _each in "\${_variables[@]}"; do _intertie_keep "$_each"; done
  ! is_direct output || { file_of output; exec >>"$_file" || exit; }
  ! is_direct error || { file_of error; exec 2>>"$_file" || exit; }
  cd "$_directory" || exit
  ${execWithKept('"$_program" "$@"')}
}

# Slurm reports a task that fails, and kills what a task leaves running.
watch_task() {
  set -m
  start_task "$@" <&0 &
  set +m
  wait $! || give_up "a task that fails"
  ! kill -0 -- -$! 2>/dev/null || give_up "a task that leaves a process behind"
}

# Slurm passes on whole lines, so that those of several tasks do not mix.
relay() {
  local _last=$((_count - 1)) _label=
  file_of "$1"
  [[ $1 = output ]] || exec >&2
  [[ ! $_file ]] || exec >>"$_file" || exit
  [[ ! \${_given[label]} ]] || printf -v _label "%\${#_last}d: " "$_rank"
  if [[ $_label ]]; then grep -a --line-buffered '' | LC_ALL=C stdbuf -oL sed "s/^/$_label/"; return 0
  elif ((_count > 1)); then stdbuf -oL sed ''
  else cat; fi
}

run_task() {
  if [[ \${_given[output]} = "\${_given[error]}" && (\${_given[output]} || /dev/stdout -ef /dev/stderr) ]]; then
    watch_task "$@" < <(cat $_stdin) 2>&1 | relay output
  else
    { watch_task "$@" < <(cat $_stdin) 2>&1 >&3 3>&- | relay error; } 3>&1 | relay output
  fi
}
`;

const RUN_STEP = `
# srun reads all of its input, also for tasks that do not.
_stdin=$_steps/$_step/stdin
head -c ${MAX_STDIN_BYTES + 1} >$_stdin
(($(stat -c %s $_stdin) <= ${MAX_STDIN_BYTES})) || give_up "that much input"

: "\${_given[error]:=\${_given[output]}}"
for ((_rank = 0; _rank < _count; _rank++)); do
  place
  for _stream in output error; do
    # srun opens a file that the tasks share, and the node opens a task's own in the step's directory.
    ! is_direct $_stream || [[ ! \${_given[chdir]} || \${_given[$_stream]} = /* ]] || give_up "--chdir and a file"
    file_of $_stream
    [[ ! $_file || \${_given[open-mode]:-$_open_mode} = [aA]* ]] || : >"$_file" || give_up "a file that it cannot open"
  done
done

set -o pipefail -m
_pids=()
for ((_rank = 0; _rank < _count; _rank++)); do
  place
  run_task "$@" &
  _pids+=($!)
done
set +m
for _pid in "\${_pids[@]}"; do wait "$_pid" || give_up "a task that fails"; done
rm -rf $_stdin "\${_taken[@]}"
`;

export function stepScript({ cpus, cpusAtOnce }: JobAllocation, config: SlurmConfig): string {
  const release = releaseOf(config);
  const tracksMemory = /MEMORY/i.test(config.SelectTypeParameters ?? '');
  return `shopt -s extglob
_job_cpus=${cpus} _cpus_at_once=${cpusAtOnce} _job_nodes=1 _user_path=$PATH PATH=/usr/bin:/bin
_open_mode=${config.JobFileAppend === '1' ? 'append' : 'truncate'}
_binds_cpus=${Number(/affinity|cgroup/.test(config.TaskPlugin ?? ''))}
# Only from 22.05 to 23.02 does a step not inherit --cpus-per-task.
_inherits_cpus=${Number(release < '22.05' || release > '23.02')}
_takes_all_memory=${tracksMemory ? `\${SLURM_MEM_PER_NODE:-0}` : 0}

is_direct() { [[ \${_given[$1]} =~ %[0-9]*[tnN] ]]; }
${GIVE_UP}${PARSE_OPTIONS}${PLACE_TASK}${CHECK_STEP}${TAKE_CPUS}${START_TASK}${RUN_STEP}`;
}
