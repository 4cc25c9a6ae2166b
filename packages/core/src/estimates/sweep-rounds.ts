// How many rounds a sweep takes, as busy sites come free and other jobs take their share.

import type { BusySlots } from '../forecasts/forecaster.ts';

export interface Sweep {
  /** That have yet to start. */
  runs: number;
  runtimeMs: number;
  /** Until its first round. */
  startMs: number;
  /** That it has from its first round. At least one. */
  slots: number;
  busy: readonly BusySlots[];
}

/** A sweep's end is worked out for each of these cases, which count as equally likely. */
export const CASES = ['best', 'middle', 'worst'] as const;
export type Case = (typeof CASES)[number];

/** A site's figure rests on predictions, and its tasks may end sooner. */
const BEST_WAIT_FACTOR = 0.5;
/** In the middle case, a partner's queue is this many times as long as the part that it shows. */
const HIDDEN_QUEUE_FACTOR = 3;

/** The rounds until all the runs have started, with at most `concurrency` in each. */
export function roundsOf(
  { runs, runtimeMs, startMs, slots, busy }: Sweep,
  which: Case,
  concurrency = Infinity,
): number {
  const gains = busy
    .map((each) => ({
      slots: each.slots,
      afterRounds: Math.max(0, Math.round((freeInMs(each, which) - startMs) / runtimeMs)),
    }))
    .filter(({ afterRounds }) => Number.isFinite(afterRounds))
    .sort((a, b) => a.afterRounds - b.afterRounds);
  let [rounds, left, width] = [0, runs, Math.min(slots, concurrency)];
  for (const gain of gains) {
    const meanwhile = width * (gain.afterRounds - rounds);
    if (meanwhile >= left) break;
    left -= meanwhile;
    rounds = gain.afterRounds;
    width = Math.min(width + gain.slots, concurrency);
  }
  return rounds + Math.ceil(left / width);
}

/** The mean over the slots. At best they all come free with the first, and at worst one in each such wait. */
function freeInMs({ slots, waitMs, mayStayBusy }: BusySlots, which: Case): number {
  const oneByOne = (slots + 1) / 2;
  if (which === 'best') return waitMs * BEST_WAIT_FACTOR;
  if (which === 'middle') return waitMs * Math.sqrt(oneByOne) * (mayStayBusy ? HIDDEN_QUEUE_FACTOR : 1);
  return mayStayBusy ? Infinity : waitMs * oneByOne;
}
