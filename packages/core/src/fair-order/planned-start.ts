import { fits, minus, plus, type Resources } from '../resources/resources.ts';

/** When a task could start at a partner, if we sent nothing else there. */
export interface PlannedStart {
  fitsNow: boolean;
  inMs: number;
  /** What will be left over beside it. */
  spare: Resources;
}

/** Why the end of all our tasks there would not make room: other sites hold the CPUs, or the memory or GPUs. */
export type NoStart = 'too-few-cpus' | 'never';

/** One of our tasks there. */
export interface Held {
  needs: Resources;
  endsInMs: number;
}

/** Adds what our tasks hold to what is free, in the order of their expected ends, until `needs` fits. */
export function planStart(needs: Resources, free: Resources, held: () => Held[]): PlannedStart | NoStart {
  if (fits(needs, free)) return { fitsNow: true, inMs: 0, spare: minus(free, needs) };
  let room = free;
  for (const task of held().sort((a, b) => a.endsInMs - b.endsInMs)) {
    room = plus(room, task.needs);
    if (fits(needs, room)) return { fitsNow: false, inMs: task.endsInMs, spare: minus(room, needs) };
  }
  return room.cpus < needs.cpus ? 'too-few-cpus' : 'never';
}
