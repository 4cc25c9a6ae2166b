// Keeps what copies teach in the user's cache. Losing it costs one more copy.
import { type History, type Lessons, NO_HISTORY, withLessons } from '@intertie/core';
import { CacheRecord } from '../../files/user-cache.ts';

export interface ScriptPlace {
  scriptKey: string;
  workDir: string;
}

function recordsOf({ scriptKey, workDir }: ScriptPlace): [CacheRecord<History>, CacheRecord<History>] {
  return [
    new CacheRecord(`script history 1 ${scriptKey}`),
    new CacheRecord(`directory history 1 ${workDir}`),
  ];
}

export function learn(place: ScriptPlace, lessons: Lessons): void {
  for (const record of recordsOf(place)) record.write(withLessons(record.read() ?? NO_HISTORY, lessons));
}

/** Workflow engines write a new script for each job, so `ofDirectory` has what all jobs in the directory have taught. */
export function recall(place: ScriptPlace): History & { ofDirectory: History } {
  const [ofScript, ofDirectory] = recordsOf(place);
  return { ...(ofScript.read() ?? NO_HISTORY), ofDirectory: ofDirectory.read() ?? NO_HISTORY };
}
