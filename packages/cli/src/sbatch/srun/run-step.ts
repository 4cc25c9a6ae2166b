/** How long a step's processes have between SIGTERM and SIGKILL. This is the default of Slurm's KillWait. */
const KILL_WAIT_SECONDS = 30;

/** Shell code that waits for free CPUs, starts the copies of srun's command, and exits with their highest code. */
export const RUN_STEP = `
# A tag's launcher starts this script again for each copy.
if [[ $_intertie_step ]]; then
  read -r _step _reader <<<"$_intertie_step"
  unset _intertie_step
  _dir=$INTERTIE_STEPS/$_step _rank=\${PMI_RANK:-\${PMIX_RANK:-$OMPI_COMM_WORLD_RANK}}
  place
  supervise "$@"
  exit
fi

mkdir -p "$INTERTIE_STEPS/running" || exit
{
  flock 9
  _step=0
  [[ ! -e $INTERTIE_STEPS/next ]] || read -r _step <"$INTERTIE_STEPS/next"
  echo $((_step + 1)) >"$INTERTIE_STEPS/next"
} 9>"$INTERTIE_STEPS/numbering"

# Each running step has a file, named after its process, that holds its CPUs.
busy_cpus() {
  _busy=0
  for _file in "$INTERTIE_STEPS"/running/*; do
    if [[ -e /proc/\${_file##*/}/cwd ]]; then read -r _each <"$_file"; ((_busy += _each))
    elif [[ -e $_file ]]; then rm -f "$_file"; fi
  done
}
if [[ ! \${_given[overlap]}$_is_exclusive$_has_ranks$SLURM_STEP_ID ]]; then
  {
    flock 9
    while busy_cpus; ((_busy + _cpus > _job_cpus)); do sleep 0.05; done
    echo "$_cpus" >"$INTERTIE_STEPS/running/$$"
  } 9>"$INTERTIE_STEPS/queue"
fi

# Copies may share a file, so each appends to one that was emptied here.
for ((_rank = 0; _rank < _count; _rank++)); do
  place
  for _stream in output error; do
    file_of $_stream
    [[ $_file && \${_given[open-mode]} != [aA]* ]] || continue
    [[ ! $_has_ranks || \${_given[$_stream]} =~ %[0-9]*t ]] || continue
    : >"$_file" || exit 1
  done
done

# Slurm's forms are M, M:S, H:M:S, D-H, D-H:M and D-H:M:S. It rounds up to a minute.
_limit=0
if [[ \${_given[time]} =~ ^(([0-9]+)-)?([0-9]+)(:([0-9]+))?(:([0-9]+))?$ ]]; then
  set -- "\${BASH_REMATCH[2]}" "\${BASH_REMATCH[3]}" "\${BASH_REMATCH[5]}" "\${BASH_REMATCH[7]}" "$@"
  if [[ $1$4 ]]; then _limit=$((60 * ((10#0$1 * 24 + 10#$2) * 60 + 10#0$3 + (10#0$4 + 59) / 60)))
  else _limit=$((60 * (10#$2 + (10#0$3 + 59) / 60))); fi
  shift 4
fi

if ((_count == 1 && !_limit)) && [[ ! \${_given[label]} ]]; then
  _rank=0
  place
  redirect
  exec_command "$@"
fi

_dir=$INTERTIE_STEPS/$_step _reader=0 _pids=()
mkdir "$_dir" && : >"$_dir/codes" || exit
# Every copy gets all of stdin, and one that does not read must hold up no other.
if [[ ! /dev/stdin -ef /dev/null && \${_given[input]:-all} =~ ^(all|[0-9]+)$ ]]; then
  : >"$_dir/stdin"
  cat <&0 >>"$_dir/stdin" 2>/dev/null &
  _reader=$!
fi

signal_copies() { kill -s "$1" $(cat "$_dir"/*.pid 2>/dev/null) 2>/dev/null; }
# A signal to the whole task has reached the copies already, and a second might cut their clean-up short.
trap 'sleep 0.2; [[ -e $_dir/signalled ]] || signal_copies TERM' TERM INT
trap 'signal_copies USR1' USR1
trap 'signal_copies USR2' USR2

# Stops the copies at --time, at a failure under --kill-on-bad-exit, or --wait seconds after the first ends.
watch_copies() {
  local _end=$((_limit ? SECONDS + _limit : 0)) _wait=$((10#0\${_given[wait]//[!0-9]/}))
  until ((_end && SECONDS > _end)); do
    [[ \${_given[kill-on-bad-exit]:-0} = 0 ]] || ! grep -qvx 0 "$_dir/codes" || break
    if ((_wait)) && [[ -s $_dir/codes ]]; then
      ((_end && _end < SECONDS + _wait)) || _end=$((SECONDS + _wait))
    fi
    sleep 0.2
  done
  for ((_end = SECONDS + ${KILL_WAIT_SECONDS}; SECONDS < _end; )); do
    for _file in "$_dir"/*.pid; do
      [[ ! -e $_file || -e $_file.stopped ]] || { : >"$_file.stopped"; kill $(<"$_file"); }
    done
    sleep 0.2
  done
  signal_copies KILL
}
_watcher=
if ((_limit)) || [[ \${_given[kill-on-bad-exit]:-0}\${_given[wait]:-0} != 00 ]]; then
  watch_copies >/dev/null 2>&1 &
  _watcher=$!
fi

if [[ $INTERTIE_LAUNCHER ]] && ((_count > 1)); then
  (
    export _intertie_step="$_step $_reader" PATH=$_user_path
    eval "$INTERTIE_LAUNCHER"' "$_count" "$0" "\${_arguments[@]}"'
  ) </dev/null &
  _pids=($!)
else
  for ((_rank = 0; _rank < _count; _rank++)); do
    place
    supervise "$@" </dev/null &
    _pids+=($!)
  done
fi

_worst=0
for _pid in "\${_pids[@]}"; do
  wait_for "$_pid"
  ((_code <= _worst)) || _worst=$_code
done
kill $_watcher \${_reader#0} 2>/dev/null
rm -rf "$_dir"
exit "$_worst"
`;
