/**
 * Shell that prints why this machine has no usable tracer, and otherwise nothing. It starts no sandbox, so it also runs
 * within one. Where strace cannot use seccomp it only warns, and then slows every system call.
 */
export const TRACER_CHECK = `(
for name in strace awk gzip unshare nsenter; do
  command -v $name >/dev/null || { echo "$name is not installed"; exit; }
done
{ strace -f --seccomp-bpf -e trace=%file -o /dev/null /bin/sh -c : 2>&1 || echo strace fails; } | head -n 1
)`;

const LABEL = 'no-tracer';

/** Adds a line to a node's report if it has no tracer. */
export const REPORT_TRACER = `${TRACER_CHECK} | sed 's/^/${LABEL} /'`;

export function lacksTracerIn(report: string): boolean {
  return new RegExp(`^${LABEL} `, 'm').test(report);
}
