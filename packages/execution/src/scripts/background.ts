// The part of the command script that deals with processes left in the background. `tee >(gzip > x.gz)` must be
// allowed to finish, but an ssh-agent never will, and must be ended. It is shell because a compute node has no Node.js.
import { quoted } from '@intertie/common';
import { type Programs, SYSTEM_PROGRAMS } from './programs.ts';

/** The time from SIGTERM to SIGKILL, for a task that is cancelled or has reached its time limit. */
export const GRACE_SECONDS = 10;
/** This signal asks a task's own timer to stop it. Programs ignore it by default, so a whole job can be sent it. */
export const STOP_REQUEST = 'URG';
/** This file is written in the task's `tmp`. Each line is `process NAME`, `file PATH`, `busy` or `interrupted`. */
export const REPORT_FILE = '.intertie-background';

/** How many seconds the script waits for background processes. */
const WAITS = {
  /** The wait for idle processes that have a file of the task's open for writing, or read a pipe. */
  idleWriters: 30,
  idleOthers: 5,
  /** The wait for processes that keep working. The command's own runtime is added to it. */
  busy: 600,
  /** The wait after a command that failed, and after the SIGTERM that ends the wait. */
  brief: 2,
};
/** A process is busy if it is running in this many samples in a row. So a monitor that wakes now and then is idle. */
const BUSY_SAMPLES = 5;

/** In a sandbox, every process after the script is the task's. Unconfined, they are among the machine's other processes. */
export type ProcessScope = { kind: 'sandbox' } | { kind: 'unconfined'; attemptDir: string };

export interface BackgroundOptions {
  scope: ProcessScope;
  workDir: string;
  tmpDir: string;
  programs?: Programs;
  /** The task is a copy of a Slurm job, whose processes end with its script. */
  endsWithCommand?: boolean;
  waits?: typeof WAITS;
}

/** Shell for before the task's set-up. It sets `_intertie_stopped` when SIGTERM arrives. */
export function beforeSetup({ scope }: BackgroundOptions): string {
  return `_intertie_stopped= _intertie_timer=none
trap _intertie_stopped=1 TERM
read -r _intertie_began _ </proc/uptime
read -r _intertie_self _ _ _intertie_parent _ _intertie_session _ </proc/self/stat
${listFunction(scope)}`;
}

/**
 * Shell that sends the task SIGTERM where no runner does: at its time limit, or on STOP_REQUEST.
 * Its processes are paused meanwhile, or a script could see its child die and exit before its own trap ran.
 */
export function stopTimer(timeLimitMs: number | undefined, { sleep } = SYSTEM_PROGRAMS): string {
  const left = `$((${Math.ceil((timeLimitMs ?? 0) / 10)} - ${hundredthsSince('_intertie_began')}))`;
  return `{
  trap due=1 ${STOP_REQUEST}
  due=
  unset IFS
  read -r _intertie_timer _ </proc/self/stat
  ${timeLimitMs === undefined ? `${sleep} infinity` : `read -r now _ </proc/uptime; left=${left}; ${sleep} $((left > 0 ? left : 0))e-2`} &
  wait $! || [ -n "$due" ] || exit
  [ -z "$due" ] || kill $!
  _intertie_list; kill -s STOP $pids; _intertie_list
  kill -s TERM $_intertie_self $pids
  kill -s CONT $pids
} </dev/null >/dev/null 2>&1 3>&- &
_intertie_timer=$!
`;
}

/** Shell arithmetic for the hundredths of a second between two readings of /proc/uptime, in `variable` and in `now`. */
export function hundredthsSince(variable: string): string {
  return `(\${now%.*}\${now#*.} - \${${variable}%.*}\${${variable}#*.})`;
}

/** Defines `_intertie_list`, which sets `pids` to the task's live processes, except this script and its timer. */
function listFunction(scope: ProcessScope): string {
  const { setup, candidates, belongsToTask } =
    scope.kind === 'sandbox' ? IN_SANDBOX : unconfined(scope.attemptDir);
  return `${setup}_intertie_list() {
  pids=
  for path in ${candidates}; do
    pid=\${path#/proc/} pid=\${pid%%/*}
    case "$pids " in *" $pid "*) continue ;; esac
    ${belongsToTask} && read -r stat </proc/$pid/stat || continue
    case "$pid \${stat##*) }" in "$pid "[ZX]* | "$_intertie_timer "* | "$pid "?" $_intertie_timer "*) continue ;; esac
    pids="$pids $pid"
  done
} 2>/dev/null`;
}

/** The script has at most two ancestors in the sandbox. */
const IN_SANDBOX = {
  setup: '',
  candidates: '/proc/[0-9]*',
  belongsToTask: '[ $pid != 1 ] && [ $pid != $_intertie_parent ] && [ $pid != $_intertie_self ]',
};

/**
 * The task's processes are those in its session, and those that have left it but still carry its variable.
 * The wrapper's processes are in the session too, and are known by their directory.
 */
function unconfined(attemptDir: string): typeof IN_SANDBOX {
  const belongsToWrapper = (pid: string): string => `[ /proc/${pid}/cwd -ef ${quoted(attemptDir)} ]`;
  return {
    setup: `${belongsToWrapper('$_intertie_session')} || _intertie_session=none
export INTERTIE_PROCESS_TREE=$_intertie_self-$_intertie_began
`,
    candidates: `$(
    grep -lE "\\) . [0-9]+ [0-9]+ $_intertie_session " /proc/[0-9]*/stat
    grep -lzxF "INTERTIE_PROCESS_TREE=$INTERTIE_PROCESS_TREE" /proc/[0-9]*/environ
  )`,
    belongsToTask: `[ $pid != $_intertie_self ] && [ $pid != $_intertie_parent ] && ! ${belongsToWrapper('$pid')}`,
  };
}

/** Defines `sample`. It sorts `pids` into `readers` of a pipe and `others`, and sets `running`, `files` and `report`. */
function sampleFunction(workDir: string, { grep, find }: Programs): string {
  return `sample() {
  report= readers= others= running= threads= descriptors=
  for pid in $pids; do
    read -r name </proc/$pid/comm && report="$report
process $name"
    if [ -p /proc/$pid/fd/0 ]; then readers="$readers $pid"; else others="$others $pid"; fi
    threads="$threads /proc/$pid/task/*/stat" descriptors="$descriptors /proc/$pid/fd"
  done
  ${grep} -q ') [RDt] ' $threads && running=1
  # A link's permissions say how its file was opened.
  files=$(${find} $descriptors -type l -perm -u=w -xtype f -printf '%l\\n' | while IFS= read -r path; do
    case $path in ${quoted(`${workDir}/`)}*) printf '\\nfile %s' "\${path#${quoted(`${workDir}/`)}}" ;; esac
  done)
  report=$report$files
}`;
}

/** Shell for after the command, whose exit code is in `code`. It waits, ends what is left, and reports that. */
export function afterCommand(options: BackgroundOptions): string {
  const { workDir, tmpDir, programs = SYSTEM_PROGRAMS, waits = WAITS } = options;
  const { sleep, sort, sed } = programs;
  const { idleWriters, idleOthers, busy, brief } = waits;
  return `# This lists twice, since a process that forks and exits can slip through one listing.
any_left() { _intertie_list; [ -n "$pids" ] || _intertie_list; [ -n "$pids" ]; }
any_left || exit "$code"
exec 4>&2 </dev/null >/dev/null 2>&1
${sampleFunction(workDir, programs)}
clock() { read -r now _ </proc/uptime; now=\${now%.*}; }
save() { printf '%s\\n' "$1" >>${quoted(`${tmpDir}/${REPORT_FILE}`)}; }
# Gives the processes up to $1 seconds, whatever they do.
wait_up_to() {
  clock; deadline=$((now + $1))
  while any_left && [ $now -le $deadline ]; do ${sleep} 0.1; clock; done
}

${options.endsWithCommand ? endAsSlurmDoes(sleep, brief) : ''}
clock; worked=$now wrote=$now samples=0 only_idle= busy=
latest=$((now + ${busy} + now - \${_intertie_began%.*}))
while [ "$code" = 0 ] && [ -z "$_intertie_stopped" ]; do
  sample
  [ -z "$_intertie_stopped" ] || break
  if [ -n "$running" ]; then samples=$((samples + 1)); else samples=0; fi
  [ $samples -lt ${BUSY_SAMPLES} ] || worked=$now
  [ -z "$files$readers" ] || wrote=$now
  if [ -n "$files$readers" ] || [ $samples -ge ${BUSY_SAMPLES} ]; then only_idle=; else only_idle=$report; fi
  # A writer that is between two files is still a writer.
  if [ $((now - wrote)) -le ${idleOthers} ]; then idle=${idleWriters}; else idle=${idleOthers}; fi
  [ $((now - worked)) -le $idle ] || break
  [ $now -le $latest ] || { busy=busy; break; }
  ${sleep} 0.1; clock
  any_left || [ -n "$_intertie_stopped" ] || exit 0
done
if [ -n "$_intertie_stopped" ]; then
  [ -z "$only_idle" ] || save "interrupted$only_idle"
  wait_up_to ${GRACE_SECONDS}
elif [ "$code" != 0 ]; then
  wait_up_to ${brief}
fi

any_left || exit "$code"
sample
[ -z "$files" ] || printf %s "$files" | ${sort} -u | ${sed} -n 's/^file /intertie: ending a background process that is writing /p' >&4
# If a full disk keeps a file that may be cut short from being reported, the task fails.
save "$busy$report" || [ -z "$busy$files" ] || [ "$code" != 0 ] || code=1
# Processes that read a pipe get no SIGTERM, so that they see its end and finish their files.
kill -s TERM $others
wait_up_to ${brief}
kill -s KILL $pids
exit "$code"
`;
}

/**
 * Slurm kills what a script leaves behind, so an idle process gets no time to do more. What a busy one would have left
 * is anybody's guess, so that is reported. Readers of a pipe, as in `exec > >(tee log)`, get a moment to see its end.
 */
function endAsSlurmDoes(sleep: string, briefSeconds: number): string {
  return `if [ -z "$_intertie_stopped" ]; then
  busy= samples=0
  # A process that has only just started looks busy.
  while _intertie_list; sample; left=$report pids=$others; [ -n "$pids" ] && sample && [ -n "$running" ]; do
    [ $((samples += 1)) -lt ${BUSY_SAMPLES} ] || { busy=busy; break; }
    ${sleep} 0.05
  done
  kill -s KILL $pids
  wait_up_to ${briefSeconds}
  ! any_left || { sample; left=$left$report; [ -z "$running" ] || busy=busy; }
  [ -z "$busy" ] || save "$busy$left" || [ "$code" != 0 ] || code=1
  exit "$code"
fi`;
}
