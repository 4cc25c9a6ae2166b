// When a machine that is somebody's desktop may run tasks.

const MINUTES_PER_DAY = 1_440;
const MINUTES_PER_WEEK = 7 * MINUTES_PER_DAY;
/** The load is an average over about this long, so that opening a program evicts nothing. */
const LOAD_AVERAGE_MS = 5_000;
/** The owner counts as present for this long after the last high load, since they may only have paused. */
const QUIET_MS = 60_000;

/** A weekly period, such as Monday to Friday from 18:00 until 08:00 on the next day. Sunday is day 0. */
export interface TimeWindow {
  days: number[];
  fromMinute: number;
  toMinute: number;
}

export interface DesktopRules {
  /** When tasks may run. If the list is empty, they may run at any time. */
  hours: TimeWindow[];
  /** Tasks pause while the owner's programs keep more CPUs than this busy. */
  maxLoad?: number;
}

export interface DesktopReading {
  nowMs: number;
  /** Counted from the start of Sunday, in the machine's own time zone. */
  minuteOfWeek: number;
  /** How many CPUs the owner's programs kept busy since the last reading. */
  load: number;
}

export class DesktopPolicy {
  #load = 0;
  #readAtMs: number | undefined;
  #busyAtMs = Number.NEGATIVE_INFINITY;

  constructor(private readonly rules: DesktopRules) {}

  /** Why no task may run just now, or undefined if they may. */
  reasonToPause({ nowMs, minuteOfWeek, load }: DesktopReading): string | undefined {
    const { hours, maxLoad = Number.POSITIVE_INFINITY } = this.rules;
    this.#load += (load - this.#load) * (1 - Math.exp(((this.#readAtMs ?? nowMs) - nowMs) / LOAD_AVERAGE_MS));
    this.#readAtMs = nowMs;
    if (this.#load > maxLoad) this.#busyAtMs = nowMs;
    if (hours.length > 0 && !hours.some((window) => covers(window, minuteOfWeek)))
      return 'it is outside its hours';
    return nowMs - this.#busyAtMs < QUIET_MS ? 'its owner is using it' : undefined;
  }
}

function covers({ days, fromMinute, toMinute }: TimeWindow, minuteOfWeek: number): boolean {
  const lengthMinutes = toMinute - fromMinute + (toMinute > fromMinute ? 0 : MINUTES_PER_DAY);
  return days.some(
    (day) =>
      (minuteOfWeek - day * MINUTES_PER_DAY - fromMinute + MINUTES_PER_WEEK) % MINUTES_PER_WEEK <
      lengthMinutes,
  );
}
