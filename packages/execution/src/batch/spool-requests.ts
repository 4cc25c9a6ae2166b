import type { JobEvent, SpoolAnswer, SpoolAnswers, SpoolRequest } from '@intertie/core';
import type { Attempt } from '../attempt/attempt.ts';
import { endingOf, hadSucceededAtStop } from '../attempt/ending.ts';

const ANSWERS: { [Request in SpoolRequest]: (attempt: Attempt) => SpoolAnswers[Request] } = {
  'read-history': ({ dir }) => ({
    wasStopped: dir.stopped() !== undefined,
    isQueued: dir.has('submitted') && !dir.has('claim'),
  }),
  'read-progress': ({ launch, dir }) => ({
    hasStarted: dir.hasStarted(),
    isHolding: launch.guest && dir.has('holding'),
    isOver: dir.has('over'),
  }),
  // `over` is written last, so it is read first.
  'read-ending': ({ launch, dir }) => ({
    isOver: dir.has('over'),
    hasExited: dir.exit() !== undefined,
    recorded: endingOf(launch, dir),
    wasStopped: dir.stopped() !== undefined,
    hadSucceededAtStop: hadSucceededAtStop(dir),
    heldMs: dir.heldMs(),
    nodeList: dir.read('node').trim(),
  }),
  'forbid-start': (attempt) => ({ won: attempt.forbidStart() }),
  'mark-cancelled': ({ dir }) => {
    // The node's clock is not ours, so the time is left out and the runtime comes from the listing.
    if (!dir.exit()) dir.markStopped('cancelled', '', 0);
    return { isReady: dir.isReady() };
  },
};

export function askSpool(attempt: Attempt, request: SpoolRequest): JobEvent {
  try {
    return { kind: 'spool-answered', answer: { request, ...ANSWERS[request](attempt) } as SpoolAnswer };
  } catch (error) {
    return { kind: 'spool-failed', request, error: error as Error };
  }
}
