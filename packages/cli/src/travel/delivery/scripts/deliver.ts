// The script that every delivery carries, and that the job, the next holder of the lock and the agent all run.
import { quoted } from '@intertie/common';
import { MAX_DELIVERY_RESTARTS, SHRUNK_MEMORY_MB, type ShrinkPlan } from '@intertie/core';
import { CHANGE_FUNCTIONS, CHECK_FUNCTIONS } from './files.ts';
import { LOCK_FUNCTIONS } from './lock.ts';

/** With this exit code, deliver.sh tells the wrapper to run the user's script. */
const RUN_SCRIPT = 90;
/** This is longer than a dead holder's lock takes to lapse, and shorter than any shrunk job's time limit. */
const LOCK_WAIT_SECONDS = 40;
/** Every signal that `--signal` or `scancel` may send, and that would end a shell. */
const SIGNALS = 'HUP INT QUIT ABRT USR1 USR2 PIPE ALRM TERM XCPU VTALRM PROF';

export interface ScriptSettings {
  record: string;
  restartCount: number;
  lockDir: string;
  busyLink: string;
  /** The hidden directories that this delivery may share with others. */
  sharedDirs: string[];
  /** Where Slurm's commands are. */
  slurmDir: string;
  restore: ShrinkPlan['restore'];
}

/** The wrapper sources this. It runs deliver.sh where no signal but SIGKILL reaches it, and again if that does. */
export function jobScript(record: string): string {
  return `_intertie_record=${quoted(record)} _intertie_signalled=
trap _intertie_signalled=1 ${SIGNALS}
for _ in 1 2 3; do
  _intertie_code=0
  { (trap '' ${SIGNALS}; exec /bin/sh "$_intertie_record/deliver.sh" job 2>&4 4>&-) || _intertie_code=$?; } 4>&2 2>/dev/null
  [ $_intertie_code -gt 128 ] || break
done
trap - ${SIGNALS}
case $_intertie_code:$_intertie_signalled in
  # A job that Slurm has signalled may be requeued, and must then not take that for its user's wish to run again.
  0:) true >"$_intertie_record/ended"; exit 0 ;;
  0:1) exit 0 ;;
  ${RUN_SCRIPT}:) ;;
  *) exit 1 ;;
esac
# The script counts only the starts at which it ran or its result was delivered.
_intertie_restarts=\${SLURM_RESTART_COUNT:-0}
for _intertie_mark in "\${_intertie_record%/*}/$_intertie_task".*/run.* "\${_intertie_record%/*}/$_intertie_task".*/ended; do
  [ -e "$_intertie_mark" ] || continue
  case $_intertie_mark in
    */ended) _intertie_restarts=$((_intertie_restarts + 1)) ;;
    *) _intertie_restarts=$((_intertie_restarts - 1)) ;;
  esac
done
`;
}

const JOURNAL_FUNCTIONS = `has() { [ -e "$record/$1" ]; }
mark() { true >"$record/$1"; }
is_open() { [ ! -L "$record/outcome" ]; }
is_committed() { [ "$(readlink "$record/outcome")" = committed ]; }

# The outcome is set once, by whoever comes first. Setting it to "committed" is the one commit point.
decide() { ! is_open || ln -sT "$1" "$record/outcome" || ! is_open; }

# withdraw REASON [SUBJECT]
withdraw() {
  if is_open && [ -n "\${2-}" ]; then printf %s "$2" >"$record/subject"; fi
  decide "$1" && outcome=$(readlink "$record/outcome") || return
  [ "$outcome" = committed ] || discard
}

discard() { xargs -0 -r rm -rf <"$record/staging" && rm -f "$record/stdout" "$record/stderr" && tidy_shared; }

# Only a delivery that is in the lock's journal may be applied.
apply() {
  decide committed && outcome=$(readlink "$record/outcome") || return
  [ "$outcome" = committed ] || return 0
  . "$record/plan.sh"
  if ! has applied; then
    [ -L "$busy" ] || ln -sT . "$busy"
    sync "$record"
    has removed || { remove_old && mark removed; } || return
    has moved || { move_new && mark moved; } || return
    set_attributes || return
    sync_targets
    mark applied || return
  fi
  tidy_up && tidy_shared
}

# A holder whose lock has lapsed cannot write to the journal, since its token is gone.
deliver() {
  has applied && apply && return
  take_lock "$lock" ${LOCK_WAIT_SECONDS} || return
  if is_open; then
    . "$record/plan.sh"
    if check; then ln -sT "$record" "$token/journal.\${record##*/}"; else withdraw changed-before-delivery "$changed"; fi
  elif ! has applied && is_committed; then
    ln -sfT "$record" "$token/journal.\${record##*/}"
  fi
  if [ -L "$token/journal.\${record##*/}" ] && { apply || apply; }; then rm -f "$token/journal.\${record##*/}"; fi
  release_lock
}

# print_log NAME DESCRIPTOR. With --open-mode=append, an earlier try may have left some or all of it there.
print_log() {
  has "$1" || return 0
  log=/proc/$$/fd/$2 printed=0
  if [ -f "$log" ]; then
    size=$(stat -Lc %s "$log") && bytes=$(stat -c %s "$record/$1") || return
    if has "$1.offset" && read -r offset <"$record/$1.offset" && [ "$size" -gt "$offset" ]; then
      printed=$((size - offset < bytes ? size - offset : bytes))
      there=$(tail -c +$((offset + 1)) "$log" | head -c $printed | sha256sum)
      [ -n "$there" ] && [ "$there" = "$(head -c $printed "$record/$1" | sha256sum)" ] || printed=0
    fi
    [ $printed -gt 0 ] || echo "$size" >"$record/$1.offset"
  fi
  tail -c +$((printed + 1)) "$record/$1" >&"$2"
}

print_logs() { { print_log stdout 3 || print_log stdout 3; } && { print_log stderr 4 || print_log stderr 4; } && mark printed; }
`;

const JOB_FUNCTIONS = `fail() { printf 'intertie: %s\\n' "$1" >&4; exit 1; }
may_requeue() { [ $run -lt $((first_run + ${MAX_DELIVERY_RESTARTS})) ]; }
is_shrunk() { [ "\${SLURM_MEM_PER_NODE-}" = ${SHRUNK_MEMORY_MB} ] || { has lowered && ! has restored; }; }
update() {
  for pause in 0.2 1 2 ''; do
    ! scontrol update "JobId=$job" "$@" || return 0
    [ -n "$pause" ] && sleep $pause || return 1
  done
}

# requeue [FIELD=VALUE...]. Slurm lets a user raise a request only while the job is pending, which it is from the
# moment of the requeue, although these processes live on for a while.
requeue() {
  size=$(stat -Lc %s /proc/$$/fd/4)
  # This fails if the job has been cancelled, which a requeue would undo.
  update Requeue=1 || return
  # Slurm would otherwise put the job off for two minutes.
  if scontrol requeue "$job"; then start=StartTime=now+3; else start=; fi
  if [ $# -gt 0 ] && update "$@" $start; then
    mark restored
  else
    [ -n "$start" ] || return
    # The job tries again when it next starts.
    update $start
  fi
  drop_notice
  exit 1
}

# Slurm notes a requeue in the job's log, where --open-mode=append would keep it.
drop_notice() {
  log=/proc/$$/fd/4
  [ -f $log ] || return 0
  for _ in 1 2 3 4 5 6 7 8 9 10; do
    added=$(tail -c +$((size + 1)) $log | head -c 1000)
    case $added in
      '') sleep 0.2 ;;
      *'
'*) return ;;
      *' DUE TO JOB REQUEUE ***')
        [ "$(stat -Lc %s $log)" != $((size + \${#added} + 1)) ] || truncate -s "$size" $log
        return ;;
      *) return ;;
    esac
  done
}

run_job() {
  run=\${SLURM_RESTART_COUNT:-0} job=\${record##*/} job=\${job%%.*}
  # These links tell the agent where the logs belong, should this job die.
  cp -P --remove-destination /proc/$$/fd/3 /proc/$$/fd/4 "$record/"
  mark "run.$run"
  if ! has ended; then
    if is_open || is_committed; then deliver; fi
    if has applied; then print_logs && exit 0; fail "the job's files are delivered, but its log could not be written."; fi
    if is_open || is_committed; then may_requeue && requeue; fi
    withdraw delivery-interrupted
    outcome=$(readlink "$record/outcome")
    case $outcome in
      committed) fail "some of the job's files could not be put in place. See $record/errors." ;;
      '') fail "the job's result could be neither delivered nor withdrawn. See $record/errors." ;;
    esac
  fi
  if ! is_shrunk; then rm -f "$record/run.$run"; exit ${RUN_SCRIPT}; fi
  rm -f "$record/restored"
  [ $run -lt $((first_run + 2 * ${MAX_DELIVERY_RESTARTS})) ] && requeue_whole
  fail "this job was shrunk to deliver a result, and Slurm refuses to give its request back. Submit it again."
}
`;

/** Its first argument says who runs it. */
export function deliverScript(settings: ScriptSettings): string {
  const restore = Object.entries(settings.restore).map(([name, value]) => `${name}=${value}`);
  return `set +efu
export PATH=${quoted(settings.slurmDir)}:/usr/bin:/bin LC_ALL=C
unset CDPATH IFS POSIXLY_CORRECT SLURM_CLUSTERS
record=${quoted(settings.record)} first_run=${settings.restartCount}
lock=${quoted(settings.lockDir)} busy=${quoted(settings.busyLink)}
cd /
exec 3>&1 4>&2 >/dev/null 2>&1
true >>"$record/errors" && exec 2>>"$record/errors"

${[LOCK_FUNCTIONS, CHECK_FUNCTIONS, CHANGE_FUNCTIONS.trimStart(), JOURNAL_FUNCTIONS, JOB_FUNCTIONS].join('\n')}
tidy_shared() { for dir in ${settings.sharedDirs.map((dir) => quoted(dir)).join(' ')}; do [ ! -d "$dir" ] || rmdir "$dir" 2>/dev/null || :; done; }
requeue_whole() { requeue ${quoted(...restore)}; }

case $1 in
  job) run_job ;;
  apply) apply ;;
  deliver) deliver ;;
  withdraw) withdraw "$2" "\${3-}" ;;
  discard) discard ;;
  print) has applied && exec 3>>"$record/3" 4>>"$record/4" && print_logs ;;
esac
`;
}
