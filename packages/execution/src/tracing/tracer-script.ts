import { writeFile } from 'node:fs/promises';
import { quoted } from '@intertie/common';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import { watchCommand, withheldList } from './early-stop.ts';
import type { GivenTree } from './given-files.ts';

/** A call takes about 100 bytes of text, and a tenth of that on disk. */
const MAX_LOG = { textBytes: 2 ** 31, storedBytes: 2 ** 28 };
/** A hopeless copy goes on for this long, so that the next one can be sent all that it missed meanwhile. */
const GATHERING_SECONDS = 3;

/** A name after "?" may be unknown to this strace or on this architecture. */
const optional = (names: string): string => names.replace(/(\w+) ?/g, '?$1,').slice(0, -1);

const TRACED = [
  'fchdir getdents getdents64 flock fcntl fcntl64 dup dup2 dup3',
  'ftruncate ftruncate64 fchmod fchown fchown32 fsetxattr fremovexattr',
  'kill socket bind getsockname connect sendto sendmsg sendmmsg',
  // Nearly every new process and thread begins with one of the last two, which shows it soon after its clone.
  'clone clone3 fork vfork set_robust_list sigaltstack',
  'ptrace unshare setns io_uring_setup bpf perf_event_open open_by_handle_at add_key request_key',
];
/** Only these calls have structures that matter. To decode the others would cost time. */
const DECODED = 'fcntl fcntl64 bind getsockname connect sendto sendmsg sendmmsg';

/** strace 5.3 has all of these. The signals that are left out are frequent, and end no process. */
const STRACE_OPTIONS = [
  ...['-f', '-q', '-y', '--seccomp-bpf', '-e', 'signal=!CHLD,URG,WINCH,CONT'],
  ...['-e', `trace=%file,${optional(TRACED.join(' '))}`, '-e', `verbose=${optional(DECODED)}`],
];

/**
 * Returns the words of shell that go before bubblewrap. strace passes on the exit code, and ignores SIGTERM while its
 * command runs. Only strace holds the pipe to the log, so the task cannot write to it.
 */
export async function prepareTracer(dir: AttemptDir, trees: readonly GivenTree[]): Promise<string> {
  await writeFile(dir.path('withheld'), withheldList(trees));
  await writeFile(dir.path('trace-reader'), readerScript(dir));
  return quoted('strace', ...STRACE_OPTIONS, '-o', `|exec /bin/sh ${quoted(dir.path('trace-reader'))}`, '--');
}

/**
 * strace pipes its log to this script, and waits for it. So a hopeless copy is ended by killing its sandbox, and strace
 * lives on until the log is stored. If the log is too long or the disk is full, strace itself is killed, which ends the
 * sandbox too. Either way the log does not end with the sandbox's exit, and so counts as incomplete.
 */
function readerScript(dir: AttemptDir): string {
  return `trap '' TERM
exec >/dev/null 2>&1 3>&-
export LC_ALL=C
{
  { tee /dev/fd/5 || kill -s KILL $PPID; } |
    head -c ${MAX_LOG.textBytes} | gzip -1 | head -c ${MAX_LOG.storedBytes} >${quoted(dir.path('trace-log'))}
} 5>&1 | ${watchCommand(dir.path('withheld'))} |
  if read -r sandbox; then timeout --foreground -s KILL ${GATHERING_SECONDS} cat || kill -s KILL "$sandbox"; fi
`;
}
