export interface Instant {
  /** Used for every duration and deadline. It starts anew with each run of the gateway. */
  monotonicMs: number;
  /** The date. It can jump, so it is used for display and for stored times, and never for timers. */
  wallMs: number;
}

export interface Clock {
  now(): Instant;
  /** Runs `action` soon, after the events that are already due. */
  defer(action: () => void): void;
  /** Replaces the one deadline at which a `wake` event is wanted. */
  wakeAt(monotonicMs: number | undefined): void;
}
