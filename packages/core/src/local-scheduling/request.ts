import type { Needs } from '@intertie/protocol';
import type { Launch } from '../backend/backend.ts';
import type { NodeKind } from '../resources/match.ts';
import type { Resources } from '../resources/resources.ts';
import { HOUR_MS } from '../util/time.ts';

/** If no node takes tasks, the wait cannot be known, and is reported as one working day. */
export const UNKNOWN_WAIT_MS = 8 * HOUR_MS;

export interface SchedulerRequest
  extends Pick<Launch, 'key' | 'guest' | 'timeLimitMs' | 'expectedMs'>,
    Partial<Pick<Launch, 'supplier' | 'owner' | 'attempt' | 'interactive' | 'traced'>> {
  needs: Resources & NodeKind & Pick<Needs, 'programs'> & { tags?: readonly string[] };
}

/** A task that has outlived its estimate is expected to run as long again, up to its limit. */
export function expectedEndMs(
  sinceMs: number,
  estimateMs: number,
  timeLimitMs: number | undefined,
  nowMs: number,
): number {
  const elapsedMs = nowMs - sinceMs;
  const runtimeMs = elapsedMs <= estimateMs ? estimateMs : 2 * elapsedMs;
  return Math.max(nowMs, sinceMs + Math.min(runtimeMs, timeLimitMs ?? runtimeMs));
}
