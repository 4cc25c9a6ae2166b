import { quoted } from '@intertie/common';
import { refusalOf, SRUN_OPTIONS, unknownOption } from './options.ts';

function table(entries: [key: string, value: string][]): string {
  return `(${entries.map(([key, value]) => `[${key}]=${quoted(value)}`).join(' ')})`;
}

const VALUES = table(SRUN_OPTIONS.map(({ name, value }) => [name, value]));
const LETTERS = table(SRUN_OPTIONS.flatMap(({ name, letter }) => (letter ? [[letter, name]] : [])));
const REFUSALS = table(
  SRUN_OPTIONS.filter(({ treatment }) => treatment.kind === 'refused').map((option) => [
    option.name,
    refusalOf(option),
  ]),
);

/**
 * Shell code that leaves srun's options in `_given` and its command in "$@". The code then works out that `_count`
 * copies of the command run on `_nodes` nodes, and take `_cpus` of the job's CPUs.
 */
export const PARSE_OPTIONS = `
declare -A _values=${VALUES}
declare -A _letters=${LETTERS}
declare -A _refusals=${REFUSALS}
# The variables that srun takes for options.
declare -A _given=(
  [cpus-per-task]=$SRUN_CPUS_PER_TASK [exact]=$SLURM_EXACT [export]=\${SRUN_EXPORT_ENV:-$SLURM_EXPORT_ENV}
  [gpus-per-task]=$SLURM_GPUS_PER_TASK [kill-on-bad-exit]=$SLURM_KILL_BAD_EXIT [label]=$SLURM_LABELIO
  [input]=$SLURM_STDINMODE [output]=$SLURM_STDOUTMODE [error]=$SLURM_STDERRMODE [open-mode]=$SLURM_OPEN_MODE
  [overcommit]=$SLURM_OVERCOMMIT [overlap]=$SLURM_OVERLAP
)

while [[ $1 = -?* ]]; do
  _word=$1 _name= _attached=
  shift
  [[ $_word != -- ]] || break
  if [[ $_word = --* ]]; then
    _spelling=\${_word%%=*} _matches=()
    [[ $_word != *=* ]] || _attached=\${_word#*=}
    for _each in "\${!_values[@]}"; do
      [[ --$_each != "$_spelling" ]] || { _matches=("$_each"); break; }
      [[ --$_each != "$_spelling"* ]] || _matches+=("$_each")
    done
    [[ \${#_matches[@]} != 1 ]] || _name=\${_matches[0]}
  else
    _spelling=\${_word:0:2} _attached=\${_word:2}
    [[ $_spelling != -[a-zA-Z] ]] || _name=\${_letters[\${_word:1:1}]}
  fi
  [[ $_name ]] || fail 255 "${unknownOption('$_spelling')}"
  [[ ! \${_refusals[$_name]} ]] || fail 255 "\${_refusals[$_name]}"
  if [[ \${_values[$_name]} = none && $_attached && $_word != --* ]]; then
    set -- "-$_attached" "$@"
    _attached=
  elif [[ \${_values[$_name]} = required && ! $_attached && $_word != *= ]]; then
    (($#)) || fail 255 "$_spelling has no value."
    _attached=$1
    shift
  fi
  [[ \${_values[$_name]} = required ]] || _attached=\${_attached:-1}
  _given[\${_name/#tasks-/ntasks-}]=$_attached
done
(($#)) || fail 1 "there is no command to run."
for _word; do
  [[ $_word != : ]] || fail 255 'the ":" of a heterogeneous step is not supported. Use an srun for each part.'
done

# Sets a variable to a count, or to 0 if there is none.
count() {
  [[ ! $2 || $2 =~ ^0*[1-9][0-9]{0,8}$ ]] || fail 255 "$2 is not a number of $3."
  printf -v "$1" %d $((10#\${2:-0}))
}
count _count "\${_given[ntasks]:-$SLURM_NTASKS}" tasks
count _nodes "\${_given[nodes]%%-*}" nodes
count _per_node "\${_given[ntasks-per-node]}" tasks
count _asked_cpus "\${_given[cpus-per-task]}" CPUs
count _task_cpus "\${_given[cpus-per-task]:-$SLURM_CPUS_PER_TASK}" CPUs
[[ ! $_has_ranks ]] || _count=1 _nodes=1
((_nodes <= _job_nodes)) || fail 1 "it asks for $_nodes nodes, and the job has $_job_nodes."
_node_cpus=$(((_job_cpus + _job_nodes - 1) / _job_nodes))
((_nodes)) || _nodes=$((_count && _per_node ? (_count + _per_node - 1) / _per_node : _job_nodes))
((_nodes <= _job_nodes)) || _nodes=$_job_nodes
((_count)) || _count=$((_nodes * (_per_node ? _per_node : _asked_cpus && _asked_cpus < _node_cpus ? _node_cpus / _asked_cpus : 1)))
((_nodes <= _count)) || _nodes=$_count
_needed=$((_count * (_asked_cpus ? _asked_cpus : 1)))
# With no -N, a step takes as many nodes as it needs.
if ((_needed > (\${#_given[nodes]} ? _nodes * _node_cpus : _job_cpus))) && [[ ! \${_given[overcommit]}$_is_exclusive$_has_ranks ]]; then
  fail 1 "it asks for $_needed CPUs, which is more than the job has on those nodes."
fi
# A step takes all the CPUs of its nodes, unless it says how many it needs.
_cpus=$((_nodes * _node_cpus))
[[ ! \${_given[exact]}\${_given[exclusive]} && $_task_cpus = 0 ]] || _cpus=$((_count * (_task_cpus ? _task_cpus : 1)))
((_cpus <= _job_cpus)) || _cpus=$_job_cpus
`;
