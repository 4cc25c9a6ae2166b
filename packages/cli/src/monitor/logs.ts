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
 * Copies a task's log to `out`: what there is so far, or with `follow` everything until the task ends. A pipe or a file
 * gets the exact bytes, and a terminal gets text with its control characters escaped.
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
    // With --follow the rest comes once the site is back, so a temporary problem is reported only on a terminal.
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
    // This long poll serves as a pause that ends early if the job ends.
    if (state === 'nothing-new') await retryAcrossRestarts(() => client.job(id, POLL_MS));
  }
  if (text) await writeRaw(out, Buffer.from(text.end()));
}
