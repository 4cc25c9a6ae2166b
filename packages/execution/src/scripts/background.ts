// What a task's command leaves running in the background: `tee >(gzip > x.gz)` must finish, and an ssh-agent never
// will. It is shell, as part of the command script, because a compute node has no Node.js.
import { quoted } from '@intertie/common';

/** From SIGTERM to SIGKILL, for a task that is cancelled or has reached its time limit. */
export const GRACE_SECONDS = 10;
/** Asks a task's own timer to stop it. Programs ignore this signal by default, so a whole job can be sent it. */
export const STOP_REQUEST = 'URG';
/** In the task's `tmp`. Each line is `process NAME`, `file PATH`, `busy` or `interrupted`. */
export const REPORT_FILE = '.intertie-background';

/** In seconds. */
export interface Waits {
  /** For idle processes that have a file of the task's open for writing, or read a pipe. */
  idleWriters: number;
  idleOthers: number;
  /** For processes that keep working. The command's own runtime is added to it. */
  busy: number;
  /** After a command that failed, and after the SIGTERM that ends the wait. */
  brief: number;
}

const WAITS: Waits = { idleWriters: 30, idleOthers: 5, busy: 600, brief: 2 };
/** Running at this many looks in a row is work. A monitor that wakes now and then is idle. */
const BUSY_LOOKS = 5;

/** In a sandbox, every later process is the task's. With none, they must be told from the machine's others. */
export type ProcessScope = { kind: 'sandbox' } | { kind: 'unconfined'; attemptDir: string };

export interface Background {
  scope: ProcessScope;
  workDir: string;
  tmpDir: string;
  waits?: Waits;
}

/** Shell for before the task's set-up. It leaves `_intertie_stopped` set once SIGTERM has come. */
export function beforeSetup({ scope }: Background): string {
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
export function stopTimer(timeLimitMs: number | undefined): string {
  const left = `$((${Math.ceil((timeLimitMs ?? 0) / 10)} - ${hundredthsSince('_intertie_began')}))`;
  return `{
  trap due=1 ${STOP_REQUEST}
  due=
  unset IFS
  read -r _intertie_timer _ </proc/self/stat
  ${timeLimitMs === undefined ? '/bin/sleep infinity' : `read -r now _ </proc/uptime; left=${left}; /bin/sleep $((left > 0 ? left : 0))e-2`} &
  wait $! || [ -n "$due" ] || exit
  [ -z "$due" ] || kill $!
  _intertie_list; kill -s STOP $pids; _intertie_list
  kill -s TERM $_intertie_self $pids
  kill -s CONT $pids
} </dev/null >/dev/null 2>&1 3>&- &
_intertie_timer=$!
`;
}

/** Arithmetic of the shell, on two readings of /proc/uptime: one in `now`, and an earlier one in `variable`. */
export function hundredthsSince(variable: string): string {
  return `(\${now%.*}\${now#*.} - \${${variable}%.*}\${${variable}#*.})`;
}

/** Defines `_intertie_list`, which sets `pids` to the task's live processes, less this script and its timer. */
function listFunction(scope: ProcessScope): string {
  const { setup, candidates, isTasks } = scope.kind === 'sandbox' ? IN_SANDBOX : unconfined(scope.attemptDir);
  return `${setup}_intertie_list() {
  pids=
  for path in ${candidates}; do
    pid=\${path#/proc/} pid=\${pid%%/*}
    case "$pids " in *" $pid "*) continue ;; esac
    ${isTasks} && read -r stat </proc/$pid/stat || continue
    case "$pid \${stat##*) }" in "$pid "[ZX]* | "$_intertie_timer "* | "$pid "?" $_intertie_timer "*) continue ;; esac
    pids="$pids $pid"
  done
} 2>/dev/null`;
}

/** Process ids that wrap around start again at 300, so lower ones are only this script's ancestors. */
const IN_SANDBOX = { setup: '', candidates: '/proc/[0-9]*', isTasks: '[ $pid -gt $_intertie_self ]' };

/**
 * The task's processes are those in its session, and those that have left it but still carry its variable.
 * The wrapper's processes are in the session too, and are known by their directory.
 */
function unconfined(attemptDir: string): typeof IN_SANDBOX {
  const isWrappers = (pid: string): string => `[ /proc/${pid}/cwd -ef ${quoted(attemptDir)} ]`;
  return {
    setup: `${isWrappers('$_intertie_session')} || _intertie_session=none
export INTERTIE_PROCESS_TREE=$_intertie_self-$_intertie_began
`,
    candidates: `$(
    grep -lE "\\) . [0-9]+ [0-9]+ $_intertie_session " /proc/[0-9]*/stat
    grep -lzxF "INTERTIE_PROCESS_TREE=$INTERTIE_PROCESS_TREE" /proc/[0-9]*/environ
  )`,
    isTasks: `[ $pid != $_intertie_self ] && [ $pid != $_intertie_parent ] && ! ${isWrappers('$pid')}`,
  };
}

/** Defines `look`. It sorts `pids` into `readers` of a pipe and `others`, and sets `running`, `files` and `report`. */
function lookFunction(workDir: string): string {
  return `look() {
  report= readers= others= running= threads= descriptors=
  for pid in $pids; do
    read -r name </proc/$pid/comm && report="$report
process $name"
    if [ -p /proc/$pid/fd/0 ]; then readers="$readers $pid"; else others="$others $pid"; fi
    threads="$threads /proc/$pid/task/*/stat" descriptors="$descriptors /proc/$pid/fd"
  done
  grep -q ') [RD] ' $threads && running=1
  # A link's permissions say how its file was opened.
  files=$(find $descriptors -type l -perm -u=w -xtype f -printf '%l\\n' | while IFS= read -r path; do
    case $path in ${quoted(`${workDir}/`)}*) printf '\\nfile %s' "\${path#${quoted(`${workDir}/`)}}" ;; esac
  done)
  report=$report$files
}`;
}

/** Shell for after the command, whose exit code is in `code`. It waits, ends what is left, and reports that. */
export function afterCommand({ workDir, tmpDir, waits = WAITS }: Background): string {
  const { idleWriters, idleOthers, busy, brief } = waits;
  return `# It looks twice, since a process that forks and exits can slip through one listing.
any_left() { _intertie_list; [ -n "$pids" ] || _intertie_list; [ -n "$pids" ]; }
any_left || exit "$code"
exec 4>&2 </dev/null >/dev/null 2>&1
${lookFunction(workDir)}
clock() { read -r now _ </proc/uptime; now=\${now%.*}; }
save() { printf '%s\\n' "$1" >>${quoted(`${tmpDir}/${REPORT_FILE}`)}; }
# Gives the processes up to $1 seconds, whatever they do.
linger() {
  clock; deadline=$((now + $1))
  while any_left && [ $now -le $deadline ]; do sleep 0.1; clock; done
}

clock; worked=$now wrote=$now looks=0 only_idle= busy=
latest=$((now + ${busy} + now - \${_intertie_began%.*}))
while [ "$code" = 0 ] && [ -z "$_intertie_stopped" ]; do
  look
  [ -z "$_intertie_stopped" ] || break
  if [ -n "$running" ]; then looks=$((looks + 1)); else looks=0; fi
  [ $looks -lt ${BUSY_LOOKS} ] || worked=$now
  [ -z "$files$readers" ] || wrote=$now
  if [ -n "$files$readers" ] || [ $looks -ge ${BUSY_LOOKS} ]; then only_idle=; else only_idle=$report; fi
  # A writer that is between two files is still a writer.
  if [ $((now - wrote)) -le ${idleOthers} ]; then idle=${idleWriters}; else idle=${idleOthers}; fi
  [ $((now - worked)) -le $idle ] || break
  [ $now -le $latest ] || { busy=busy; break; }
  sleep 0.1; clock
  any_left || [ -n "$_intertie_stopped" ] || exit 0
done
if [ -n "$_intertie_stopped" ]; then
  [ -z "$only_idle" ] || save "interrupted$only_idle"
  linger ${GRACE_SECONDS}
elif [ "$code" != 0 ]; then
  linger ${brief}
fi

any_left || exit "$code"
look
[ -z "$files" ] || printf %s "$files" | sort -u | sed -n 's/^file /intertie: ending a background process that is writing /p' >&4
# A file that may be cut must not pass in silence, even on a full disk.
save "$busy$report" || [ -z "$busy$files" ] || [ "$code" != 0 ] || code=1
# Those that read a pipe are spared, so that they see its end and finish their files.
kill -s TERM $others
linger ${brief}
kill -s KILL $pids
exit "$code"
`;
}
