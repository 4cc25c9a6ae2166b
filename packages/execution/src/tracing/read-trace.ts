import { createReadStream } from 'node:fs';
import { pipeline } from 'node:stream';
import { createGunzip } from 'node:zlib';
import { noop } from 'es-toolkit';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { TracedCalls } from './findings.ts';
import type { GivenTree } from './given-files.ts';
import { LogReducer } from './log-reducer.ts';
import { TraceError } from './strace-text.ts';

/** No guest may keep the gateway busy for longer. */
const MAX_BUSY_MS = 5 * 60_000;

/**
 * What an ended task did, from the log that `prepareTracer` had it leave. If that is missing, cut short or not
 * understood, the result is incomplete, with what was found up to there, and `onProblem` is told why.
 */
export async function readTrace(
  dir: AttemptDir,
  trees: readonly GivenTree[],
  onProblem?: (problem: string) => void,
): Promise<TracedCalls> {
  const reducer = new LogReducer(trees);
  try {
    let busyMs = 0;
    // An error of either stream ends the loop, so the callback has nothing to do.
    for await (const chunk of pipeline(createReadStream(dir.path('trace-log')), createGunzip(), noop)) {
      const beganMs = performance.now();
      reducer.write(chunk.toString('latin1'));
      busyMs += performance.now() - beganMs;
      if (busyMs > MAX_BUSY_MS) throw new TraceError('the log takes too long to read');
    }
    return reducer.finish(true);
  } catch (error) {
    onProblem?.((error as Error).message);
    return reducer.finish(false);
  }
}
