// Finds, while a copy runs, that its result cannot be used. It runs on the task's machine, so it needs no gateway.
// It only saves time: what it overlooks is still in the trace.
import { quoted } from '@intertie/common';
import { Caches, SLURM_COMMANDS } from '@intertie/core';
import { isPartial } from '@intertie/protocol';
import { TASK_BEGINS } from '../scripts/command.ts';
import { type GivenTree, visibleEntries } from './given-files.ts';
import { escaped } from './strace-text.ts';

/** The list is held in memory on the task's machine. */
const MAX_WITHHELD = 200_000;

/** The unsent files, and the unlisted directories with a "/" at the end, one on each line as strace spells them. */
export function withheldList(trees: readonly GivenTree[]): string {
  // An origin does not check caches, and any tree may be the home directory.
  const caches = trees.map(({ path }) => new Caches(path, []));
  const isCache = (path: string): boolean => caches.some((each) => each.has(path));
  const lines: string[] = [];
  for (const [path, entry] of visibleEntries(trees)) {
    // strace spells these characters in two ways, so the watch would not see that such a file had been replaced.
    if (isPartial(entry) && !isCache(path) && !/[<>"]/.test(path))
      lines.push(`${escaped(path)}${entry.unlisted ? '/' : ''}\n`);
  }
  return lines.slice(0, MAX_WITHHELD).join('');
}

/**
 * A task may replace a withheld file and then read its own. Most calls that do so give a relative path, so a file is
 * no longer watched once any name in its path has been removed or renamed.
 */
const PROGRAM = String.raw`
function stop() { print sandbox; fflush(); done = 1 }
function is_withheld(path,   names, n) {
  if (!(path in withheld)) return 0
  for (n = split(path, names, "/"); n > 0; n--) if (names[n] in replaced) return 0
  return 1
}
function descriptor(text) { sub(/^[^<]*</, "", text); sub(/>.*/, "", text); return text }
BEGIN { while ((getline path <ENVIRON["withheld"]) > 0) {
  withheld[path]
  for (n = split(path, names, "/"); n > 0; n--) watched[names[n]]
} }
NR == 1 { sandbox = $1 }
done { next }
!began { began = index($0, "${TASK_BEGINS}"); next }
/ <unfinished \.\.\.>$/ { sub(/ <unfinished \.\.\.>$/, ""); started[$1] = $0; next }
$2 == "<..." { pid = $1; sub(/^[^>]*>/, ""); $0 = started[pid] $0; delete started[pid] }
$2 ~ /^(open|creat)/ {
  if (!match($0, /= [0-9]+<[^<>]*>$/) || !is_withheld(path = descriptor(substr($0, RSTART)))) next
  if (/O_TRUNC/ || $2 ~ /^creat/) delete withheld[path]
  else if (/O_RDONLY/ && !/O_PATH/) stop()
  next
}
$2 ~ /^ftruncate/ { delete withheld[descriptor($0)]; next }
$2 ~ /^getdents/ { if (is_withheld(descriptor($0) "/")) stop(); next }
$2 ~ /^(rename|unlink|rmdir|truncate)/ {
  for (n = split($0, parts, "\""); n > 0; n--) {
    sub(/\/+$/, "", parts[n]); sub(/.*\//, "", parts[n])
    if (parts[n] in watched) replaced[parts[n]]
  }
  next
}
$2 ~ /^execve/ && /^[^"]*"[^"]*\/${SLURM_COMMANDS}", / && /= 0$/ { stop() }
$2 ~ /^(connect|send)/ && /_port=htons\(53\)|= -1 ENETUNREACH/ { stop() }
`;

/**
 * Shell that reads strace's log to its end, and prints the sandbox's process id as soon as the copy is hopeless. To run
 * an unsent file fails, and a shell then opens it. mawk waits for a full buffer unless it is told not to.
 */
export function watchCommand(withheldFile: string): string {
  const unbuffered = `$(awk -W version 2>&1 </dev/null | grep -q ^mawk && echo -W interactive)`;
  return `withheld=${quoted(withheldFile)} awk ${unbuffered} ${quoted(PROGRAM)}`;
}
