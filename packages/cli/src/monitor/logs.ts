import type { Client } from '@intertie/api';
import { retryAcrossRestarts } from '../gateway/retries.ts';
import { LogText } from '../terminal/log-text.ts';
import { note, writeRaw } from '../terminal/print.ts';

const POLL_MS = 200;

export interface LogTarget {
  id: string;
  index: number;
  stream: 'stdout' | 'stderr';
}

/**
 * Copies a task's log to `out`: as far as it goes now, or with `follow` until the task has ended.
 * A pipe or a file gets the very bytes, and a terminal only text.
 */
export async function copyLog(
  client: Client,
  { id, index, stream }: LogTarget,
  out: NodeJS.WriteStream,
  follow: boolean,
): Promise<void> {
  let attempt: number | undefined;
  let offset = 0;
  let problem: string | undefined;
  const text = out.isTTY ? new LogText() : undefined;
  const copyNext = async (): Promise<'final' | 'more' | 'nothing-new'> => {
    const log = await client.log(id, index, stream, { attempt, offset });
    if (log.attempt !== null && log.attempt !== attempt) {
      if (offset > 0) note(`Task ${index} was started again, at ${log.site}. Its ${stream} begins anew.`);
      [attempt, offset] = [log.attempt, 0];
    }
    // Whoever follows gets the rest when the site is back, so a passing problem is told only to a person.
    const isWorthReporting = !follow || log.final || process.stderr.isTTY;
    if (log.problem && log.problem !== problem && isWorthReporting) note(`Task ${index}: ${log.problem}`);
    problem = log.problem;
    const before = offset;
    for await (const chunk of log.content) {
      offset += chunk.length;
      await writeRaw(out, text ? Buffer.from(text.next(chunk)) : chunk);
    }
    if (log.final) return 'final';
    return offset > before ? 'more' : 'nothing-new';
  };

  for (;;) {
    const state = await (follow ? retryAcrossRestarts(copyNext) : copyNext());
    if (state === 'final' || (state === 'nothing-new' && !follow)) break;
    // Asking for the job is a pause that ends early when the job does.
    if (state === 'nothing-new') await retryAcrossRestarts(() => client.job(id, POLL_MS));
  }
  if (text) await writeRaw(out, Buffer.from(text.end()));
}
