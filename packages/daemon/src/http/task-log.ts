import type { LogInfo } from '@intertie/api';
import { attemptKey, decidingAttempt, runningAttempt } from '@intertie/core';
import type { LogStream } from '../backends/site-backend.ts';
import type { StoredTask } from '../store/job-reader.ts';
import { type Content, contentOf } from './result-files.ts';
import type { Services } from './services.ts';

/** The log of the attempt that runs, or else of the one that counted, or else of the last. */
export async function logOf(
  { self, engine, shelves, backend, files }: Services,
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
  const info = { attempt: id.serial, site: engine.gateway.members.nameOf(site), final };
  const offset = (from.attempt ?? id.serial) === id.serial ? from.offset : 0;
  if ('outcome' in attempt) {
    const log = attempt.outcome[stream];
    return { ...info, content: log ? await contentOf(shelves.results(site), log, offset) : [] };
  }
  const reading =
    site === self
      ? backend.readLog(attemptKey(self, id), stream, offset)
      : files.tail(site, { attempt: id }, stream, offset).then(({ data }) => data);
  // A host or a worker that cannot answer just now has nothing new to show. The whole log comes with the result.
  return { ...info, content: [await reading.catch(() => new Uint8Array())] };
}
