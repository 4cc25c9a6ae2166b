// How many rounds a sweep takes, as busy sites come free and other jobs take their share.

import type { BusySlots } from '../matching/forecaster.ts';

export interface Sweep {
  /** The runs that have not started yet. */
  runs: number;
  runtimeMs: number;
  /** The time until the first round starts. */
  startMs: number;
  /** The slots that the sweep has from its first round. There is at least one. */
  slots: number;
  busy: readonly BusySlots[];
}

/** A sweep's end is worked out for each of these cases, which count as equally likely. */
export const CASES = ['best', 'middle', 'worst'] as const;
export type Case = (typeof CASES)[number];

/** A site's advertised wait rests on predictions, so in the best case its tasks end this much sooner. */
const BEST_WAIT_FACTOR = 0.5;
/** In the middle case, a partner's queue is this many times as long as the part that it advertises. */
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
  let [rounds, left, slotsInUse] = [0, runs, Math.min(slots, concurrency)];
  for (const gain of gains) {
    const runsBeforeGain = slotsInUse * (gain.afterRounds - rounds);
    if (runsBeforeGain >= left) break;
    left -= runsBeforeGain;
    rounds = gain.afterRounds;
    slotsInUse = Math.min(slotsInUse + gain.slots, concurrency);
  }
  return rounds + Math.ceil(left / slotsInUse);
}

/** The mean time until a slot is free. At best all are freed together, and at worst one in each `waitMs`. */
function freeInMs({ slots, waitMs, mayStayBusy }: BusySlots, which: Case): number {
  const oneByOne = (slots + 1) / 2;
  if (which === 'best') return waitMs * BEST_WAIT_FACTOR;
  if (which === 'middle') return waitMs * Math.sqrt(oneByOne) * (mayStayBusy ? HIDDEN_QUEUE_FACTOR : 1);
  return mayStayBusy ? Infinity : waitMs * oneByOne;
}
