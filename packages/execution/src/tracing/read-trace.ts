import type { Trace } from '@intertie/protocol';
import type { AttemptDir } from '../spool/attempt-dir.ts';
import type { GivenTree } from './given-files.ts';

export type TracedCalls = Pick<Trace, 'accesses' | 'sideEffects' | 'incomplete'>;

/** No call is read from the log, so no result may be used. */
export async function readTrace(_dir: AttemptDir, _trees: readonly GivenTree[]): Promise<TracedCalls> {
  return { accesses: [], sideEffects: [], incomplete: true };
}
