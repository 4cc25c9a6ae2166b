import { NO_ARRAY_INDEX } from '@intertie/core';

/** Shell functions that say where one copy (`_rank`) of the command of one srun call (`_step`) runs and writes. */
export const PLACE_TASK = `
# Slurm fills the nodes in order, and the first ones take any remainder.
place() {
  local _fewest=$((_count / _nodes)) _fuller=$((_count % _nodes))
  _node=$((_rank < _fuller * (_fewest + 1) ? _rank / (_fewest + 1) : (_rank - _fuller) / _fewest))
  _first=$((_node * _fewest + (_node < _fuller ? _node : _fuller)))
  _on_node=$((_fewest + (_node < _fuller)))
  _id=$_rank
  [[ ! $_has_ranks ]] || _id=$SLURM_PROCID
}

# Sets _file to where --input, --output or --error leads for this copy. It is empty for srun's own stream.
file_of() {
  local _rest=\${_given[$1]} _value
  _file=
  case $_rest in
    ''|all) return ;;
    none) _file=/dev/null; return ;;
    *\\\\*) _file=\${_rest//\\\\/}; return ;;
    *[!0-9]*) ;;
    *) ((10#$_rest == _id)) || _file=/dev/null; return ;;
  esac
  while [[ $_rest =~ ^([^%]*)%([0-9]{0,2})(.)(.*)$ ]]; do
    _file+=\${BASH_REMATCH[1]} _rest=\${BASH_REMATCH[4]}
    case \${BASH_REMATCH[3]} in
      A) _value=\${SLURM_ARRAY_JOB_ID:-$SLURM_JOB_ID} ;;
      a) _value=\${SLURM_ARRAY_TASK_ID:-${NO_ARRAY_INDEX}} ;;
      b) _value=$((\${SLURM_ARRAY_TASK_ID:-${NO_ARRAY_INDEX}} % 10)) ;;
      j|J|S) _value=$SLURM_JOB_ID ;;
      n) _value=$_node ;;
      r) _value=0 ;;
      s) _value=$_step ;;
      t) _value=$_id ;;
      N) _file+=$SLURMD_NODENAME; continue ;;
      u) _file+=$USER; continue ;;
      x) _file+=\${_given[job-name]:-$SLURM_JOB_NAME}; continue ;;
      %) _file+=%; continue ;;
      *) _file+=%\${BASH_REMATCH[2]}\${BASH_REMATCH[3]}; continue ;;
    esac
    printf -v _value "%0\${BASH_REMATCH[2]}d" "$_value"
    [[ \${BASH_REMATCH[3]} != J ]] || _value+=.$_step
    _file+=$_value
  done
  _file+=$_rest
}
`;

/** Shell functions that run that copy, with its files in `_dir`. */
export const RUN_TASK = `${PLACE_TASK}
# A copy sees the GPUs of its own node, or with --gpus-per-task only its own.
choose_gpus() {
  local _all=(\${CUDA_VISIBLE_DEVICES//,/ }) _each=\${_given[gpus-per-task]##*:} _from
  if [[ $_each =~ ^[1-9][0-9]?$ ]] && ((_count * _each <= \${#_all[@]})); then _from=$((_rank * _each))
  elif ((_job_nodes > 1 && \${#_all[@]} >= _job_nodes)); then _each=$((\${#_all[@]} / _job_nodes)) _from=$((_node * _each))
  else return; fi
  _all=("\${_all[@]:_from:_each}")
  local IFS=,
  CUDA_VISIBLE_DEVICES=\${_all[*]}
}

# With ALL, the caller's own value wins. Without it, only the named variables pass, and those that the site needs.
apply_export() {
  local _items _item _name _kept=,\${_given[export]},
  IFS=, read -r -d '' -a _items < <(printf %s "\${_given[export]}")
  [[ \${_given[export]} && \${_kept^^} != *,ALL,* ]] || _kept=
  for _item in "\${_items[@]}"; do
    [[ $_item =~ ^([A-Za-z_][A-Za-z0-9_]*)=(.*)$ ]] || continue
    _name=\${BASH_REMATCH[1]}
    # A value in quotes may hold commas. Only #SBATCH --export gives those, and it has set them already.
    [[ \${!_name+set} && (! $_kept || $_item = *=[\\"\\']*) ]] || export "$_item"
  done
  [[ $_kept ]] || return 0
  for _name in $(compgen -e); do
    case $_name in SLURM*|INTERTIE_*|PMI*|OMPI_*|UCX_*|PATH|TMPDIR|CUDA_VISIBLE_DEVICES) continue ;; esac
    [[ $_kept = *,$_name[,=]* || ($_name = OMP_NUM_THREADS && $_divides_threads) ]] || export -n "$_name"
  done
}

# Replaces this process with the command.
exec_command() {
  export SLURM_STEP_ID=$_step SLURM_STEPID=$_step SLURM_STEP_NODELIST=$SLURM_NODELIST SLURM_TASK_PID=$BASHPID
  if [[ ! $_has_ranks ]]; then
    export SLURM_NTASKS=$_count SLURM_NPROCS=$_count SLURM_STEP_NUM_TASKS=$_count SLURM_PROCID=$_rank
    export SLURM_TASKS_PER_NODE=$_count SLURM_STEP_TASKS_PER_NODE=$_on_node SLURM_LOCALID=$((_rank - _first))
    export SLURM_NNODES=$_nodes SLURM_STEP_NUM_NODES=$_nodes SLURM_NODEID=$((_node + 10#0\${_given[relative]//[!0-9]/}))
    export SLURM_CPUS_ON_NODE=$(((_cpus + _nodes - 1) / _nodes)) SLURM_GTIDS=$(seq -s, $_first $((_first + _on_node - 1)))
    [[ ! $_divides_threads || $OMP_NUM_THREADS != "$_job_cpus" ]] || export OMP_NUM_THREADS=$(((_cpus + _count - 1) / _count))
    choose_gpus
  fi
  ((!_asked_cpus)) || export SLURM_CPUS_PER_TASK=$_asked_cpus
  [[ ! \${_given[job-name]} ]] || export SLURM_JOB_NAME=\${_given[job-name]}
  [[ ! \${_given[chdir]} ]] || cd -- "\${_given[chdir]}" || exit
  PATH=$_user_path
  # Slurm looks in the working directory last.
  local _program=$(type -P -- "$1" || type -P -- "./$1")
  [[ $_program ]] || fail 2 "$1 was not found, or is not executable."
  apply_export
  exec -a "$1" -- "$_program" "\${@:2}"
}

redirect() {
  file_of input
  [[ ! $_file ]] || exec <"$_file" || exit
  file_of output
  [[ ! $_file ]] || exec >>"$_file" || exit
  file_of error
  [[ ! $_file ]] || exec 2>>"$_file" || exit
  [[ \${_given[error]} || ! \${_given[output]} ]] || exec 2>&1
}

# This ignores signals, so that the command's final output is kept. grep ends an unfinished last line.
label_lines() {
  trap '' TERM INT
  grep -a --line-buffered '' | sed -u "s/^/$1/"
}

# Runs the command as a child, for a step that labels its lines, shares its stdin or may have to stop it.
supervise() {
  local _feeder= _code _pipe=$_dir/$_rank
  trap ': >"$_dir/signalled"' TERM INT
  if [[ -e $_dir/stdin ]]; then
    mkfifo "$_pipe.in"
    tail -c +1 -s 0.05 --pid="$_reader" -f "$_dir/stdin" >"$_pipe.in" 2>/dev/null &
    _feeder=$!
    exec <"$_pipe.in"
  fi
  redirect
  if [[ \${_given[label]} ]]; then
    mkfifo "$_pipe.out" "$_pipe.err"
    local _last=$((_count - 1)) _label
    printf -v _label "%\${#_last}d: " "$_id"
    label_lines "$_label" <"$_pipe.out" &
    label_lines "$_label" <"$_pipe.err" >&2 &
    exec >"$_pipe.out" 2>"$_pipe.err"
  fi
  exec_command "$@" <&0 &
  echo $! >"$_pipe.pid"
  exec >/dev/null 2>&1
  wait_for $!
  rm -f "$_pipe.pid"
  [[ ! $_feeder ]] || kill "$_feeder"
  wait
  echo "$_code" >>"$_dir/codes"
  return "$_code"
}

# Sets _code. A trapped signal interrupts wait, so it is tried again while the child lives.
wait_for() {
  while wait "$1"; _code=$?; kill -0 "$1" 2>/dev/null; do :; done
  wait "$1"
  _code=$?
}
`;
