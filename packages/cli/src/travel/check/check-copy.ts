import type { Change, CopyVerdict, FinishedCopy } from '@intertie/core';

/** Compares what a copy touched with the real files, and says whether its result may be delivered. */
export function checkCopy({ trace, exitCode, logs }: FinishedCopy): CopyVerdict {
  const lessons = { used: [], missed: [], compiles: false };
  if (exitCode !== 0 || trace.incomplete)
    return {
      kind: 'dropped',
      reason: { kind: 'copy-failed', subject: `${exitCode}` },
      mayRetry: false,
      lessons,
    };
  const written = trace.written.map((entry) => ({ ...entry, path: `/${entry.path}` }));
  const changes = written.flatMap(({ path, content, mode = 0o644, mtimeUs = trace.endedUs }): Change[] =>
    content && path !== logs.stdout && path !== logs.stderr
      ? [{ kind: 'file', path, content, mode, mtimeUs }]
      : [],
  );
  const [stdout, stderr] = [...new Set([logs.stdout, logs.stderr])].map(
    (log) => written.find(({ path }) => path === log)?.content,
  );
  const preconditions = changes.map(({ path }) => ({ kind: 'absent' as const, path }));
  const { startedUs, endedUs } = trace;
  return {
    kind: 'accepted',
    copy: { changes, preconditions, logs: { stdout, stderr }, startedUs, endedUs },
    lessons,
  };
}
