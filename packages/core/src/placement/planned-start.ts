import { fits, minus, plus, type Resources } from '../resources/resources.ts';

/** When a task could start at a partner, if we sent nothing else there. */
export interface PlannedStart {
  fitsNow: boolean;
  inMs: number;
  /** The resources that will still be free once the task has started. */
  spare: Resources;
}

/** Why the task would not fit even after all our tasks there end. `never` means too little memory or too few GPUs. */
export type NoStart = 'too-few-cpus' | 'never';

/** A task of ours that holds resources at the partner. */
export interface Held {
  needs: Resources;
  endsInMs: number;
}

/** Releases our tasks' resources in the order of their expected ends, until `needs` fits. */
export function planStart(needs: Resources, free: Resources, held: () => Held[]): PlannedStart | NoStart {
  if (fits(needs, free)) return { fitsNow: true, inMs: 0, spare: minus(free, needs) };
  let room = free;
  for (const task of held().sort((a, b) => a.endsInMs - b.endsInMs)) {
    room = plus(room, task.needs);
    if (fits(needs, room)) return { fitsNow: false, inMs: task.endsInMs, spare: minus(room, needs) };
  }
  return room.cpus < needs.cpus ? 'too-few-cpus' : 'never';
}
