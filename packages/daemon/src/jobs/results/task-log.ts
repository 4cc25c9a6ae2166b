import type { LogInfo } from '@intertie/api';
import { attemptKey, CAUSE_FACTS, decidingAttempt, runningAttempt } from '@intertie/core';
import type { LogStream } from '@intertie/execution';
import type { Services } from '../../http/services.ts';
import type { StoredTask } from '../../store/job-reader.ts';
import { type Content, contentOf } from './result-files.ts';

/** The log of the attempt that runs, or else of the one that counted, or else of the last. */
export async function logOf(
  { self, engine, blobStores, backend, files }: Services,
  stored: StoredTask,
  stream: LogStream,
  from: { attempt?: number; offset: number },
): Promise<LogInfo & { content: Content }> {
  if (stored.kind === 'untouched') return { attempt: null, site: null, final: stored.cancelled, content: [] };
  const final = stored.kind === 'closed';
  const attempt =
    (final ? decidingAttempt(stored.task) : runningAttempt(stored.task)) ?? stored.task.history.at(-1);
  if (!attempt) return { attempt: null, site: null, final, content: [] };

  const { id, site } = attempt;
  const { members, view } = engine.gateway;
  const info = { attempt: id.serial, site: members.nameOf(site), final };
  const unreadable = (why: string): LogInfo & { content: Content } => ({
    ...info,
    problem: `Site ${info.site} ${why}, so the log cannot be read.`,
    content: [],
  });
  const offset = (from.attempt ?? id.serial) === id.serial ? from.offset : 0;
  if ('outcome' in attempt) {
    const { [stream]: log, cause, runtimeMs } = attempt.outcome;
    if (log) return { ...info, content: await contentOf(blobStores.results(site), log, offset) };
    const wasLost = CAUSE_FACTS[cause].blame === 'site' && runtimeMs === 0;
    if (!wasLost) return { ...info, content: [] };
    return unreadable(cause === 'host-silent' ? 'stopped answering' : 'returned nothing of this attempt');
  }
  if (view.isAway(site)) return unreadable('is not connected');
  const key = attemptKey(self, id);
  const reading =
    site === self
      ? backend.readLog(key, stream, offset)
      : files.tail(site, { attempt: id }, stream, offset).then(({ data }) => data);
  return reading.then(
    (data) => ({ ...info, content: [data] }),
    // An attempt that has ended meanwhile is no fault: its whole log comes with the result.
    () =>
      view.isLive(key) ? unreadable('does not answer for this task just now') : { ...info, content: [] },
  );
}
